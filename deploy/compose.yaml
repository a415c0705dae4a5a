# Handful on one machine. docs/deploying.md tells how to start it.
name: handful

x-service: &service
  restart: unless-stopped
  logging:
    driver: local # It rotates the logs.

x-handful: &handful
  <<: *service
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  environment:
    HANDFUL_URL: ${HANDFUL_URL:?Set it in .env, such as https://labels.example.org}
    HANDFUL_PROXY: "*" # Only these containers can reach the web processes.
    DATABASE_URL: postgres://handful:${POSTGRES_PASSWORD:?Set it in .env}@database/handful
    BROKER_URL: redis://broker:6379/0
  env_file: .env # Any other setting.
  volumes:
    - data:/data
  depends_on:
    database:
      condition: service_healthy
    broker:
      condition: service_started

services:
  proxy:
    <<: *service
    image: nginx:stable-alpine
    ports:
      - "80:80"
      - "443:443"
    environment:
      HANDFUL_WEB: web:8000
    volumes:
      - ./nginx.conf:/etc/nginx/templates/default.conf.template:ro
      - ./tls:/etc/handful/tls:ro
    depends_on:
      web:
        condition: service_started
        restart: true # nginx looks up the address only as it starts.

  web:
    <<: *handful
    command: serve --host 0.0.0.0 --processes 4 --no-workers
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as u; u.urlopen("http://127.0.0.1:8000/healthz")
      start_period: 1m

  interactive:
    <<: *handful
    command: worker interactive

  rounds:
    <<: *handful
    command: worker rounds
    cpu_shares: 256 # Of the usual 1024, so that answers come before training.

  slow:
    <<: *handful
    command: worker slow
    cpu_shares: 32

  database:
    <<: *service
    image: postgres:17
    command: postgres -c max_connections=200
    shm_size: 256mb
    environment:
      POSTGRES_USER: handful
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username handful
      interval: 5s
      start_period: 1m

  broker:
    <<: *service
    image: redis:7.2-alpine
    command: redis-server --save "" # Its messages only wake workers.

volumes:
  data:
  database:

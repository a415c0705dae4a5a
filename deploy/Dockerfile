# docs/deploying.md tells how to build and run it.
FROM python:3.11-slim AS build

ENV PATH=/opt/handful/bin:$PATH PIP_NO_CACHE_DIR=1
WORKDIR /source
RUN python -m venv /opt/handful
COPY constraints.txt .
# PyPI's torch would bring gigabytes of CUDA libraries.
RUN pip install --constraint constraints.txt --no-deps \
    --index-url https://download.pytorch.org/whl/cpu torch
COPY . .
RUN pip install --constraint constraints.txt '.[servers]'


FROM python:3.11-slim

# Tesseract reads scanned PDFs.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends tesseract-ocr \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 handful \
    && install --directory --owner handful --mode 700 /data
COPY --from=build /opt/handful /opt/handful

ENV PATH=/opt/handful/bin:$PATH HANDFUL_DATA=/data HF_HOME=/data/huggingface
# `serve` listens beyond the container only once it has an address.
ENV HANDFUL_URL=http://localhost:8000
USER handful
WORKDIR /home/handful
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["handful"]
CMD ["serve", "--host", "0.0.0.0"]

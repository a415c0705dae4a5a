"""Real PostgreSQL, Redis and S3 servers, each in a folder of its own on a free port."""

import os
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from tests.server import wait_until
from tests.shared_files import skip_without


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Daemon:
    def __init__(self, url, start, stop):
        self.url, self.start, self.stop = url, start, stop


@contextmanager
def postgresql(within=None):
    # Debian keeps the server's programs off PATH.
    found = shutil.which("pg_ctl") or max(
        Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None
    )
    if not found:
        skip_without("PostgreSQL")
    owner = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
    port = free_port()
    with TemporaryDirectory(prefix="handful-postgresql-", dir=within) as folder:
        if owner:
            shutil.chown(folder, owner)

        def pg_ctl(*arguments):
            command = [found, "--pgdata", f"{folder}/data", "--silent", *arguments]
            subprocess.run(command, user=owner, cwd=folder, check=True)

        pg_ctl("init", "-o", "-U handful -A trust -E UTF8 --locale C.UTF-8 --no-sync")
        options = f"-h 127.0.0.1 -p {port} -k {folder} -F"
        daemon = Daemon(
            f"postgres://handful@127.0.0.1:{port}/postgres",
            start=lambda: pg_ctl("start", "--log", f"{folder}/log", "-o", options),
            stop=lambda: pg_ctl("stop", "--mode", "immediate"),
        )
        yield from _running(daemon)


@contextmanager
def redis():
    if not shutil.which("redis-server"):
        skip_without("Redis")
    port = free_port()
    command = [*f"redis-server --bind 127.0.0.1 --port {port} --save".split(), ""]
    yield from _running(_program(command, port, f"redis://127.0.0.1:{port}/0"))


@contextmanager
def s3():
    """moto's server, with one bucket. `env` sends a process to it, and nowhere else."""
    port = free_port()
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
    daemon = _program(command, port, f"http://127.0.0.1:{port}")
    daemon.env = {
        "STORAGE_URL": "s3://handful/a-folder",
        "AWS_ENDPOINT_URL": daemon.url,
        "AWS_ACCESS_KEY_ID": "tests",
        "AWS_SECRET_ACCESS_KEY": "tests",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "no_proxy": "127.0.0.1",
    }
    with contextmanager(_running)(daemon):
        made = httpx.put(f"{daemon.url}/handful", timeout=120, trust_env=False)
        made.raise_for_status()
        yield daemon


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _program(command, port, url):
    processes = []

    def start():
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        processes.append(subprocess.Popen(command, **quiet))
        wait_until(lambda: listens(port))

    def stop():
        processes[-1].kill()
        processes[-1].wait()

    return Daemon(url, start, stop)


def _running(daemon):
    daemon.start()
    try:
        yield daemon
    finally:
        daemon.stop()

"""Real PostgreSQL and Redis servers, each in a folder of its own on a free port."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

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
def postgresql():
    # Debian keeps the server's programs off PATH.
    found = shutil.which("pg_ctl") or max(
        Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None
    )
    if not found:
        skip_without("PostgreSQL")
    owner = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
    port = free_port()
    with TemporaryDirectory(prefix="handful-postgresql-") as folder:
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
    port, processes = free_port(), []

    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    def start():
        command = f"redis-server --bind 127.0.0.1 --port {port} --save".split()
        processes.append(subprocess.Popen([*command, ""], stdout=subprocess.DEVNULL))
        wait_until(listens)

    def stop():
        processes[-1].kill()
        processes[-1].wait()

    yield from _running(Daemon(f"redis://127.0.0.1:{port}/0", start, stop))


def _running(daemon):
    daemon.start()
    try:
        yield daemon
    finally:
        daemon.stop()

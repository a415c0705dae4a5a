"""A disk that can be filled without touching the machine's own."""

import errno
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

MEGABYTES = 400


class MountedDisk:
    """A small tmpfs."""

    def __init__(self, folder):
        self.folder = folder

    @contextmanager
    def full(self, pids):
        ballast = self.folder / "ballast"
        try:
            with ballast.open("wb", buffering=0) as file:
                _write_until_full(file)
            yield
        finally:
            ballast.unlink()


def _write_until_full(file):
    try:
        for _ in range(MEGABYTES + 1):
            file.write(bytes(1024**2))
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise


class LimitedDisk:
    """Where mounting is not allowed: our processes may write to no file."""

    def __init__(self, folder):
        self.folder = folder

    @contextmanager
    def full(self, pids):
        _limit(pids, lambda hard: 0)
        try:
            yield
        finally:
            _limit(pids, lambda hard: hard)


def _limit(pids, soft_of):
    for pid in pids:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(pid)
            _, hard = process.rlimit(psutil.RLIMIT_FSIZE)
            process.rlimit(psutil.RLIMIT_FSIZE, (soft_of(hard), hard))


@contextmanager
def small_disk():
    with TemporaryDirectory(prefix="handful-faults-") as folder:
        options = f"size={MEGABYTES}m,mode=755"
        mount = ["mount", "-t", "tmpfs", "-o", options, "tmpfs", folder]
        if subprocess.run(mount, capture_output=True).returncode:
            Path(folder).chmod(0o755)  # PostgreSQL may run as another user.
            yield LimitedDisk(Path(folder))
            return
        try:
            yield MountedDisk(Path(folder))
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)

"""An S3 bucket that behaves as a folder does: real files out, OSError on failure."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from tempfile import TemporaryFile
from typing import Any

from boto3.exceptions import Boto3Error
from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError, HTTPClientError
from botocore.exceptions import ConnectionError as ConnectionFailure
from django.core.files import File
from storages.backends.s3 import S3Storage

from annotator.storage.base import HeldForBackups


@contextmanager
def _as_os_errors() -> Iterator[None]:
    try:
        yield
    except (Boto3Error, BotoCoreError, ClientError) as error:
        # The number picks the class, such as FileNotFoundError or a ConnectionError.
        raise OSError(_number(error), f"The file storage failed: {error}") from error


def _number(error: Exception) -> int:
    if isinstance(error, ClientError):
        if error.response["Error"]["Code"] in ("404", "NoSuchKey"):
            return errno.ENOENT
        is_down = error.response["ResponseMetadata"]["HTTPStatusCode"] >= 500
    else:
        is_down = isinstance(error, ConnectionFailure | HTTPClientError)
    return errno.ECONNABORTED if is_down else errno.EIO


class BucketStorage(HeldForBackups, S3Storage):
    def __init__(self, **options: Any) -> None:
        super().__init__(
            client_config=Config(connect_timeout=10, retries={"mode": "standard"}),
            transfer_config=TransferConfig(use_threads=False),  # A part at a time.
            **options,
        )

    @cached_property
    def connection(self) -> Any:
        """One for all threads, as its client is thread-safe and takes megabytes."""
        return super().connection

    @_as_os_errors()
    def _open(self, name: str, mode: str = "rb") -> "File[bytes]":
        """A copy on disk, where the library would keep all of it in memory."""
        copy = TemporaryFile()  # noqa: SIM115 (the caller closes it)
        try:
            self.bucket.download_fileobj(
                self._normalize_name(name), copy, Config=self.transfer_config
            )
        except BaseException:
            copy.close()
            raise
        copy.seek(0)
        return File(copy, name)

    _save = _as_os_errors()(S3Storage._save)
    exists = _as_os_errors()(S3Storage.exists)
    listdir = _as_os_errors()(S3Storage.listdir)
    size = _as_os_errors()(S3Storage.size)
    delete = _as_os_errors()(HeldForBackups.delete)

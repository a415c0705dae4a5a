"""One web process. Several of them accept connections from the same sockets.

waitress reads a whole request before a thread sees it, and keeps a reply until the
client takes it, so a slow client holds up nobody, with a proxy in front or without.
"""

import ctypes
import gc
import os
import platform
import socket
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import Any

from django.conf import settings
from django.core.signals import request_finished
from django.db import connection
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from waitress.server import BaseWSGIServer, create_server

from annotator.management.lanes import Lanes
from annotator.urls.lazy import load_every_view

THREADS = 12  # Each keeps a connection to the database.
CONNECTIONS = 900  # A browser keeps up to six. Most systems allow 1,024 open files.
M_ARENA_MAX = -8  # From glibc's malloc.h.
HEAD_START_SECONDS = 0.3

_has_responded, has_loaded = threading.Event(), threading.Event()


class WebServer:
    def __init__(self, **where: Any) -> None:
        from annotator.wsgi import application

        connection_created.connect(_keep_the_cache_small)
        request_finished.connect(_note_a_response)
        _share_one_heap()
        channels: dict[int, Any] = {}
        self._server = create_server(
            application,
            map=channels,
            threads=THREADS,
            connection_limit=CONNECTIONS,
            asyncore_use_poll=True,
            max_request_body_size=settings.MAX_UPLOAD_BYTES,
            ident=None,
            **_proxy_options(),
            **where,
        )
        listeners = [s for s in channels.values() if isinstance(s, BaseWSGIServer)]
        self.sockets: list[socket.socket] = [each.socket for each in listeners]
        if connection.vendor == "sqlite":
            lanes = Lanes(self._server.task_dispatcher)
            for each in self._server, *listeners:
                each.task_dispatcher = lanes

    @classmethod
    def inheriting(cls, descriptors: Sequence[int]) -> "WebServer":
        return cls(sockets=[socket.socket(fileno=number) for number in descriptors])

    def run(self) -> None:
        threading.Thread(target=_load_the_rest, daemon=True).start()
        self._server.run()


def _load_the_rest() -> None:
    _has_responded.wait(HEAD_START_SECONDS)  # Someone may be waiting for a first page.
    try:
        load_every_view()
    finally:
        gc.freeze()  # Or a request now and then waits for a sweep of all of Django.
        gc.enable()
        has_loaded.set()


def _note_a_response(**_: Any) -> None:
    _has_responded.set()
    request_finished.disconnect(_note_a_response)


@contextmanager
def shared_counters() -> Iterator[None]:
    """Where all web processes count requests. The library looks as it is imported."""
    with TemporaryDirectory(prefix="handful-metrics-") as folder:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        yield


def _proxy_options() -> dict[str, Any]:
    if not settings.PUBLIC_URL:
        return {}
    return {
        "url_scheme": "https" if settings.USES_HTTPS else "http",
        "trusted_proxy": settings.PROXY_ADDRESS,
        "trusted_proxy_headers": "x-forwarded-for",  # Some limits go by address.
    }


def _share_one_heap() -> None:
    """Or each thread keeps, for good, the memory of its largest search."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


def _keep_the_cache_small(connection: BaseDatabaseWrapper, **_: Any) -> None:
    """The cache that speeds up a worker's imports would be kept by every thread."""
    if connection.vendor == "sqlite":
        connection.connection.execute("PRAGMA cache_size=-500")

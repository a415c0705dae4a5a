"""Log lines, as JSON or for a terminal. Neither holds users' texts or a secret."""

import logging
import re
import traceback
from datetime import UTC, datetime
from typing import Any

import orjson
from django.conf import settings
from django.db import InterfaceError, OperationalError

# The links that invite, set up and reset carry their secret in the path.
SECRET = re.compile(r"[\w-]{32,}", re.ASCII)
# These describe the machine. Any other error's message may quote a text.
TELLING = (OSError, OperationalError, InterfaceError, ImportError, MemoryError)


def facts(**values: Any) -> dict[str, Any]:
    """For a logging call's `extra`: values that get keys of their own."""
    return {"facts": values}


class QuietProbes(logging.Filter):
    """From /healthz, 503 is an answer, and the usual one while the workers start."""

    def filter(self, record: logging.LogRecord) -> bool:
        path = getattr(getattr(record, "request", None), "path", "")
        return bool(record.exc_info) or path != "/healthz"


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname,
            "logger": record.name,
            "process": record.process,
            "message": _message(record),
            **getattr(record, "facts", {}),
        }
        if trace := _trace(record):
            line["exception"] = trace
        return orjson.dumps(line).decode()


class TextFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        pairs = (f"{k}={v}" for k, v in getattr(record, "facts", {}).items())
        words = [self.formatTime(record), record.levelname, _message(record), *pairs]
        return f"{' '.join(words)}\n{_trace(record)}".rstrip()


def _message(record: logging.LogRecord) -> str:
    return _without_secrets(record.getMessage())


def _trace(record: logging.LogRecord) -> str:
    """The first cause comes first, as in Python's own."""
    error = record.exc_info[1] if record.exc_info else None
    chain: list[BaseException] = []
    while error and error not in chain:
        chain.insert(0, error)
        error = error.__cause__ or error.__context__
    return "\n".join(map(_described, chain))


def _described(error: BaseException) -> str:
    frames = "".join(traceback.format_tb(error.__traceback__))
    name = type(error).__name__
    if settings.DEBUG or isinstance(error, TELLING):
        return f"{frames}{name}: {_without_secrets(str(error))}"
    return frames + name


def _without_secrets(text: str) -> str:
    return SECRET.sub("[hidden]", text).encode(errors="replace").decode()

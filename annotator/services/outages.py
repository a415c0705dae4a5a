"""Failures that pass without a change to the request: it only has to be made again."""

import errno
import os

from django.db import InterfaceError, OperationalError

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Passing(Exception):
    """Its message says what happened, and that another try will do."""


def explain_outage(error: BaseException | None) -> str | None:
    """None: this is no outage."""
    if isinstance(error, Passing):
        return str(error)
    # Libraries wrap the system's error in their own, but they keep its words.
    no_room = ["disk is full", *map(os.strerror, NO_ROOM)]
    if any(words in str(error) for words in no_room):
        return "There is no space left on the server's disk."
    if isinstance(error, OperationalError | InterfaceError):
        return "The database is not available."
    if isinstance(error, ConnectionError | TimeoutError):
        return "A connection to another server failed."
    return None

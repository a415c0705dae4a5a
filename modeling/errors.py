"""Failures whose messages are for the user."""


class EncoderUnavailable(Exception):
    """An encoder cannot be downloaded or opened. The message says why."""


class NotAModel(ValueError):
    """A folder that holds no model that this version can open."""


class BadVectorFile(ValueError):
    """The message says what is wrong, and never quotes the file."""

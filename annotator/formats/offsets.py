"""Offsets as other tools count them, to and from code points."""

import re
from bisect import bisect_left

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


class Utf16:
    """JavaScript and Java count an emoji, or a like character, as two."""

    def __init__(self, text: str) -> None:
        self._points = [match.start() for match in _ASTRAL.finditer(text)]
        self._units = [point + before for before, point in enumerate(self._points)]

    def to_points(self, offset: int) -> int:
        return offset - bisect_left(self._units, offset)

    def to_units(self, offset: int) -> int:
        return offset + bisect_left(self._points, offset)


class UnixLineEnds:
    """A tool that read the text with "\\n" for "\\r\\n" counted each as one."""

    def __init__(self, text: str) -> None:
        found = re.finditer("\r\n", text)
        self._breaks = [match.start() - before for before, match in enumerate(found)]

    def to_points(self, offset: int) -> int:
        return offset + bisect_left(self._breaks, offset)

"""Views that are imported when they are first needed.

Importing them all takes longer than the rest of the server's start.
"""

import threading
import time
from collections.abc import Callable
from functools import cache
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.urls import URLPattern, path
from django.utils.module_loading import import_string

_dotted_names: list[str] = []
# Threads that enter a circle of imports at two places may see half a module.
_importing = threading.Lock()


class LazyView:
    """Stands for a function, or for a class's `as_view()`."""

    def __init__(self, dotted_name: str) -> None:
        _dotted_names.append(dotted_name)
        self._dotted_name = dotted_name
        self.__module__, _, self.__name__ = dotted_name.rpartition(".")
        self.__qualname__ = self.__name__

    def __call__(self, request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        return _load(self._dotted_name)(request, **kwargs)

    def __getattr__(self, name: str) -> Any:
        """Middleware reads a view's marks, such as `csrf_exempt`."""
        if name == "view_class":  # Django asks every view, as it lists their names.
            raise AttributeError(name)
        return getattr(_load(self._dotted_name), name)


def load_every_view() -> None:
    """Pages first, since people wait for those."""
    for dotted_name in sorted(_dotted_names, key=lambda name: ".api." in name):
        _load(dotted_name)
        time.sleep(0.0001)  # The lock is not fair: let a waiting request have it.


@cache
def _load(dotted_name: str) -> Callable[..., HttpResponseBase]:
    with _importing:
        found = import_string(dotted_name)
    return found.as_view() if hasattr(found, "as_view") else found


def lazy_path(
    package: str, route: str, view: str, name: str | None = None
) -> URLPattern:
    return path(route, LazyView(f"{package}.{view}"), name=name)

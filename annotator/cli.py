"""The `handful` command: Django's command runner, with a help page of our own."""

import atexit
import gc
import os
import sys

import django
from django.core.management import (
    execute_from_command_line,
    get_commands,
    load_command_class,
)


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotator.settings")
    match sys.argv[1:]:
        case [] | ["help" | "--help" | "-h"]:
            print(_overview())
        case ["version" | "--version"]:
            from importlib.metadata import version

            print(version("handful"))
        case [name, *arguments]:
            if name == "worker":
                _leave_a_core_free()
            elif name == "serve":
                gc.disable()  # Until it has loaded, which makes next to no garbage.
            else:
                _collect_garbage_seldom()
            execute_from_command_line(["handful", name.replace("-", "_"), *arguments])


def _collect_garbage_seldom() -> None:
    """Sweeping torch's objects, as they load and at the exit, takes about 2 s."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def _leave_a_core_free() -> None:
    """Threads that compete for a core wait on each other, and a round then crawls.

    The libraries read this as they load.
    """
    # A container may be allowed fewer cores than its machine has.
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    os.environ.setdefault("OMP_NUM_THREADS", str(max(1, (cores or 1) - 1)))
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


def _overview() -> str:
    django.setup()
    ours = sorted(name for name, app in get_commands().items() if app == "annotator")
    lines = [
        f"  {name.replace('_', '-'):<16}{load_command_class('annotator', name).help}"
        for name in ours
    ]
    footer = "`handful COMMAND --help` tells more. Django's own commands work too."
    return "\n".join(["usage: handful COMMAND ...", "", *lines, "", footer])

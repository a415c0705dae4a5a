from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress as rich_progress
from rich.console import Console

from modeling.types import Progress


@contextmanager
def step_bar() -> Iterator[Callable[[str, int, int], None]]:
    """Show, on standard error, the step that is under way and how far it is."""
    with rich_progress.Progress(
        rich_progress.TextColumn("{task.description}", markup=False),
        rich_progress.BarColumn(),
        rich_progress.TaskProgressColumn(),
        rich_progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        redirect_stdout=False,
    ) as display:
        bars: dict[str, rich_progress.TaskID] = {}

        def finish_bars() -> None:
            for bar in bars.values():
                display.update(bar, completed=1, total=1)

        def show(step: str, done: int, total: int) -> None:
            if step not in bars:
                finish_bars()
                bars[step] = display.add_task(step, total=None)
            display.update(bars[step], completed=done, total=total or None)

        yield show
        finish_bars()


@contextmanager
def steps() -> Iterator[Callable[[str], Progress]]:
    """Name each step as it starts, and get a way to report its progress."""
    with step_bar() as show:

        def start(description: str) -> Progress:
            show(description, 0, 0)
            return lambda done, total: show(description, done, total)

        yield start


@contextmanager
def progress_bar(description: str) -> Iterator[Progress]:
    with steps() as step:
        yield step(description)

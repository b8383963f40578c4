"""A progress bar for anything that waits: a widget in a notebook, a line in a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Progress = Callable[[int, int, str], None]  # finished so far, all, what comes next


@contextmanager
def progress_bar(title: str, *, shown: bool = True) -> Iterator[Progress]:
    if not shown:
        yield lambda _done, _total, _label: None
    elif "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel"):
        yield from _in_notebook(title)
    else:
        yield from _in_terminal(title)


def _in_notebook(title: str) -> Iterator[Progress]:
    import ipywidgets
    from IPython.display import display

    bar, label = ipywidgets.IntProgress(), ipywidgets.Label(title)
    box = ipywidgets.HBox([bar, label])
    handle = display(box, display_id=True)  # type: ignore[no-untyped-call]

    def update(done: int, total: int, current: str) -> None:
        bar.max, bar.value, label.value = total, done, f"{title}: {current} ({done}/{total})"

    try:
        yield update
    finally:
        handle.update({"text/plain": ""}, raw=True)  # a saved notebook keeps no dead widget
        box.close()


def _in_terminal(title: str) -> Iterator[Progress]:
    from rich import progress
    from rich.console import Console

    columns = (progress.TextColumn("{task.description}", markup=False), progress.BarColumn())
    console = Console(stderr=True)
    with progress.Progress(
        *columns,
        progress.MofNCompleteColumn(),
        console=console,
        transient=True,
        auto_refresh=False,  # no thread, so it is safe to fork beside
        redirect_stdout=False,
        disable=not console.is_terminal,
    ) as bar:
        task = bar.add_task(title)
        yield lambda done, total, current: bar.update(
            task, completed=done, total=total, description=f"{title}: {current}", refresh=True
        )

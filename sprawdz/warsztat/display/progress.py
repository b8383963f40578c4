"""A progress bar for anything that waits: a widget in a notebook, a line in a terminal."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from warsztat.host import every_second

Progress = Callable[[int, int, str], None]  # finished so far, all, what comes next


class Stopped(KeyboardInterrupt):
    """Stop or Ctrl+C during a wait."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of a traceback."""
        return [str(self)]


@contextmanager
def progress_bar(title: str, *, shown: bool = True) -> Iterator[Progress]:
    """Its clock runs on between the steps, so a slow model does not look like a frozen program."""
    if not shown:
        yield lambda _done, _total, _label: None
        return
    in_notebook = "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")
    bar: AbstractContextManager[Progress] = _in_notebook() if in_notebook else _in_terminal()
    started = time.monotonic()
    latest = (0, 0, "")

    def redraw() -> None:
        done, total, current = latest
        minutes, seconds = divmod(int(time.monotonic() - started), 60)
        step = f": {current} ({done}/{total})" if total else ""
        draw(done, total or 1, f"{title}{step}, czas {minutes}:{seconds:02}")

    def update(done: int, total: int, current: str) -> None:
        nonlocal latest
        latest = done, total, current
        redraw()

    with bar as draw, every_second(redraw):
        redraw()
        try:
            yield update
        except KeyboardInterrupt:
            step = f" na kroku: {latest[2]}" if latest[2] else ""
            raise Stopped(
                f"{title}: zatrzymano na Twoje żądanie{step}. Możesz uruchomić to ponownie."
            ) from None


@contextmanager
def _in_notebook() -> Iterator[Progress]:
    import ipywidgets
    from IPython.display import display

    bar, label = ipywidgets.IntProgress(), ipywidgets.Label()
    box = ipywidgets.HBox([bar, label])
    handle = display(box, display_id=True)  # type: ignore[no-untyped-call]

    def draw(done: int, total: int, text: str) -> None:
        bar.max, bar.value, label.value = total, done, text

    try:
        yield draw
    finally:
        handle.update({"text/plain": ""}, raw=True)  # a saved notebook keeps no dead widget
        box.close()


@contextmanager
def _in_terminal() -> Iterator[Progress]:
    from rich import progress
    from rich.console import Console

    console = Console(file=sys.stderr)  # this very stream: it is replaced while a student's code runs
    with progress.Progress(
        progress.BarColumn(),
        progress.TextColumn("{task.description}", markup=False),
        console=console,
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
        disable=not console.is_terminal,
    ) as bar:
        task = bar.add_task("")
        yield lambda done, total, text: bar.update(
            task, completed=done, total=total, description=text, refresh=True
        )

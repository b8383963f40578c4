"""A router holds a connection open with blank lines or comments. To the time-out, those are silence."""

from collections.abc import Iterable, Iterator
from time import monotonic
from typing import Any


def while_replying(chunks: Iterable[bytes], timeout: float) -> Iterator[bytes]:
    heard = monotonic()
    for chunk in chunks:
        is_filler = all(line.strip()[:1] in (b"", b":") for line in chunk.splitlines())
        if is_filler and monotonic() - heard > timeout:
            raise TimeoutError
        yield chunk
        if not is_filler:
            heard = monotonic()


def watch(response: Any, timeout: float) -> None:
    """A hook for the HTTP client, whose own time-out starts again at every byte."""
    read = response.iter_bytes
    response.iter_bytes = lambda *args, **options: while_replying(read(*args, **options), timeout)

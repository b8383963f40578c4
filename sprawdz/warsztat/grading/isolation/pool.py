"""The sandboxes of one grading, lent to the threads that examine submissions."""

import queue
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import TypeVar

from warsztat.grading.isolation.sandbox import Sandbox, best_isolation
from warsztat.grading.isolation.wasm.examiner import ExaminerImage

T = TypeVar("T")


class SandboxPool:
    def __init__(self, isolation: str | None = None) -> None:
        self._chosen = isolation
        self._image = ExaminerImage()
        self._all: list[Sandbox] = []
        self._idle: queue.LifoQueue[Sandbox] = queue.LifoQueue()

    @cached_property
    def isolation(self) -> str:
        return self._chosen or best_isolation()

    def grow_to(self, size: int) -> None:
        """The new sandboxes warm up in the background. Deno is set up later, when there is code to run."""
        while len(self._all) < size:
            self._all.append(sandbox := Sandbox(self.isolation, self._image))
            self._idle.put(sandbox)
            with suppress(OSError):  # the first submission will try again, and report it
                sandbox.warm_up()

    def prepare(self) -> None:
        """For a caller that knows there is code to run, and wants NoSandboxError now and not from `examine`."""
        if self.isolation == "deno":
            self._image.get()

    def run(self, use: Callable[[Sandbox], T]) -> T:
        """Waits for an idle one."""
        sandbox = self._idle.get()
        try:
            return use(sandbox)
        except OSError:  # an earlier submission may have damaged the warm process
            sandbox.close()
            return use(sandbox)
        finally:
            self._idle.put(sandbox)

    def close(self) -> None:
        for sandbox in self._all:
            sandbox.close()

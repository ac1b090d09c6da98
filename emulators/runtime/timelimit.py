"""Searches for a user's pattern within a time limit.

`re` holds the interpreter while it searches, and only the main thread handles signals. So the work is done in a
forked child that an alarm ends, which works from any thread. A fork costs about a millisecond: batch the searches.
"""

from __future__ import annotations

import gc
import marshal
import os
import re
import signal
import sys

from emulators import files
from emulators.hints import TYPE_CHECKING, Callable, Generator, Sequence

if TYPE_CHECKING:
    from typing import NoReturn, TypeVar

    Item = TypeVar("Item")
    Result = TypeVar("Result")

SECONDS = 5


class SearchTimeout(Exception):
    """A search gave no result within `SECONDS`."""

    def __init__(self) -> None:
        super().__init__(f"ran for {SECONDS} s without an answer")


def found(pattern: str, text: str, flags: int = 0) -> bool:
    """Whether `re.search` finds the pattern. Raises `re.error` or SearchTimeout."""
    compiled = re.compile(pattern, flags)
    return call(lambda: compiled.search(text) is not None)


def call(function: Callable[[], Result]) -> Result:
    """Returns `function()`, under the rules of `each`."""
    [result] = each(lambda _: function(), [None])
    return result


def each(function: Callable[[Item], Result], items: Sequence[Item]) -> Generator[Result, None, None]:
    """Yields `function(item)` for each item, or raises SearchTimeout at the item that takes too long.

    The function runs in a child: it must only compute and read files, raise nothing, and return plain data
    (None, numbers, text, and lists, tuples or dicts of them). Closing the generator ends the child.
    """
    if not items:
        return
    if warnings := sys.modules.get("warnings"):  # the child takes no lock that another thread could have held
        warnings.filterwarnings("ignore", ".* fork", DeprecationWarning, __name__)
    reading, writing = os.pipe()
    child = os.fork()
    if child == 0:
        _work(function, items, writing)
    os.close(writing)
    try:
        with open(reading, "rb") as results:
            for _ in items:
                yield marshal.load(results)
    except EOFError:
        raise SearchTimeout from None
    finally:
        try:
            if not os.waitpid(child, os.WNOHANG)[0]:
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)
        except (ChildProcessError, ProcessLookupError):  # SIGCHLD is ignored, so the system has reaped it
            pass


def _work(function: Callable[[Item], object], items: Sequence[Item], pipe: int) -> NoReturn:
    try:
        gc.disable()  # the parent's finalizers and signal handlers must not run here
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_SETMASK, set(range(1, 32)) - {signal.SIGALRM})
        os.dup2(pipe, 1)
        os.closerange(2, 1024)  # an inherited lock or pipe must not outlive the parent
        for item in items:
            signal.alarm(SECONDS)
            files.write_all(1, marshal.dumps(function(item)))  # type: ignore[arg-type]
    finally:
        os._exit(0)

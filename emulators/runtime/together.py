"""Runs a function on several items at once."""

from _thread import get_ident
from time import monotonic

from emulators.hints import Any, Callable, Generator, Sequence
from emulators.runtime import waiting

#: How long an item's start is put off, at most, for the one before it to wait or end.
HEAD_START_SECONDS = 1
POLL_SECONDS = 0.001


def each(function: Callable[[Any], object], items: Sequence[Any], in_order: bool) -> Generator[Any, None, None]:
    """Yields each item for which the function has returned: in their order, or else as they end.

    An item starts once the one before it waits or has ended, so that what takes no time happens in the same order on
    every run. The first exception is raised when all have ended. Closing the generator waits for them too.
    """
    if len(items) == 1:
        function(items[0])
        yield items[0]
        return
    threads: dict[int, int] = {}
    ended: list[int] = []
    errors: dict[int, Exception] = {}

    def run(index: int) -> None:
        threads[index] = get_ident()
        try:
            function(items[index])
        except Exception as error:
            errors[index] = error
        ended.append(index)
        waiting.wake()

    for index in range(len(items)):
        waiting.spawn(run, index)
        deadline = monotonic() + HEAD_START_SECONDS
        while index not in ended and not waiting.is_waiting(threads.get(index)) and monotonic() < deadline:
            waiting.wait(waiting.never, POLL_SECONDS)
    try:
        for rank in range(len(items)):
            waiting.wait(lambda rank=rank: rank in ended if in_order else len(ended) > rank)  # type: ignore[misc]
            if (index := rank if in_order else ended[rank]) not in errors:
                yield items[index]
    finally:
        waiting.wait(lambda: len(ended) == len(items))
    if errors:
        raise errors[min(errors)]

"""A search is ended at the limit, on any thread, and leaves no process behind."""

import re
import signal
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from emulators.runtime import timelimit


@pytest.fixture(autouse=True)
def _short_limit(monkeypatch):
    monkeypatch.setattr(timelimit, "SECONDS", 1)
    before = psutil.Process().children()
    yield
    assert psutil.Process().children() == before


def test_results():
    assert [timelimit.found("a.c", text) for text in ("xabc", "ac")] == [True, False]
    assert timelimit.call(lambda: {"text": "\ud83d" * 200_000}) == {"text": "\ud83d" * 200_000}
    with pytest.raises(re.error):
        timelimit.found("(", "")


def test_a_slow_search_times_out_on_a_thread_that_blocks_the_alarm():
    def search():
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGALRM])
        timelimit.found("(a+)+$", "a" * 100 + "!")

    with ThreadPoolExecutor() as pool, pytest.raises(timelimit.SearchTimeout):
        pool.submit(search).result()


def test_results_come_before_the_item_that_is_slow():
    results = timelimit.each(lambda text: bool(re.search("(a+)+$", text)), ["a", "b", "a" * 100 + "!"])
    assert [next(results), next(results)] == [True, False]
    results.close()

from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emulators.errors import EmulatorError
from emulators.runtime import lines

seeded = settings(derandomize=True, database=None, deadline=None)


def cut(data, places):
    edges = [0, *sorted(place % (len(data) + 1) for place in places), len(data)]
    return [data[start:end] for start, end in pairwise(edges)]


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (b"a\nb\n", ["a", "b"]),
        (b"a\r\n\r\nb", ["a", "", "b"]),
        ("né\u2028✓\x85\x0b\rx\n".encode(), ["né\u2028✓\x85\x0b\rx"]),
        (b"\xff\xfe\n", ["\ufffd\ufffd"]),
        (b"", []),
    ],
)
def test_whole_and_a_byte_at_a_time(data, expected):
    assert list(lines.split([data])) == expected
    assert list(lines.split(data[at : at + 1] for at in range(len(data)))) == expected


@seeded
@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\r\n"))), st.lists(st.integers(0)))
def test_lines_come_back_however_they_are_cut(texts, places):
    assert list(lines.split(cut("".join(f"{text}\n" for text in texts).encode(), places))) == texts


@seeded
@given(st.binary(), st.lists(st.integers(0)))
def test_any_bytes_read_the_same_however_they_are_cut(data, places):
    assert list(lines.split(cut(data, places))) == list(lines.split([data]))


@pytest.mark.parametrize("read", [lambda *given: list(lines.split(*given)), lines.whole])
def test_a_line_without_end_is_refused_at_the_limit(read):
    with pytest.raises(EmulatorError, match="limit of 1 MiB"):
        read(iter(lambda: b"x" * 65536, None), 1 << 20)

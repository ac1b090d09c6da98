import os

import pytest

from emulators.toolkit import edits


@pytest.mark.parametrize(
    ("content", "old", "new", "expected"),
    [
        (b"one\ntwo\n", "two", "2", b"one\n2\n"),
        (b"one\r\ntwo\r\n", "one\ntwo", "1\n2", b"1\r\n2\r\n"),
        (b"caf\xe9 two", "two", "2", b"caf\xe9 2"),
    ],
)
def test_an_edit_changes_nothing_else(tmp_path, content, old, new, expected):
    path = tmp_path / "file"
    path.write_bytes(content)
    edits.write(str(path), edits.replaced(str(path), old, new)[1])
    assert path.read_bytes() == expected


@pytest.mark.parametrize(("old", "count"), [("b", 0), ("a", 2), ("", 0)])
def test_an_edit_needs_one_match(tmp_path, old, count):
    (tmp_path / "file").write_text("a a")
    with pytest.raises(edits.NoSingleMatch) as found:
        edits.replaced(str(tmp_path / "file"), old, "x")
    assert found.value.count == count


def test_endless_files_do_not_hang_a_read(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert edits.read(str(tmp_path / "pipe")) == ""
    with pytest.raises(OSError, match="larger than 64 MiB"):
        edits.read("/dev/zero")


def test_unified_diffs():
    assert edits.unified("one\ntwo\n", "one\n2") == "@@ -1,2 +1,2 @@\n one\n-two\n+2\n\\ No newline at end of file\n"
    assert edits.unified("", "new\n", bare_ones=True) == "@@ -0,0 +1 @@\n+new\n"

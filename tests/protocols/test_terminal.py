import pytest

from emulators.protocols.terminal import text
from emulators.protocols.terminal.inputs import InputBox, Menu
from emulators.protocols.terminal.keys import Key, KeyReader

SENT = (
    "aé\r\x1b[A\x1bOB\x1b[Z\x03\x1b[?1;2c\x1b]11;rgb:0/0/0\x07\x1b[13;2u\x1b\r\x1b[200~x\r\x1b[Ay\x1b[201~\x1b[3~\x1b"
)
NAMES = ["enter", "up", "down", "shift-tab", "ctrl-c", "shift-enter", "alt-enter", "paste", "delete", "escape"]


@pytest.mark.parametrize("size", [1, 2, 3, 7, 1000])
def test_keys_are_the_same_however_they_are_split(size):
    reader, data = KeyReader(), SENT.encode()
    keys = [key for at in range(0, len(data), size) for key in reader.feed(data[at : at + size])]
    assert reader.is_undecided
    keys += reader.feed(b"")
    assert [key.name for key in keys if key.name != "text"] == NAMES
    assert "".join(key.text for key in keys) == "aéx\r\x1b[Ay"


def test_no_control_character_is_printable():
    assert text.printable("a\x1b[2Jb\x1b]0;title\x07c\x9b1m\r\x1b\nd") == "abc1m\nd"


def test_rows_break_at_spaces_and_count_wide_characters():
    assert text.wrapped("one two three\n\n日本語のテキスト", 9, "> ", "  ") == [
        *("> one two", "  three", "  ", "  日本語", "  のテキ", "  スト"),
    ]


def test_editing_and_history():
    box = InputBox()
    for key in [Key("paste", "one two\r\nthree"), *map(Key, ["ctrl-u", "backspace", "ctrl-w", "home", "delete"])]:
        assert box.press(key)
    assert (box.take(), box.text, box.press(Key("enter"))) == ("ne ", "", False)
    box.press(Key("up"))
    assert box.rows(20, "> ", "  ") == (["> ne "], (0, 5))


def test_a_menu_takes_arrows_and_digits():
    menu = Menu(["yes", "always", "no"])
    keys = [Key("up"), Key("enter"), Key("text", "4"), Key("text", "2")]
    assert [menu.press(key) for key in keys] == [None, 2, None, 1]

"""Reads the keys in what a terminal sends."""

import codecs
import re

#: How long the rest of an escape sequence may take. A lone ESC is the Escape key after that.
ESCAPE_SECONDS = 0.05
PASTE_START, PASTE_END = "\x1b[200~", "\x1b[201~"
SEQUENCE = re.compile(
    r"\x1b(?:\[([0-?]*)[ -/]*([@-~])|O([@-~])|[\]P_^].*?(?:\x07|\x1b\\)|([^\[\]OP_^\x1b]))", re.DOTALL
)
UNFINISHED = re.compile(r"\x1b(?:\[[0-?]*[ -/]*|O|[\]P_^].*)?\Z", re.DOTALL)
TEXT = re.compile(r"[^\x00-\x1f\x7f]+")
CONTROLS = {"\r": "enter", "\t": "tab", "\x1b": "escape", "\x7f": "backspace", "\x08": "backspace"}
LETTERS = {"A": "up", "B": "down", "C": "right", "D": "left", "H": "home", "F": "end", "Z": "shift-tab"}
NUMBERS = {1: "home", 7: "home", 4: "end", 8: "end", 3: "delete", 5: "page-up", 6: "page-down"}
MODIFIERS = {4: "ctrl-", 2: "alt-", 1: "shift-"}


class Key:
    """`name` is "text" or "paste", which have a `text`; or one such as "enter", "up", "ctrl-c" or "shift-tab"."""

    def __init__(self, name: str, text: str = "") -> None:
        self.name, self.text = name, text


class KeyReader:
    def __init__(self) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._held = ""
        self._pasted: list[str] | None = None

    @property
    def is_undecided(self) -> bool:
        """Whether it holds the start of an escape sequence. If no more comes, call `feed` with no data."""
        return bool(self._held) and self._pasted is None

    def feed(self, data: bytes) -> list[Key]:
        text, self._held, keys, at = self._held + self._decoder.decode(data), "", list[Key](), 0
        while at < len(text):
            if self._pasted is not None:
                if (end := text.find(PASTE_END, at)) < 0:
                    kept = max(at, len(text) - len(PASTE_END) + 1)
                    self._pasted.append(text[at:kept])
                    self._held = text[kept:]
                    break
                keys.append(Key("paste", "".join([*self._pasted, text[at:end]])))
                self._pasted, at = None, end + len(PASTE_END)
            elif text.startswith(PASTE_START, at):
                self._pasted, at = [], at + len(PASTE_START)
            elif found := TEXT.match(text, at):
                keys.append(Key("text", found[0]))
                at = found.end()
            elif found := SEQUENCE.match(text, at):
                keys += filter(None, [_of_sequence(found)])
                at = found.end()
            elif data and UNFINISHED.match(text, at):
                self._held = text[at:]
                break
            else:
                keys.append(Key(_name(text[at])))
                at += 1
        return keys


def _name(character: str) -> str:
    if character >= " " and character not in CONTROLS:
        return character
    return CONTROLS.get(character) or f"ctrl-{chr(ord(character) + 64).lower()}"


def _of_sequence(found: re.Match[str]) -> Key | None:
    """None for what is no key, such as a terminal's answer to a query."""
    given, final = found[1] or "", found[2] or found[3]
    if found[4]:
        return Key(f"alt-{_name(found[4])}")
    if not final or not re.fullmatch(r"(\d{1,7}(;\d{1,7})*)?", given):
        return None
    code, modifiers, other, *_ = *map(int, given.split(";") if given else ["1"]), 1, 0
    name = NUMBERS.get(code) if final == "~" else LETTERS.get(final)
    if final == "u" or (final, code) == ("~", 27):  # the two ways in which a terminal reports any key with modifiers
        name = _name(chr(min(code if final == "u" else other, 0x10FFFF)))
    prefix = "".join(text for bit, text in MODIFIERS.items() if (modifiers - 1) & bit)
    if name and len(name) == 1 and not prefix:
        return Key("text", name)
    return Key(prefix + name) if name else None

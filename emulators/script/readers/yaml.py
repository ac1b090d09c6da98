"""YAML 1.2. The limits are checked on a parser's events, before its composer makes the nodes that are read here."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import yaml

from emulators.errors import LineError
from emulators.script.document import BLANK, Items, Limits, Scalar, Table, advice, number, shown

LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
TAG = re.compile(r"!|tag:yaml\.org,2002:(?:(int|float|bool|null)|str|map|seq|timestamp|merge)")
WORDS = {
    spelling: value
    for word, value in {"null": None, "~": None, "true": True, "false": False}.items()
    for spelling in (word, word.title(), word.upper())
}
INTEGER = re.compile(r"[-+]?[0-9]+|(0x[0-9a-fA-F]+|0o[0-7]+)")
FLOAT = re.compile(r"[-+]?(\.[0-9]++|[0-9]++(\.[0-9]*+)?)([eE][-+]?[0-9]+)?|([-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))")
#: Parsers refuse these characters or take them for line breaks, but pasted terminal output has them. While the text
#: is parsed, each is moved up by `SHIFT` into a private-use plane.
CONTROLS = [*range(1, 9), 11, 12, *range(14, 32), *range(0x7F, 0xA0), 0x2028, 0x2029, 0xFEFF, 0xFFFE, 0xFFFF]
SHIFT = 0x100000
#: What libyaml refuses in valid YAML 1.2. Without it, a text has the same number of values.
ONLY_1_2 = re.compile(r"""\t|\\(?=u[dD])|:(?<=[^\s"'\]}]:)(?=[,?\[\]{}])""")
#: What libyaml reads in another way, with no error: an anchor with punctuation.
AMBIGUOUS = re.compile(r"[&*][\w-]++[?:%@`]")
CURLY_QUOTED = re.compile("[“„”][^“”]*[”“]?|[‘‚][^‘]*’")
#: These follow a scalar, or a key that has no value.
GLUED_COMMENT, COLON = re.compile(r"[ \t]++(#\S+)"), re.compile(r"\s*+:")


def read(text: str) -> Any:
    reader = _NodeReader(text)
    roots = [(root, value) for root in reader.roots() if (value := reader.value(root)) is not BLANK]
    if len(roots) > 1:
        line = text.count("\n", 0, text.rfind("\n---", 0, roots[1][0].start_mark.index)) + 2
        raise LineError(line, "a script is one YAML document, and a second one starts here")
    if roots and isinstance(roots[0][1], Table):
        roots[0][1].warnings = reader.warnings
    return roots[0][1] if roots else BLANK


def _line(node: Any) -> int:
    return int(node.start_mark.line) + 1


def _checked(events: Iterator[Any]) -> dict[int, bool]:
    """Checks the limits, aliases and tags. Returns whether each tagged scalar, by its start, may be other than text."""
    limits, tagged = Limits(), {}
    sizes: dict[str, tuple[int, int, int]] = {}  # of each anchor: its values, its characters and its height

    def height(event: Any, depth: int) -> int:
        """Takes the events of one node, and returns how many levels there are below it."""
        kind, line, values, text = type(event).__name__, event.start_mark.line + 1, limits.values, limits.text
        if kind == "AliasEvent":
            if event.anchor not in sizes:
                hint = advice(event.anchor, sizes) if sizes else "put text that starts with * in quotes"
                raise LineError(line, f"no anchor {shown(event.anchor)} is complete before this alias; {hint}")
            values, text, levels = sizes[event.anchor]
            limits.count(line, values=values, text=text, depth=depth + levels)
            return levels
        if event.tag:
            if not (tag := TAG.fullmatch(event.tag)):
                raise LineError(line, f"the tag {shown(event.tag)} has no meaning here; put such text in quotes")
            tagged[event.start_mark.index] = bool(tag[1])
        limits.count(line, text=len(event.value) if kind == "ScalarEvent" else 0, depth=depth)
        sizes.pop(event.anchor, None)
        levels = 0
        while kind != "ScalarEvent" and hasattr(inner := next(events), "anchor"):  # an end event has none
            levels = max(levels, 1 + height(inner, depth + 1))
        if event.anchor:
            sizes[event.anchor] = limits.values - values, limits.text - text, levels
        return levels

    for event in events:
        if hasattr(event, "anchor"):
            height(event, 0)
    return tagged


def _resolved(text: str) -> Scalar | str:
    if not text or text in WORDS:
        return Scalar(text, WORDS[text]) if text else BLANK
    if found := INTEGER.fullmatch(text):
        return number(text, 0 if found[1] else 10)
    found = FLOAT.fullmatch(text)
    return Scalar(text, float(text.replace(".", "") if found[4] else text)) if found else text


class _NodeReader:
    def __init__(self, text: str) -> None:
        self.warnings: list[tuple[int, str]] = []
        self._shifted = {code + SHIFT: code for code in CONTROLS if chr(code) in text}
        for shifted, code in self._shifted.items():
            text = text.replace(chr(code), chr(shifted))
        self._text = text
        self._tagged: dict[int, bool] = {}

    def roots(self) -> list[Any]:
        """Each document's root node: from libyaml, which is fast, or else from a more tolerant parser."""
        text = self._text
        with suppress(yaml.YAMLError):
            if not AMBIGUOUS.search(text):
                self._tagged = _checked(yaml.parse(text, LOADER))
                return list(yaml.compose_all(text, LOADER))
        with suppress(yaml.YAMLError):  # only to refuse a long script quickly
            _checked(yaml.parse(ONLY_1_2.sub(" ", text), LOADER))
        from emulators.script.readers.yaml_tolerant import parser

        with parser(text) as checking, parser(text) as composing:
            self._tagged = _checked(checking.parse(text))
            return list(composing.compose_all(text))

    def value(self, node: Any) -> Any:
        if node.id == "mapping":
            return self._table(node)
        if node.id == "sequence":
            items = Items(_line(node))
            for item in node.value:
                items.put(self.value(item), _line(item))
            return items
        text = node.value.translate(self._shifted) if self._shifted else node.value
        if node.style == '"' and not text.isascii():  # JSON writes an emoji as two escapes
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
        value = _resolved(text) if self._tagged.get(node.start_mark.index, not node.style) else text
        if not node.style and isinstance(value, str):
            self._warn_of_comment(node, node.end_mark.index)
            if CURLY_QUOTED.fullmatch(text):
                self.warnings.append((_line(node), f"the curly quotes are part of {shown(text)}; use straight ones"))
        return value

    def _table(self, node: Any) -> Table:
        table, merged = Table(_line(node)), []
        for key_node, value_node in node.value:
            key, value, line = self.value(key_node), self.value(value_node), _line(key_node)
            if isinstance(key, Table | Items):
                raise LineError(line, "a key must be text; put text that starts with { or [ in quotes")
            if key == "<<" and not key_node.style:
                merged += value if isinstance(value, Items) else [value]
                if not all(isinstance(source, Table) for source in merged):
                    raise LineError(line, "`<<` merges a mapping, or a list of mappings")
                continue
            table.put(key.text if isinstance(key, Scalar) else key, value, line)
            if value is BLANK and (colon := COLON.match(self._text, key_node.end_mark.index)):
                self._warn_of_comment(key_node, colon.end())
            elif value is BLANK and node.flow_style:
                why = "inside { }, a comma ends a text that is not in quotes"
                self.warnings.append((line, f"{shown(key)} is read as a key with no value: {why}"))
        for source in merged:
            for name, inner in source.items():
                if name not in table:
                    table.put(name, inner, source.lines[name])
        return table

    def _warn_of_comment(self, node: Any, index: int) -> None:
        if comment := GLUED_COMMENT.match(self._text, index):
            cure = "put the text in quotes, or a space after the `#` of a comment"
            self.warnings.append((node.end_mark.line + 1, f"a comment starts at {shown(comment[1])}; {cure}"))

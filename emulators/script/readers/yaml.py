"""YAML 1.2, built from the parser's events so that limits apply before an alias is expanded."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError

from emulators.script.document import (
    BLANK,
    MAX_VALUES,
    TOO_MANY,
    Budget,
    Items,
    Mistake,
    Scalar,
    Table,
    advice,
    number,
    shown,
)
from emulators.script.readers import line_at, tabs

TAG = "tag:yaml.org,2002:"
RESOLVED_TAGS = {f"{TAG}{name}" for name in ("int", "float", "bool", "null")}
KEPT_TAGS = {"!", *(f"{TAG}{name}" for name in ("str", "map", "seq", "timestamp", "merge"))}
WORDS = {
    spelling: value
    for word, value in {"null": None, "~": None, "true": True, "false": False}.items()
    for spelling in (word, word.title(), word.upper())
}
INTEGER = re.compile(r"[-+]?[0-9]+|(0x[0-9a-fA-F]+|0o[0-7]+)")
FLOAT = re.compile(r"[-+]?(\.[0-9]++|[0-9]++(\.[0-9]*+)?)([eE][-+]?[0-9]+)?")
NOT_FINITE = re.compile(r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)")
#: The parser refuses these characters, or takes them for line breaks as YAML 1.1 did. Pasted terminal
#: output has them, so they cross it disguised as private-use characters.
AWKWARD = [*range(1, 9), 11, 12, *range(14, 32), *range(0x7F, 0xA0), 0x2028, 0x2029, 0xFEFF, 0xFFFE, 0xFFFF]
DISGUISE = {code: 0x10FF00 + at for at, code in enumerate(AWKWARD)}
REVEAL = {disguise: code for code, disguise in DISGUISE.items()}
#: What may stand between brackets: quoted text, a comment, a tag or an anchor, a mark, or plain text.
FLOW_TOKEN = re.compile(
    r""""(?:[^"\\]++|\\.)*+"|'[^']*+'|#[^\n]*+|!<[^>]*+>|[&!][^\s,\[\]{}]*+|(?P<mark>[,:?\[\]{}])"""
    r"|\S(?:[^,:#\[\]{}]++|:(?!\s)|(?<!\s)#)*+",
    re.DOTALL,
)
NESTING = {"[": 1, "{": 1, "]": -1, "}": -1}
HINTS = {
    "mapping values are not allowed": "check the indentation, and put text that contains `: ` in quotes",
    "'\\t'": "indent with spaces, not tabs",
    "cannot start any token": "put the text in quotes",
    "unknown escape": "use single quotes around text with backslashes",
    "expected <block end>": "check the indentation and the quotes",
}


class _Anchored(NamedTuple):
    value: Any
    values: int
    text: int
    height: int


def read(text: str) -> Any:
    disguised = text.translate(DISGUISE)
    yaml = YAML(typ="safe", pure=True)
    if "\t" in text:
        tabs.allow(yaml, disguised)
    try:
        stream = yaml.parse(disguised)
        if text.count(",") > MAX_VALUES:
            stream = _looking_ahead(stream, disguised)
        return _Builder(stream, disguised != text).document()
    except MarkedYAMLError as error:
        raise _explained(error, text) from None
    except (ValueError, OverflowError, AssertionError) as error:  # an escape past Unicode's end; `%YAML 1.3`
        raise Mistake(1, f"not valid YAML: an escape or a directive is out of range ({error})") from None


def _looking_ahead(stream: Iterator[Any], text: str) -> Iterator[Any]:
    """Refuses too many values between brackets by their commas: the parser is slow to reach the limit."""
    commas = counted = 0
    for event in stream:
        if getattr(event, "flow_style", False) and event.start_mark.index >= counted:
            depth = 0
            for token in FLOW_TOKEN.finditer(text, event.start_mark.index):
                mark, counted = token["mark"], token.end()
                commas += mark == ","
                if commas > MAX_VALUES:
                    raise Mistake(line_at(text, counted), TOO_MANY)
                depth += NESTING.get(mark, 0)
                if mark in NESTING and not depth:
                    break
        yield event


def _explained(error: MarkedYAMLError, text: str) -> Mistake:
    problem, line = str(error.problem), error.problem_mark.line + 1
    hint = next((f"; {hint}" for sign, hint in HINTS.items() if sign in problem), "")
    began = error.context_mark.line + 1 if error.context_mark else line
    context = f" ({error.context} from line {began})" if began != line else ""
    return Mistake(min(line, text.rstrip().count("\n") + 1), f"not valid YAML: {problem}{context}{hint}")


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


def _resolved(text: str) -> Scalar | str:
    if not text:
        return BLANK
    if text in WORDS:
        return Scalar(text, WORDS[text])
    if found := INTEGER.fullmatch(text):
        return number(text, 0 if found[1] else 10)
    if FLOAT.fullmatch(text):
        return Scalar(text, float(text))
    return Scalar(text, float(text.replace(".", ""))) if NOT_FINITE.fullmatch(text) else text


class _Builder:
    def __init__(self, stream: Iterator[Any], disguised: bool) -> None:
        self._stream = stream
        self._disguised = disguised
        self._budget = Budget()
        self._anchors: dict[str, _Anchored] = {}
        self._deepest = 0

    def document(self) -> Any:
        root: Any = BLANK
        for event in self._stream:
            if isinstance(event, events.DocumentStartEvent):
                found = self._node(next(self._stream), 0)
                if root is BLANK:
                    root = found
                elif found is not BLANK:
                    raise Mistake(_line(event), "a script is one YAML document, and a second one starts here")
        return root

    def _node(self, event: Any, depth: int) -> Any:
        if isinstance(event, events.AliasEvent):
            return self._alias(event, depth)
        if event.tag and event.tag not in RESOLVED_TAGS and event.tag not in KEPT_TAGS:
            raise Mistake(_line(event), f"the tag {shown(event.tag)} has no meaning here; put such text in quotes")
        budget = self._budget
        values, text, deepest, self._deepest = budget.values, budget.text, self._deepest, depth
        budget.spend(_line(event), depth=depth)
        value: object
        if isinstance(event, events.MappingStartEvent):
            value = self._table(event, depth)
        elif isinstance(event, events.SequenceStartEvent):
            value = items = Items(_line(event))
            while not isinstance(item := next(self._stream), events.SequenceEndEvent):
                items.put(self._node(item, depth + 1), _line(item))
        else:
            value = self._scalar(event)
        if event.anchor:
            height = self._deepest - depth
            self._anchors[event.anchor] = _Anchored(value, budget.values - values, budget.text - text, height)
        self._deepest = max(deepest, self._deepest)
        return value

    def _alias(self, event: Any, depth: int) -> Any:
        found = self._anchors.get(event.anchor)
        if found is None:
            hint = advice(event.anchor, self._anchors) if self._anchors else "put text that starts with * in quotes"
            raise Mistake(_line(event), f"no anchor {shown(event.anchor)} is complete before this alias; {hint}")
        self._budget.spend(_line(event), values=found.values, text=found.text, depth=depth + found.height)
        self._deepest = max(self._deepest, depth + found.height)
        return found.value

    def _scalar(self, event: Any) -> Scalar | str:
        text: str = event.value.translate(REVEAL) if self._disguised else event.value
        self._budget.spend(_line(event), values=0, text=len(text))
        if event.tag in RESOLVED_TAGS or not (event.style or event.tag):
            return _resolved(text)
        if event.style == '"' and not text.isascii():  # JSON writes an emoji as two escapes
            return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
        return text

    def _table(self, start: Any, depth: int) -> Table:
        table, merged = Table(_line(start)), []
        while not isinstance(event := next(self._stream), events.MappingEndEvent):
            key, value = self._node(event, depth + 1), self._node(next(self._stream), depth + 1)
            if isinstance(key, Table | Items):
                raise Mistake(_line(event), "a key must be text; put text that starts with { or [ in quotes")
            if key == "<<" and not getattr(event, "style", None):
                sources = value if isinstance(value, Items) else [value]
                if not all(isinstance(source, Table) for source in sources):
                    raise Mistake(_line(event), "`<<` merges a mapping, or a list of mappings")
                merged += sources
            else:
                table.put(key.text if isinstance(key, Scalar) else key, value, _line(event))
        for source in merged:
            for name, inner in source.items():
                if name not in table:
                    table.put(name, inner, source.lines[name])
        return table

"""Parses the YAML at the top of a Markdown file, and tolerates what the real CLIs do, such as `description: a: b`."""

import re
from textwrap import dedent
from typing import Any

import yaml

from emulators.types import Json

#: A key at the start of a line, the rest of that line, and the lines that belong to it.
FIELD = re.compile(r"""^("[^"\n]*"|'[^'\n]*'|[^\s#:][^:\n]*):(?!\S)(.*)((?:\n(?:[ \t#].*|- .*|$))*)""", re.MULTILINE)
#: The plain scalars that YAML 1.2 and JSON share. PyYAML's own types are those of 1.1, where `no` is false.
WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
NUMBER = re.compile(r"-?(?=\.?\d)\d{0,18}(\.\d+)?", re.ASCII)
MAX_DEPTH = 20
MAX_VALUES = 10_000


def fields(text: str, depth: int = 0) -> Json:
    """The mapping in the text. If it is not valid YAML, each field is parsed alone, or else taken as text."""
    if (whole := _mapping(text)) is not None:
        return whole
    found: Json = {}
    for field in FIELD.finditer(dedent(text)):
        key, first, below = field[1].strip("\"'"), field[2].strip(), field[3]
        if alone := _mapping(field[0]):
            found |= alone
        elif not first and depth < MAX_DEPTH and FIELD.match(below.lstrip()) and not below.lstrip().startswith("- "):
            found[key] = fields(below, depth + 1)
        elif not first and below.lstrip().startswith("- "):
            found[key] = [item.strip("\"' ") for item in re.findall(r"^\s*- (.*)", below, re.MULTILINE)]
        else:
            found[key] = " ".join(f"{first.lstrip('|>-')}{below}".split())
    return found


def strict_fields(text: str) -> Json | None:
    """The mapping in the text; None if it is not valid YAML, as when a key is given twice."""
    return _mapping(text, unique_keys=True) if re.search(r"(?m)^\s*[^\s#]", text) else {}


def _mapping(text: str, unique_keys: bool = False) -> Json | None:
    try:
        root = yaml.compose(text, yaml.BaseLoader)
        return _data(root, [], unique_keys) if isinstance(root, yaml.MappingNode) else None
    except (yaml.YAMLError, ValueError, OverflowError, RecursionError):
        return None


def _data(node: yaml.Node, visited: list[yaml.Node], unique_keys: bool) -> Any:
    visited.append(node)
    if len(visited) > MAX_VALUES:
        raise ValueError("too many values, with aliases expanded")
    if isinstance(node, yaml.SequenceNode):
        return [_data(item, visited, unique_keys) for item in node.value]
    if isinstance(node, yaml.MappingNode):
        if not all(isinstance(key, yaml.ScalarNode) for key, _ in node.value):
            raise ValueError("a key must be text")
        mapping = {key.value: _data(value, visited, unique_keys) for key, value in node.value}
        if unique_keys and len(mapping) < len(node.value):
            raise ValueError("a key is given twice")
        return mapping.pop("<<") | mapping if isinstance(mapping.get("<<"), dict) else mapping
    if getattr(node, "style", None):
        return node.value
    if number := NUMBER.fullmatch(node.value):
        return float(node.value) if number[1] else int(node.value)
    return WORDS.get(node.value.lower(), node.value)

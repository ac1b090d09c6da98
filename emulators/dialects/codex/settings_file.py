"""Changes `config.toml`. The lines that a change does not concern stay as they are, with their comments."""

import contextlib
import fcntl
import json
import os
import re
import tomllib
from collections.abc import Iterator

from emulators import files, jsontext
from emulators.hints import Any, Json

KeyPath = tuple[str, ...]
_KEY_PART = r"""(?:[\w-]+|"(?:[^"\\]|\\.)*"|'[^']*')"""
_KEY = rf"\s*{_KEY_PART}(?:\s*\.\s*{_KEY_PART})*\s*"


class TomlStatement:
    """A table's header, a key with its value, or a line with neither."""

    def __init__(self, text: str, table: KeyPath, is_header: bool = False, key: KeyPath = ()) -> None:
        self.text = text
        self.table = table
        self.is_header = is_header
        self.path = table + key if is_header or key else ()


@contextlib.contextmanager
def locked(path: str) -> Iterator[None]:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    lock = os.open(os.path.dirname(path), os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
    finally:
        os.close(lock)


def save_trust(path: str, root: str) -> None:
    """Adds the table only if the file still parses: a duplicate table would break every reader."""
    with locked(path):
        text = files.read(path).decode() if os.path.exists(path) else ""
        text += f'\n[projects.{jsontext.dumps(root)}]\ntrust_level = "trusted"\n'
        tomllib.loads(text)
        files.replace(path, text.encode())


def save(path: str, values: Json) -> None:
    text = files.read(path).decode("utf-8-sig") if os.path.exists(path) else ""
    files.replace(path, edited(text, values).encode(errors="replace"))


def edited(text: str, values: Json) -> str:
    """The text, changed to hold these values. Where single lines cannot do that, all are written anew."""
    with contextlib.suppress(ValueError):
        old = tomllib.loads(text)
        lines = [line for line in _statements(text) if _update(line, old, values)]
        _add(lines, (), tomllib.loads(_joined(lines)), values)
        if tomllib.loads(_joined(lines)) == values:
            return _joined(lines)
    _add(lines := [], (), {}, values)
    return _joined(lines)


def _joined(lines: list[TomlStatement]) -> str:
    return "".join(line.text for line in lines)


def _statements(text: str) -> Iterator[TomlStatement]:
    table: KeyPath = ()
    pending = ""
    for line in text.removesuffix("\n").split("\n") if text else ():
        pending += f"{line}\n"
        try:
            tomllib.loads(pending)
        except ValueError:
            continue  # a value of several lines
        if header := re.match(rf"\s*\[\[?({_KEY})\]", pending):
            yield TomlStatement(pending, table := _path(header[1]), is_header=True)
        else:
            key = re.match(_KEY, pending)
            yield TomlStatement(pending, table, key=_path(key[0]) if key else ())
        pending = ""


def _path(key: str) -> KeyPath:
    return tuple(next(iter(tomllib.loads(f"{part} = 0"))) for part in re.findall(_KEY_PART, key))


def _update(line: TomlStatement, old: Any, new: Any) -> bool:
    """Gives the line its new value. Returns False if it is to be dropped, as is a list of tables that has changed."""
    for depth, key in enumerate(line.path, 1):
        if not isinstance(new, dict) or key not in new:
            return False
        old, new = old[key], new[key]
        if isinstance(old, list) and depth <= len(line.table):
            return bool(old == new)
    if line.is_header:
        return isinstance(new, dict)
    if line.path and repr(old) != repr(new) and (start := re.match(rf"{_KEY}=[ \t]*", line.text)):
        line.text = f"{start[0]}{_value(new)}{_ending(line.text)}"
    return True


def _ending(text: str) -> str:
    """The comment after a value, and the line's end."""
    for mark in re.finditer(r"[ \t]*#|\r?\n\Z", text):
        with contextlib.suppress(ValueError):
            tomllib.loads(text[: mark.start()])
            return text[mark.start() :]
    return "\n"


def _add(lines: list[TomlStatement], table: KeyPath, present: Json, wanted: Json) -> None:
    """Adds the lines for what a table lacks. Its plain values come before its tables."""
    for key, value in sorted(wanted.items(), key=lambda item: isinstance(item[1], dict) or _is_tables(item[1])):
        path = (*table, key)
        if isinstance(value, dict):
            if not value and key not in present:
                _add_header(lines, path)
            _add(lines, path, present.get(key, {}), value)
        elif key not in present and _is_tables(value):
            for entry in value:
                _add_header(lines, path, "[[{}]]\n")
                lines += [_pair(path, (name,), inner) for name, inner in entry.items()]
        elif key not in present:
            own = [at for at, line in enumerate(lines) if _is_part_of(line, table)]
            if table and not own:
                _add_header(lines, table)
                own = [len(lines) - 1]
            header = lines[own[-1]].table if own else ()
            lines.insert(own[-1] + 1 if own else 0, _pair(header, path[len(header) :], value))


def _is_part_of(line: TomlStatement, table: KeyPath) -> bool:
    """Whether it is the table's header, or a key of it, which may be a dotted one under an outer header."""
    return bool(line.path) and line.path[: len(table)] == table and len(line.table) <= len(table)


def _is_tables(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(entry, dict) for entry in value)


def _add_header(lines: list[TomlStatement], table: KeyPath, form: str = "[{}]\n") -> None:
    gap = "\n" if lines and lines[-1].text.strip() else ""
    lines.append(TomlStatement(gap + form.format(_key(table)), table, is_header=True))


def _pair(table: KeyPath, key: KeyPath, value: object) -> TomlStatement:
    return TomlStatement(f"{_key(key)} = {_value(value)}\n", table, key=key)


def _key(path: KeyPath) -> str:
    return ".".join(part if re.fullmatch(r"[A-Za-z0-9_-]+", part) else _value(part) for part in path)


def _value(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_key((key,))} = {_value(inner)}" for key, inner in value.items()) + " }"
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    if isinstance(value, str | bool):
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    return str(value)

"""Keeps the values of the environment's secrets out of the state folder."""

from __future__ import annotations

import os

from emulators import jsontext

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SIGNS = (b"KEY", b"TOKEN", b"SECRET", b"PASSWORD", b"PASSWD", b"CREDENTIAL")
SHORTEST = 8


def _find() -> list[tuple[str, str, str]]:
    """Each secret's value, that value as it stands in JSON, and what replaces it; longest first."""
    found = []
    for name, raw in os.environb.items():
        if len(raw) >= SHORTEST and not raw.isdigit() and not raw.startswith(b"/"):
            upper = name.upper()
            for sign in SIGNS:
                if sign in upper:
                    value = os.fsdecode(raw)
                    found.append((value, jsontext.dumps(value)[1:-1], f"[{os.fsdecode(name)}]"))
                    break
    return sorted(found, key=lambda secret: -len(secret[0]))


_SECRETS = _find()


def hidden(value: Any) -> Any:
    """The value with each secret in its strings replaced by the variable's name in brackets."""
    if isinstance(value, str):
        for secret, _, name in _SECRETS:
            value = value.replace(secret, name)
    elif isinstance(value, dict):
        return {key: hidden(inner) for key, inner in value.items()}
    elif isinstance(value, list | tuple):
        return [hidden(inner) for inner in value]
    return value


def dumps(value: object) -> str:
    """JSON that is safe to store."""
    text = jsontext.dumps(value)
    for _, quoted, _ in _SECRETS:
        if quoted in text:
            return jsontext.dumps(hidden(value))
    return text

"""Tabs as YAML 1.2 has them: white space anywhere but in indentation. ruamel.yaml refuses nearly all of them."""

from __future__ import annotations

import re
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.reader import Reader
from ruamel.yaml.scanner import Scanner

INDENTATION = re.compile(r"^ *+\t[ \t]*+", re.MULTILINE)
NO_CONTENT = re.compile(r"\t[ \t]*+(?=[#\n]|\Z)")


def allow(yaml: YAML, text: str) -> None:
    """Sets the parser up for this text."""
    # The scanner decides by `peek`, and takes a scalar's content by `prefix`, which still has the tabs.
    separating = bytearray(b"\1") * len(text)
    for found in INDENTATION.finditer(text):
        separating[found.start() : found.end()] = bytes(len(found[0]))

    class TabsAsSpaces(Reader):
        def peek(self, index: int = 0) -> str:
            character = super().peek(index)
            return " " if character == "\t" and separating[self.index + index] else character

    class BlankLines(Scanner):
        def scan_to_next_token(self) -> Any:
            super().scan_to_next_token()
            while blank := NO_CONTENT.match(text, self.reader.index):
                self.reader.forward(len(blank[0]))
                super().scan_to_next_token()

    yaml.Reader, yaml.Scanner = TabsAsSpaces, BlankLines

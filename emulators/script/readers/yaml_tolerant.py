"""ruamel.yaml, for the YAML 1.2 that libyaml refuses, and for the wording of errors. It is 20 times slower."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import Reader
from ruamel.yaml.scanner import Scanner

from emulators.errors import LineError

INDENTATION = re.compile(r"^ *+\t[ \t]*+", re.MULTILINE)
NO_CONTENT = re.compile(r"\t[ \t]*+(?=[#\n]|\Z)")
HINTS = {
    "mapping values are not allowed": "check the indentation, and put text that contains `: ` in quotes",
    "'\\t'": "indent with spaces, not tabs",
    "cannot start any token": "put the text in quotes",
    "unknown escape": "use single quotes around text with backslashes",
    "expected <block end>": "check the indentation and the quotes",
}


@contextmanager
def parser(text: str) -> Iterator[YAML]:
    """A parser for one use on this text. It takes a tab for white space anywhere but in indentation."""
    # The scanner decides by `peek`, and takes a scalar's content by `prefix`, which still has the tabs.
    separating = INDENTATION.sub(lambda found: "x" * len(found[0]), text)

    class TabsAsSpaces(Reader):
        def peek(self, index: int = 0) -> str:
            character = super().peek(index)
            return " " if character == "\t" and separating[self.index + index] == "\t" else character

    class BlankLines(Scanner):
        def scan_to_next_token(self) -> Any:
            super().scan_to_next_token()
            while blank := NO_CONTENT.match(text, self.reader.index):
                self.reader.forward(len(blank[0]))
                super().scan_to_next_token()

    yaml = YAML(typ="safe", pure=True)
    yaml.Reader, yaml.Scanner = TabsAsSpaces, BlankLines
    yaml.composer.warn_double_anchors = False
    try:
        yield yaml
    except MarkedYAMLError as error:
        problem, line = str(error.problem), error.problem_mark.line + 1
        hint = next((f"; {hint}" for sign, hint in HINTS.items() if sign in problem), "")
        began = error.context_mark.line + 1 if error.context_mark else line
        context = f" ({error.context} from line {began})" if began != line else ""
        raise LineError(min(line, text.rstrip().count("\n") + 1), f"not valid YAML: {problem}{context}{hint}") from None
    except (ValueError, OverflowError, AssertionError) as error:  # an escape past Unicode's end; `%YAML 1.3`
        raise LineError(1, f"not valid YAML: an escape or a directive is out of range ({error})") from None

"""Splits a shell command line into simple commands, for permission rules. It runs and expands nothing."""

import re

MAX_DEPTH = 50
#: Words that only shape control flow. The command that follows one is listed like any other.
KEYWORDS = frozenset({"if", "then", "elif", "else", "fi", "while", "until", "do", "done", "!", "{", "}", "esac"})
#: Words that open a header, which is no command.
HEADERS = frozenset({"for", "case", "select", "function"})
_REDIRECT = re.compile(r"[0-9]*(<<<|<<-|<<|<>|<&|>>|>&|>\||<(?!\()|>(?!\())|&>>|&>")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*\+?=")
_PLAIN = re.compile(r"""[^\s;&|()<>'"\\$`]+""")
_QUOTED = re.compile(r'[^"\\$`]+')
_SINGLE_QUOTED = re.compile(r"'[^']*")
_BLANKS = re.compile(r"(\\\n|[^\S\n])+")
_REST_OF_LINE = re.compile(r".+")


class SimpleCommand:
    """One command. Its words have lost their quotes; `$X` and `$(...)` stand in them as typed."""

    def __init__(self) -> None:
        #: As it was typed, redirects included.
        self.text = ""
        #: The leading `NAME=value` words, which are not in `words`.
        self.assignments: list[str] = []
        self.words: list[str] = []
        #: Each operator, without its descriptor, and its target: `2>&1` is `(">&", "1")`.
        self.redirects: list[tuple[str, str]] = []
        #: Whether a word holds a variable or a substitution, so that its value is unknown here.
        self.expands = False

    @property
    def writes(self) -> list[str]:
        """The files that its redirects write."""
        return [
            target
            for operator, target in self.redirects
            if ">" in operator and target != "/dev/null" and not (operator == ">&" and re.fullmatch(r"\d+|-", target))
        ]

    @property
    def reads(self) -> list[str]:
        return [target for operator, target in self.redirects if operator == "<" and target != "/dev/null"]


class CommandLine:
    def __init__(self) -> None:
        #: Every simple command, those inside substitutions, subshells and loops too, in the order they start.
        self.commands: list[SimpleCommand] = []
        #: Whether it is only words and redirects, joined by `&&`, `||`, `;`, `|` and line ends.
        self.plain = True
        #: Whether a quote or a bracket is left open. `commands` then holds what could be read.
        self.broken = False


def parse(text: str) -> CommandLine:
    reader = _ShellParser(text)
    reader.commands("", 0)
    line = reader.line
    line.commands = [simple for simple in line.commands if simple.words or simple.redirects or simple.assignments]
    line.plain &= not line.broken
    return line


class _ShellParser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0
        self.line = CommandLine()
        self._documents: list[tuple[str, bool]] = []

    def commands(self, closer: str, depth: int) -> None:
        """Reads up to and past the closer; with none, to the end."""
        text, line = self.text, self.line
        line.plain &= not depth
        while self.at < len(text) and depth <= MAX_DEPTH:
            char = text[self.at]
            if char == closer:
                self.at += 1
                return
            if char == "#":
                self._take(_REST_OF_LINE)
            elif text.startswith(("&&", "||", "|&"), self.at):
                self.at += 2
            elif char.isspace() or (char in ";&|()" and not text.startswith("&>", self.at)):
                self.at += 1
                line.plain &= char not in "&)"
                if char == "(":
                    self.commands(")", depth + 1)
                elif char == "\n":
                    self._skip_documents(depth)
            else:
                self._simple(closer, depth)
        line.broken |= bool(closer)
        self.at = len(text)

    def _simple(self, closer: str, depth: int) -> None:
        text, simple, start = self.text, SimpleCommand(), self.at
        self.line.commands.append(simple)
        while self._skip_blanks() < len(text):
            if operator := self._take(_REDIRECT).lstrip("0123456789"):
                begin = self._skip_blanks()
                target = self._word(simple, closer, depth)
                simple.redirects.append((operator, target))
                if operator in ("<<", "<<-"):
                    self._documents.append((target, text[begin : self.at] == target))
            elif text[self.at] in f"\n;&|()#{closer}":
                break
            elif not simple.words and _ASSIGNMENT.match(text, self.at):
                simple.assignments.append(self._word(simple, closer, depth))
            elif (word := self._word(simple, closer, depth)) in KEYWORDS and not simple.words:
                self.line.plain, start = False, self.at
            else:
                simple.words.append(word)
        simple.text = text[start : self.at].strip()
        if simple.words and simple.words[0] in HEADERS:
            self.line.plain, simple.words = False, []

    def _word(self, simple: SimpleCommand, closer: str, depth: int) -> str:
        text, pieces = self.text, []
        while self.at < len(text) and (char := text[self.at]) != closer:
            if plain := self._take(_PLAIN):
                pieces.append(plain)
            elif char == "'":
                pieces.append(self._take(_SINGLE_QUOTED)[1:])
                self.line.broken |= self.at == len(text)
                self.at += 1
            elif char == '"':
                self.at += 1
                pieces.append(self._quoted(simple, depth))
            elif char == "\\":
                pieces.append(text[self.at + 1 : self.at + 2].strip("\n"))
                self.at += 2
            elif char in "$`" or text.startswith(("<(", ">("), self.at):
                pieces.append(self._expansion(simple, depth))
            else:
                break
        return "".join(pieces)

    def _quoted(self, simple: SimpleCommand, depth: int) -> str:
        text, pieces = self.text, []
        while self.at < len(text):
            if plain := self._take(_QUOTED):
                pieces.append(plain)
            elif text[self.at] == '"':
                self.at += 1
                return "".join(pieces)
            elif text[self.at] == "\\":
                escaped = text[self.at + 1 : self.at + 2]
                pieces.append(escaped.strip("\n") if escaped in '$`"\\\n' else f"\\{escaped}")
                self.at += 2
            else:
                pieces.append(self._expansion(simple, depth))
        self.line.broken = True
        return "".join(pieces)

    def _expansion(self, simple: SimpleCommand, depth: int) -> str:
        text, start = self.text, self.at
        self.at += 1
        following = text[self.at : self.at + 1]
        if text[start] == "`":
            self.commands("`", depth + 1)
        elif text.startswith("$((", start) and (end := text.find("))", start)) > 0 and "$(" not in text[self.at : end]:
            self.at = end + 2
        elif following == "(":
            self.at += 1
            self.commands(")", depth + 1)
        elif following in ' \t\n"':
            return "$"
        simple.expands, self.line.plain = True, False
        return text[start : self.at]

    def _take(self, pattern: re.Pattern[str]) -> str:
        """Returns what the pattern matches at the current place, and moves past it."""
        found = pattern.match(self.text, self.at)
        self.at = found.end() if found else self.at
        return found[0] if found else ""

    def _skip_blanks(self) -> int:
        self._take(_BLANKS)
        return self.at

    def _skip_documents(self, depth: int) -> None:
        """Skips the here-documents that the last line opened, but for the commands that they substitute."""
        documents, self._documents = self._documents, []
        for delimiter, expands in documents:
            while self.at < len(self.text):
                start, row = self.at, self._take(_REST_OF_LINE)
                if expands and (found := re.search(r"(?<!\\)(\$\(|`)", row)):
                    self.at = start + found.start()
                    self._expansion(SimpleCommand(), depth)
                    continue
                self.at += 1
                if row.lstrip("\t") == delimiter:
                    break

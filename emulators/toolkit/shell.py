"""Splits a shell command line into simple commands, for permission rules. It runs and expands nothing."""

import re

MAX_DEPTH = 50
#: Words that only shape control flow. The command that follows one is listed like any other.
KEYWORDS = frozenset({"if", "then", "elif", "else", "fi", "while", "until", "do", "done", "!", "{", "}", "esac"})
#: Words that open a header, which is no command.
HEADERS = frozenset({"for", "case", "select", "function"})
_REDIRECT = re.compile(r"[0-9]*(<<<|<<-|<<|<>|<&|>>|>&|>\||<(?!\()|>(?!\())|&>>|&>")
_OPERATOR = re.compile(r"#.*|&&|\|[|&]?|&(?!>)|[;()\n]")
_VARIABLE = re.compile(r"[A-Za-z_]\w*|[0-9?$!#@*-]|\{[^{}$`'\"]*\}")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*\+?=")
_PLAIN = re.compile(r"""[^\s;&|()<>'"\\$`]+""")
_QUOTED = re.compile(r'[^"\\$`]+')
_SINGLE_QUOTED = re.compile(r"'[^']*")
_BLANKS = re.compile(r"(\\\n|[^\S\n])+")
_REST_OF_LINE = re.compile(r".+")


class ShellWord:
    """A word as it was typed, and the parts that it is made of."""

    def __init__(self) -> None:
        self.typed = ""
        #: Each part's kind and text. The kinds are "plain", "single", "double" and "escaped" for text, "expansion",
        #: and "quoted expansion".
        self.parts: list[tuple[str, str]] = []

    @property
    def value(self) -> str:
        return "".join(text for _, text in self.parts)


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
        #: Where its text starts in the line, and the brackets that it is inside, such as `$(` or `(`, outermost first.
        self.start = 0
        self.inside: tuple[str, ...] = ()
        #: Everything in it, in order: its place, its role, and the word. The role is "keyword", "assignment", "word",
        #: "header" or a redirect's operator with its descriptor.
        self.tokens: list[tuple[int, str, ShellWord]] = []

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
        #: The commands, and also what is only keywords or a header.
        self.statements: list[SimpleCommand] = []
        #: What stands between them: each operator, bracket, line end or comment, with its place and what it is inside.
        self.operators: list[tuple[int, str, tuple[str, ...]]] = []


def parse(text: str) -> CommandLine:
    reader = _ShellParser(text)
    reader.commands("", ())
    line = reader.line
    line.commands = [simple for simple in line.statements if simple.words or simple.redirects or simple.assignments]
    line.plain &= not line.broken
    return line


class _ShellParser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0
        self.line = CommandLine()
        self._documents: list[tuple[str, bool]] = []

    def commands(self, closer: str, inside: tuple[str, ...]) -> None:
        """Reads up to and past the closer; with none, to the end."""
        text, line = self.text, self.line
        line.plain &= not inside
        while self._skip_blanks() < len(text) and len(inside) <= MAX_DEPTH:
            start = self.at
            if text[start] == closer:
                self.at += 1
                return
            if not (operator := self._take(_OPERATOR)):
                self._simple(closer, inside)
                continue
            line.operators.append((start, operator, inside))
            line.plain &= operator not in ("&", ")")
            if operator == "(":
                self.commands(")", (*inside, "("))
            elif operator == "\n":
                self._skip_documents(inside)
        line.broken |= bool(closer)
        self.at = len(text)

    def _simple(self, closer: str, inside: tuple[str, ...]) -> None:
        text, simple = self.text, SimpleCommand()
        simple.start, simple.inside = self.at, inside
        self.line.statements.append(simple)
        while (start := self._skip_blanks()) < len(text):
            if role := self._take(_REDIRECT):
                self._skip_blanks()
            elif text[self.at] in f"\n;&|()#{closer}":
                break
            word = self._word(simple, closer)
            if operator := role.lstrip("0123456789"):
                simple.redirects.append((operator, word.value))
                if operator in ("<<", "<<-"):
                    self._documents.append((word.value, word.typed == word.value))
            elif not simple.words and _ASSIGNMENT.match(word.typed):
                role = "assignment"
                simple.assignments.append(word.value)
            elif not simple.words and word.value in KEYWORDS:
                role, self.line.plain, simple.start = "keyword", False, self._skip_blanks()
            else:
                simple.words.append(word.value)
                role = "header" if simple.words[0] in HEADERS else "word"
            simple.tokens.append((start, role, word))
        simple.text = text[simple.start : self.at].strip()
        if simple.words and simple.words[0] in HEADERS:
            self.line.plain, simple.words = False, []

    def _word(self, simple: SimpleCommand, closer: str) -> ShellWord:
        text, start, word = self.text, self.at, ShellWord()
        while self.at < len(text) and (char := text[self.at]) != closer:
            if plain := self._take(_PLAIN):
                word.parts.append(("plain", plain))
            elif char == "'":
                word.parts.append(("single", self._take(_SINGLE_QUOTED)[1:]))
                self.line.broken |= self.at == len(text)
                self.at += 1
            elif char == '"':
                self.at += 1
                word.parts += self._quoted(simple)
            elif char == "\\":
                word.parts.append(("escaped", text[self.at + 1 : self.at + 2].strip("\n")))
                self.at += 2
            elif char in "$`" or text.startswith(("<(", ">("), self.at):
                word.parts.append(("expansion", self._expansion(simple)))
            else:
                break
        word.typed = text[start : self.at]
        return word

    def _quoted(self, simple: SimpleCommand) -> list[tuple[str, str]]:
        text, parts = self.text, [("double", "")]
        while self.at < len(text):
            if plain := self._take(_QUOTED):
                parts.append(("double", plain))
            elif text[self.at] == '"':
                self.at += 1
                return parts
            elif text[self.at] == "\\":
                escaped = text[self.at + 1 : self.at + 2]
                parts.append(("double", escaped.strip("\n") if escaped in '$`"\\\n' else f"\\{escaped}"))
                self.at += 2
            else:
                found = self._expansion(simple)
                parts.append(("double" if found == "$" else "quoted expansion", found))
        self.line.broken = True
        return parts

    def _expansion(self, simple: SimpleCommand) -> str:
        text, start = self.text, self.at
        self.at += 1
        following = text[self.at : self.at + 1]
        if text[start] == "`":
            self.commands("`", (*simple.inside, "`"))
        elif text.startswith("$((", start) and (end := text.find("))", start)) > 0 and "$(" not in text[self.at : end]:
            self.at = end + 2
        elif following == "(":
            self.at += 1
            self.commands(")", (*simple.inside, text[start : self.at]))
        elif following in ' \t\n"':
            return "$"
        else:
            self._take(_VARIABLE)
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

    def _skip_documents(self, inside: tuple[str, ...]) -> None:
        """Skips the here-documents that the last line opened, but for the commands that they substitute."""
        documents, self._documents, body = self._documents, [], SimpleCommand()
        body.inside = inside
        for delimiter, expands in documents:
            while self.at < len(self.text):
                start, row = self.at, self._take(_REST_OF_LINE)
                if expands and (found := re.search(r"(?<!\\)(\$\(|`)", row)):
                    self.at = start + found.start()
                    self._expansion(body)
                    continue
                self.at += 1
                if row.lstrip("\t") == delimiter:
                    break

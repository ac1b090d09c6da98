"""Finds the commands in a command line as opencode's parser does, which in places is not how a shell would."""

import re

MAX_DEPTH = 40
#: Reserved words before a command, and those that end a compound one.
OPENERS = frozenset({"if", "then", "elif", "else", "while", "until", "do", "{"})
CLOSERS = frozenset({"fi", "done", "}"})
#: Builtins that opencode's parser does not take for commands.
DECLARATIONS = frozenset({"export", "declare", "typeset", "readonly", "local", "unset", "unsetenv", "[", "for"})
#: Syntax that is not read here.
UNREAD = frozenset({"case", "select", "coproc", "function"})
BLANKS = re.compile(r"(?:[ \t]|\\\n)*")
SEPARATOR = re.compile(r"&&|\|[|&]?|[;\n]|&(?!>)|#.*")
REDIRECT = re.compile(r"\d*(<<<|<<-?|[<>]&|>[>|]|[<>](?!\())|&>>?")
ASSIGNMENT = re.compile(r"[A-Za-z_]\w*\+?=")
LITERAL = re.compile(r"""(?:[^\s;&|()<>'"\\$`]|\\.)+|'[^']*'|\$'(?:[^'\\]|\\[\s\S])*'""")
QUOTED = re.compile(r'(?:[^"\\$`]|\\[\s\S])+')
VARIABLE = re.compile(r"\$(?:\{[^{}`()]*\}|\(\( ?\$?\w+(?: ?[-+*/%] ?\$?\w+)* ?\)\)|\w+|[*@?$!#-]|(?![({]))")
#: A word that is only this is no argument to opencode.
NOT_AN_ARGUMENT = re.compile(r"-?(?:0x)?\d+|\{\d+\.\.\d+\}")
TEST = re.compile(r"\[\[\s(?:(?!\]\])[^`(\n])*\s\]\]")
#: What opencode's parser is known to misread, each in a way of its own.
MISREAD = re.compile(r"\r|\n\s*\\(?!\n)|(?<![$\\])\$[);&|<>]|\s-\s+(?:[\d{]|<<)|(?<!\$)\(\(|`\s+`")
FUNCTION = re.compile(r"[\w-]+ *\(\)")


class UnreadSyntax(Exception):
    """The line is broken, or has syntax that is not read here."""


class FoundCommand:
    def __init__(self) -> None:
        #: What rules are matched against.
        self.text = ""
        #: The name and the plain arguments, with their quotes.
        self.words: list[str] = []


def scan(line: str) -> tuple[list[FoundCommand], bool]:
    """The commands in the order in which they start, and whether opencode is sure to find the same.

    A line that cannot be read to its end also counts as one command.
    """
    scanner = _CommandScanner(line)
    try:
        scanner.statements("", 0)
    except UnreadSyntax:
        scanner.sure = False
        scanner.commands.append(whole := FoundCommand())
        whole.text, whole.words = line.strip(), line.split()[:1]
    return [found for found in scanner.commands if found.text], scanner.sure and not scanner.open_blocks


class _CommandScanner:
    def __init__(self, line: str) -> None:
        self.line, self.at, self.sure = line, 0, not MISREAD.search(line)
        self.open_blocks = 0
        self.commands: list[FoundCommand] = []
        #: An open here-document: its delimiter as typed, the command whose text it extends, that one's start,
        #: and whether that one is still being read.
        self._document: tuple[str, FoundCommand, int, bool] | None = None

    def statements(self, closer: str, depth: int) -> None:
        """Reads up to and past the closer; with none, to the end."""
        before, is_open, pipes = "", False, 0
        while self._skip_blanks():
            if self.line[self.at] == closer:
                break
            if separator := self._take(SEPARATOR):
                # opencode may take the line after a pipeline of three for more arguments.
                self.sure &= separator != "\n" or pipes < 2 or not self.line[self.at :].strip()
                pipes = 0 if separator in (";", "\n") and is_open else pipes + (separator in ("|", "|&"))
                if separator == "\n":
                    self.sure &= is_open or not self._document
                    self._read_document(depth)
                elif separator[0] != "#":
                    self.sure &= is_open and not (self._document and (separator in ";&" or not self._document[3]))
                if separator[0] not in "#\n" or is_open:
                    before, is_open = separator, False
                    if self._document and self._document[3]:  # what follows `<<` is read as a line of its own
                        before, self._document = "", (*self._document[:3], False)
            else:
                before, is_open = self._statement(before, closer, depth)
        if self.line[self.at : self.at + 1] != closer or depth > MAX_DEPTH or (self._document and not closer):
            raise UnreadSyntax
        self.sure &= is_open or before not in ("&&", "||", "|", "|&")
        self.at += 1

    def _statement(self, before: str, closer: str, depth: int) -> tuple[str, bool]:
        """Returns what stands before the next command, and whether an operator may follow."""
        start, found, end, redirected = self.at, FoundCommand(), self.at, False
        if self._take(FUNCTION):
            self.sure &= before != "!"
            return "", False
        self.commands.append(found)
        is_command = not self._take(TEST)
        if is_command and self.line[self.at] == "(":
            self._nested(1, ")", depth)
            is_command = False
        last = self.at
        while self._skip_blanks() and self.line[self.at] != closer and not SEPARATOR.match(self.line, self.at):
            operator = self._take(REDIRECT).lstrip("0123456789")
            self._skip_blanks()
            word, is_argument = self._word(closer, depth)
            last = self.at
            if operator in ("<<", "<<-"):
                self.sure &= not self._document and bool(found.words)
                self._document = word, FoundCommand() if _is_joined(before) or not is_command else found, start, True
            if operator:
                self.sure &= bool(found.words or not is_command) and not (operator == "<<<" and redirected)
                redirected |= bool(found.words) and operator != "<<<"
            elif self.at - len(word) == start and (word in OPENERS or word == "!"):
                self.sure &= before != "!"
                self.open_blocks += word in ("if", "do", "{")
                return "!" if word == "!" else "", False
            elif found.words:
                found.words += [word] if is_argument and not redirected else []
                self.sure &= not is_command or word not in ("==", "=~", "$")
            elif is_command and not ASSIGNMENT.match(word):
                self.sure &= word not in UNREAD and word != "[["
                is_command = word not in DECLARATIONS and word not in CLOSERS
                self.open_blocks -= word in CLOSERS
                self.sure &= is_command or before != "!" or word == "["
                found.words = [word]
            end = end if redirected else last
        if is_command and found.words:
            # After a pipe, `&&`, `||` or `!`, the redirects belong to the whole and not to this command.
            found.text = self.line[start : end if _is_joined(before) else last]
        return "", True

    def _word(self, closer: str, depth: int) -> tuple[str, bool]:
        start, pieces, expansions = self.at, 0, 0
        while self.at < len(self.line) and self.line[self.at] != closer:
            if self.line[self.at] == '"':
                self._quoted(depth)
            elif literal := self._take(LITERAL):
                expansions += literal.startswith("$'")
            elif self.line.startswith(("<(", ">("), self.at) or (
                self.line[self.at] == "(" and ASSIGNMENT.fullmatch(self.line, start, self.at)
            ):
                self.sure &= self.line[self.at] != "("
                self._nested(self.line.index("(", self.at) + 1 - self.at, ")", depth)
                expansions += 1
            elif self.line[self.at] in "$`":
                self._expansion(depth)
                expansions += 1
            else:
                break
            pieces += 1
        if not pieces:
            raise UnreadSyntax
        word = self.line[start : self.at]
        return word, not (pieces == expansions == 1 or NOT_AN_ARGUMENT.fullmatch(word))

    def _quoted(self, depth: int) -> None:
        self.at += 1
        while not self.line.startswith('"', self.at):
            if not self._take(QUOTED):
                self._expansion(depth)
        self.at += 1

    def _expansion(self, depth: int) -> None:
        if self.line.startswith("`", self.at):
            self._nested(1, "`", depth)
        elif not self._take(VARIABLE):
            if not self.line.startswith("$(", self.at) or self.line.startswith("$((", self.at):
                raise UnreadSyntax
            self._nested(2, ")", depth)

    def _nested(self, opener_length: int, closer: str, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise UnreadSyntax
        self.at += opener_length
        self.statements(closer, depth + 1)

    def _read_document(self, depth: int) -> None:
        if not self._document:
            return
        (delimiter, found, start, _), self._document = self._document, None
        bare = re.sub(r"""['"\\]""", "", delimiter)
        if not (last := re.compile(rf"(?m)^\t*{re.escape(bare)}$").search(self.line, self.at)):
            raise UnreadSyntax
        body = self.line[self.at : last.start()]
        self.sure &= not re.search(rf"(?m)^\s*{re.escape(bare)}", body)
        if bare == delimiter and "$(" in body:
            self.sure &= "\\" not in body and not re.search(r"(?m)^[ \t]+\$\(", body)
            while (inner := self.line.find("$(", self.at, last.start())) >= 0:
                self.at = inner
                self._expansion(depth)
        self.at = last.end()
        found.text = self.line[start : self.at]

    def _take(self, pattern: re.Pattern[str]) -> str:
        found = pattern.match(self.line, self.at)
        self.at = found.end() if found else self.at
        return found[0] if found else ""

    def _skip_blanks(self) -> bool:
        """Returns whether anything is left."""
        self._take(BLANKS)
        return self.at < len(self.line)


def _is_joined(before: str) -> bool:
    return before in ("&&", "||", "|", "|&", "!")

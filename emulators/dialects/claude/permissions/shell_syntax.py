"""A command line as claude reads it: its commands with their final words, or why it cannot be checked."""

import os
import re
import shlex

from emulators.toolkit import shell
from emulators.toolkit.shell import ShellWord, SimpleCommand

#: Stands in a word for what is only known when the command runs.
UNKNOWN = "\ue000"
#: What claude shows for `$(cat <<'END' ...)` of several lines.
LONG_DOCUMENT = "\n__CMDSUB_OUTPUT__"
#: Variables that may stand inside a longer quoted text.
SHELL_VARIABLES = "PWD OLDPWD USER LOGNAME SHELL PATH HOSTNAME UID EUID PPID RANDOM SECONDS LINENO TMPDIR ? $ ! # 0"
#: Variables that change how the commands after them are found or run.
LOOKUP_VARIABLES = re.compile(r"PATH|HOME|CDPATH|ENV|BASH_ENV|SHELL|SHELLOPTS|BASHOPTS|GLOBIGNORE|(DY)?LD_\w+")
_WORD = r"""(?:[\w@%+=:,./^*?-]|(?<=[^\s;&|])[~#]|\\.|'[^']*'|"(?:[^"\\$`]|\\.|\$(?="))*")++"""
_COMMAND = rf"(?![A-Za-z_]\w*=|\d>){_WORD}(?:[ \t]++(?:[12]?>&[12]|(?:[12]?>>?|<)?[ \t]*{_WORD}))*+"
_SIMPLE_LINE = re.compile(rf"[ \t]*{_COMMAND}(?:[ \t]*(?:&&|\|\|?|;)[ \t]*{_COMMAND})*[ \t]*", re.ASCII)
_QUOTED_DOCUMENT = re.compile(r"""\$\(\s*cat <<-?\s*(['"])(\w+)\1\n(.*)\n\s*\2\s*\)""", re.DOTALL)
#: A command that opens with one of these is not simple.
SYNTAX_WORDS = ("time", "export", "declare", "typeset", "readonly", "local", "unset")
LONGEST_LINE = 10_000
SWALLOWED = "Redirect has multiple targets — post-redirect args swallowed"
#: What these keywords open cannot be checked.
STATEMENTS = {
    "{": "A group in braces or double parentheses",
    "case": "A case statement",
    "function": "A function definition",
}


class UncheckedSyntax(Exception):
    """Its text is claude's reason."""


def unchecked(what: str) -> UncheckedSyntax:
    return UncheckedSyntax(f"{what} in this command can't be checked before it runs")


class CheckedCommand:
    """`words` have their quotes removed and what is known of their variables filled in."""

    def __init__(self, simple: SimpleCommand) -> None:
        self.simple, self.assignments, self.words = simple, simple.assignments, simple.words
        #: Its assignments and words as typed, without the redirects.
        self.text = " ".join(word.typed for _, role, word in simple.tokens if role in ("assignment", "word"))
        #: The folder that its relative paths start from, and whether a `cd` leaves that in doubt.
        self.folder, self.after_cd = "", False
        #: Whether that `cd` opens the line and names its folder in full, so that deny rules can be tried there too.
        self.after_known_cd = False
        self.typed_assignments = [word.typed for _, role, word in simple.tokens if role == "assignment"]
        self.typed_words = [word.typed for _, role, word in simple.tokens if role == "word"]
        unquoted = [text for _, _, word in simple.tokens for kind, text in word.parts if kind == "plain"]
        self.has_wildcard = any(re.search(r"[*?]|\[.*\]", text) for text in unquoted)


class CheckedLine:
    def __init__(self, text: str) -> None:
        self.text, self.parsed = text, shell.parse(text)
        ordered = sorted(self.parsed.commands, key=lambda simple: simple.start + len(simple.text))
        #: Those inside a substitution come before the command that holds it.
        self.commands = [CheckedCommand(simple) for simple in ordered if simple.words or simple.redirects]
        #: The `cat` of each `$(cat <<'END' ...)`, which is not among the commands.
        self.document_readers: list[CheckedCommand] = []
        self.operators = [operator for _, operator, _ in self.parsed.operators]
        self.keywords = [
            word.value
            for simple in self.parsed.statements
            for _, role, word in simple.tokens
            if role == "keyword" or (role == "header" and word.value in shell.HEADERS)
        ]
        #: Whether it uses a variable that it has set, and whether a `$(cat <<'END' ...)` of one line is an operand.
        self.uses_own_variable = self.has_short_document = False
        #: Why it cannot be checked; and what in it the emulator may read differently from claude.
        self.problem = self.doubt = ""
        self._variables: dict[str, str] = {}
        try:
            self._read()
        except UncheckedSyntax as why:
            self.problem = str(why)

    @property
    def is_simple(self) -> bool:
        """Whether it is one line of plain words, quotes and redirects, joined by the usual operators."""
        if not self.commands:
            return bool(re.fullmatch(r"\w+=\w*|#.*|", self.text))
        has_builtin = any(word in SYNTAX_WORDS for command in self.commands for word in command.words[:1])
        return not self.keywords and not has_builtin and bool(_SIMPLE_LINE.fullmatch(self.text))

    @property
    def sets_variable(self) -> bool:
        return bool(self._variables) or "for" in self.keywords

    def segments(self) -> list[str]:
        """The texts between its pipes, without their output redirects."""
        cuts = [(at, len(operator)) for at, operator, _ in self.parsed.operators if operator in ("|", "|&")]
        starts, ends = [0, *(at + length for at, length in cuts)], [*(at for at, _ in cuts), len(self.text)]
        text = self.text
        for at, role, word in (token for command in self.commands for token in command.simple.tokens):
            if re.fullmatch(r"[\d&]*>[>|]?", role):
                end = self.text.find(word.typed, at + len(role)) + len(word.typed)
                text = text[:at].ljust(end) + text[end:]
        pairs = ((text[start:end].strip(), self.text[start:end]) for start, end in zip(starts, ends, strict=True))
        return [re.sub(" +(?= |\n)", "", kept) if ">" in typed else kept for kept, typed in pairs]

    def _read(self) -> None:
        text = self.text
        if len(text) > LONGEST_LINE:
            self.doubt = "a very long command"
            raise UncheckedSyntax("Parser aborted (timeout, resource limit, or over-length)")
        if re.search(r"[\ud800-\udfff]", text):
            raise UncheckedSyntax("Contains lone surrogate")
        if re.search(r"[\0-\x08\x0b-\x1f\x7f]", text):
            raise UncheckedSyntax("Contains control characters")
        if re.search(r"[^\S \t\n]|[\u200b\ufeff]", text):
            raise UncheckedSyntax("This command has an unusual or invisible space, which can hide what it does")
        if re.search(r"\\[ \t]|[^\s\\]\\\n", text):
            raise unchecked("A backslash before a space or line break")
        if re.search(r"""\{[^}]*['"]""", re.sub(r"""'[^']*'?|"[^"]*"?|\\['"]""", "'", text)):
            raise unchecked("A quote after an opening brace")
        if re.search(r"\[\[ [^]]*[&|<>(]", text):
            self.doubt = "a test in double brackets"
        self._check_statements()
        commands = {command.simple: command for command in self.commands}
        for simple in sorted(self.parsed.statements, key=lambda simple: simple.start + len(simple.text)):
            if not any(_QUOTED_DOCUMENT.match(text, at) for at in self._openers(simple)):
                self._read_statement(simple, commands.get(simple))
            elif simple in commands:
                self.commands.remove(commands[simple])
                self.document_readers.append(commands[simple])

    def _openers(self, simple: SimpleCommand) -> list[int]:
        return [self.text.rfind("$(", 0, simple.start)] if simple.inside[-1:] == ("$(",) else []

    def _check_statements(self) -> None:
        text = self.text
        if "case" in self.keywords:
            raise unchecked(STATEMENTS["case"])
        opened = sum(word in ("if", "while", "until", "for", "select") for word in self.keywords)
        is_unbalanced = opened != sum(word in ("fi", "done") for word in self.keywords) or ")" in self.operators
        has_gap = re.search(r"(&&|\|)\s*$|^\s*[&|;]|[;|&] +[;|]", re.sub(r"""'[^']*'|"[^"]*"|\\.""", "_", text))
        if self.parsed.broken or is_unbalanced or (has_gap and "<<" not in text):
            self.doubt = "a command that does not parse"
            raise UncheckedSyntax("Parse error")
        for at, operator, inside in self.parsed.operators:
            if operator == "(" and text.startswith("((", at):
                is_loop = text[:at].rstrip().endswith("for")
                raise unchecked("A counting for loop" if is_loop else STATEMENTS["{"])
            if operator == "(" and text.startswith("()", at):
                raise unchecked(STATEMENTS["function"])
            if operator == "(" and text[at - 1 : at] == "=":
                self.doubt = "an array in a command"
            if operator == ";" and inside and not self.keywords and (inside[-1] == "(" or '"' in text[:at]):
                raise UncheckedSyntax("This command can't be checked before it runs")
        for keyword in self.keywords:
            if keyword in STATEMENTS:
                raise unchecked(STATEMENTS[keyword])
        for simple in self.parsed.statements:
            roles = [role for _, role, _ in simple.tokens if role != "keyword"]
            if roles and not {"word", "assignment", "header"} & set(roles) and simple.start:
                if text[: simple.start].rstrip().endswith(")"):
                    raise unchecked("A group in parentheses")
                if simple.tokens[0][2].value in ("done", "fi"):
                    is_for = "for" in self.keywords
                    loop = "A for loop" if is_for else "A while or until loop"
                    raise unchecked("An if statement" if simple.tokens[0][2].value == "fi" else loop)

    def _read_statement(self, simple: SimpleCommand, command: CheckedCommand | None) -> None:
        words: list[str] = []
        redirected = False
        for at, role, word in simple.tokens:
            if role == "assignment":
                self._assign(word, simple)
            elif role == "word":
                if redirected and words:
                    raise UncheckedSyntax(SWALLOWED)
                words.append(self._value(word))
            elif role == "header":
                if "$(" not in word.typed:
                    self._value(word)
            elif role != "keyword":
                redirected = bool(words)
                self._check_redirect(role, word, at)
        if redirected and self.text.startswith(" #", simple.start + len(simple.text)):
            raise UncheckedSyntax(SWALLOWED)
        if words[:1] in (["["], ["[["]) and simple.redirects and not simple.assignments:
            raise unchecked("A test in brackets")
        if command:
            command.words = words
            if re.search(r"\$HOME\b|\$\(cat <<", command.text) and UNKNOWN not in "".join(words):
                command.text = " ".join([*command.assignments, *map(shlex.quote, words)])

    def _assign(self, word: ShellWord, simple: SimpleCommand) -> None:
        name = word.typed.partition("=")[0]
        if name == "IFS":
            raise UncheckedSyntax("IFS assignment changes word-splitting — cannot model statically")
        value = self._value(word, assigned=True).partition("=")[2]
        if simple.words:
            return
        if len(simple.assignments) > 1:
            raise unchecked("Variable assignments")
        if LOOKUP_VARIABLES.fullmatch(name):
            raise UncheckedSyntax(f"{name} assignment alters command lookup/execution for subsequent commands")
        self._variables[name] = value

    def _check_redirect(self, operator: str, target: ShellWord, at: int) -> None:
        if not target.typed:
            raise UncheckedSyntax("Unrecognized redirect shape")
        if operator in ("<<", "<<-"):
            rest = self.text[at:].partition("\n")[0].partition(target.typed)[2].strip()
            if re.match(r"\d?[<>]|\|(?!\|)", rest):
                raise unchecked("A pipeline" if rest[0] == "|" else "A file redirect")
            if target.typed == target.value:
                raise UncheckedSyntax("A here-document with an unquoted end marker can run commands of its own")
            if rest:
                raise UncheckedSyntax("Text after the heredoc start on the same line cannot be statically analyzed")
        elif target.value == "-":
            raise UncheckedSyntax("This command can't be checked before it runs")
        elif len(target.parts) > 1 and any(kind == "expansion" for kind, _ in target.parts):
            raise UncheckedSyntax("Redirect target concatenation contains $/` — unanalyzable gap or substitution")
        elif self._value(target) != target.value:
            self.doubt = "a variable in a redirect"

    def _value(self, word: ShellWord, *, assigned: bool = False) -> str:
        plain = "".join(text if kind == "plain" else "_" for kind, text in word.parts)
        if braces := re.search(r"\{[^{}]*(,|\.\.)[^{}]*\}", plain):
            raise unchecked("A brace pattern") if braces[1] == ".." else UncheckedSyntax("Brace expansion")
        if re.search(r"\{.*\}", plain) and re.search(r",|\.\.", plain):
            raise UncheckedSyntax("Brace expansion (unquoted `{` in concatenation with `,`/`..`)")
        values = [self._part(kind, text, assigned) for kind, text in word.parts]
        quoted = "".join(
            value for (kind, _), value in zip(word.parts, values, strict=True) if kind in ("double", "quoted expansion")
        )
        if UNKNOWN in quoted and len(quoted.replace(UNKNOWN, "")) < 2:
            raise unchecked("Quoted text")
        if word.typed.startswith("-") and (UNKNOWN in quoted or LONG_DOCUMENT in quoted):
            raise UncheckedSyntax("Argument starting with `-` contains runtime-determined content")
        return "".join(values)

    def _part(self, kind: str, text: str, assigned: bool) -> str:
        if not kind.endswith("expansion"):
            return text
        is_quoted, name = kind != "expansion", text[1:]
        if text.startswith("$(("):
            if not re.fullmatch(r"[\d\s()+*/%<>=!&|^~?:-]*", name):
                named = re.search(r"[$\w]*[A-Za-z_$]\w*", name)
                raise UncheckedSyntax(f"Arithmetic expansion references variable or non-literal: {named and named[0]}")
            return UNKNOWN
        if is_quoted and (document := _QUOTED_DOCUMENT.fullmatch(text)):
            follows_option = re.search(rf'\s-[\w-]+\s+"{re.escape(text)}', self.text)
            self.has_short_document |= "\n" not in document[3] and not follows_option
            return LONG_DOCUMENT if "\n" in document[3] else document[3]
        if text.startswith(("$(", "`")):
            if re.match(r"`.*\[", text) or re.search(r"\b(export|declare|local|readonly) \w+=[$`]", self.text):
                self.doubt = "this command substitution"
            if is_quoted or assigned:
                return UNKNOWN
            raise unchecked("A nested command")
        if text.startswith(("<(", ">(")):
            raise unchecked("A command used as a file")
        if text.startswith("${"):
            raise unchecked("A variable in braces")
        if not name:
            raise (
                unchecked("Text with escape codes")
                if "$'" in self.text
                else UncheckedSyntax("This command can't be checked before it runs")
            )
        value = self._variables.get(name, os.environ.get("HOME") if name == "HOME" else None)
        if value is None and is_quoted and (name in SHELL_VARIABLES.split() or name.isdigit()):
            return UNKNOWN
        if value is None or (not is_quoted and not re.fullmatch(rf"[^\s*?\[{UNKNOWN}]+", value)):
            raise unchecked("A variable")
        if UNKNOWN in value:
            self.doubt = "a value that is only known when the command runs"
        self.uses_own_variable |= name in self._variables and UNKNOWN not in value
        return value

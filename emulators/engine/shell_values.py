"""Quotes a template's values for a `shell` command, and refuses a value that the shell could run.

Quoting keeps a value one word, but shells evaluate some words: `[[ WORD -gt 3 ]]` runs the `$(...)` in `x[$(...)]`.
So a value that is more than a plain word goes only into a command line that is known to be safe from start to end.
"""

import re
from shlex import quote

from emulators.errors import ScriptError
from emulators.script.plan import filled

PLAIN_WORD = re.compile(r"|-?\d+(\.\d+)?|[\w./][\w./:,@%+-]*")

#: While a line is checked, these stand for text that is not known: within one word, and as any number of words.
UNKNOWN, UNKNOWN_WORDS = "\0", "\1"
#: The shell syntax that is understood. zsh evaluates what is in `$x[...]` and in `$x:F:...:`.
EXPANSION = (
    r"""(?:\$(?:\w++|[?$]|\{\w+\})(?!\[|:[A-Za-z])|\$\((?!\()(?:'[^'\0]*+'|"[^"$`\\\0]*+"|[^()'"`\\#])*+\)(?!\[))"""
)
PART = re.compile(
    rf"""'[^'\0]*+'|"(?:[^"\\$`\0]|\\[^\0]|{EXPANSION})*+"|\\[^\n\0]|{EXPANSION}|[*?]|[\0\w@%+=:,./~!#-]"""
)
TOKEN = re.compile(
    rf"""(?P<ignored>[ \t]++(?:\\\n)? | \#[^\n\0]*+ | \d?>&\d(?![^\s;&|)]) | &>[ ]?[\w./-]++(?![ ]*+[^;&|\n)]))
       | (?P<end>[;|\n)] | &(?!>))
       | (?P<subshell>\((?!\())
       | (?P<redirect>\d?(?:<<<|>>|[<>])(?![<>&|(]))
       | (?P<word>(?:\[\[?|\]\]?|[{{}}])(?![^\s;]) | (?!\d+[<>])(?-x:{PART.pattern})++)""",
    re.VERBOSE,
)
KEYWORDS = re.compile(r"(?:(?:if|then|elif|else|fi|while|until|do|done|!|\{|\})(?: |\Z))*")

#: Programs that take every argument as data, and have no option that runs another program.
DATA_PROGRAMS = (
    "echo|cat|tac|head|tail|wc|grep|egrep|fgrep|cut|tr|uniq|nl|rev|tee|diff|cmp|comm|jq|od|base64|md5sum|sha256sum|"
    "ls|stat|touch|mkdir|rmdir|cp|mv|rm|basename|dirname|realpath|cd|pwd|sleep|seq|true|false|:"
)
#: The start of a command whose further arguments go to the script's author's own code, or to a tool that takes them as
#: data: a program or a script given by its path, code that is written out, a test runner, or GitHub's CLI.
OWN_PROGRAM = (
    r"[\w.-]+/[\w./-]+|/[\w./-]+\.\w+|(ba|da|z)?sh( -[eux]+)* [\w./][\w./-]*|(node|ruby|perl) [\w./-]+\.\w+"
    r"|pytest|gh (issue|pr)"
    r"|python[\d.]*( -[BIu])* ([\w./-]+\.py|-m (pytest|unittest)|-c [^ \0\1]+)"
)
#: Builtins of bash, dash and zsh that can evaluate a variable or a file that holds a value, or change how others do.
BUILTINS = (
    r"alias|autoload|bind|builtin|case|command|compgen|coproc|declare|emulate|enable|eval|exec|exit|export|fc|float|for|"
    r"function|getopts|hash|integer|let|local|mapfile|nocorrect|noglob|print|printf|read|readarray|readonly|repeat|"
    r"return|select|set|setopt|shift|shopt|source|test|time|trap|typeset|ulimit|unset|wait|break|continue|z\w+"
)
WORD, LITERAL = r"[^ \1]*", r"[^ \0\1]*"
CONDITION = rf"(! )?(-[defhLnrswxz] {WORD}|{WORD} (=|==|!=) {WORD})"
#: An option that takes no argument, or a word that is no option.
GIT_WORD = rf"(-[Aaqs]+|-\d+|--(all|allow-empty|amend|cached|no-verify|oneline|quiet|short|stat)|(?!-){LITERAL})"
#: The commands that are known to be safe in bash, dash and zsh, as their words without quotes, joined by spaces.
SAFE_COMMAND = re.compile(
    "|".join(
        (
            rf"({DATA_PROGRAMS}|{OWN_PROGRAM})( .*)?",
            r"printf( --)? (?!-)([^ \0\1%\\]|\\[nrt]|%%|%-?\d*s)*( .*)?",
            rf"test {CONDITION}|\[ {CONDITION} \]|\[\[ {CONDITION} \]\]",
            rf"git (commit|tag)( -[aqs]*m {WORD}| --message={WORD}| {GIT_WORD})*",
            rf"git (add|diff|log|status)( {GIT_WORD})*( -- .*)?",
            rf"(date|exit|sort|git init)( (?!--co){LITERAL})*|set( -[eux]+| -[eux]*o pipefail)+",
            r"(?![a-z_]*path=)[a-z][a-z_0-9]*=[^ ]*",  # zsh ties `path` to PATH
        )
    ).replace(r"\1", r"\x01"),
    re.DOTALL,
)
#: Another program with only literal arguments. It is safe unless a pipe or a redirect may give it a value to run.
LITERAL_COMMAND = re.compile(rf"(?!({BUILTINS})( |$))[a-z][\w.+-]*( [^\0\x01]*)?")


def quoted(parts: list[str], values: dict[str, str], runs: bool) -> dict[str, str]:
    """The values, each quoted as one word. Raises ScriptError if the command `runs` and one is not safe in it."""
    words = {field: quote(value) for field, value in values.items()}
    for field, value in values.items() if runs else ():
        if "\0" in value:
            raise ScriptError(f"shell: the value of {{{field}}} holds a NUL character, which no command can take")
    unknown = {field: UNKNOWN for field, value in values.items() if not PLAIN_WORD.fullmatch(value)}
    if runs and unknown and not is_safe(filled(parts, words | unknown)):
        raise ScriptError(
            f"shell: the value of {{{next(iter(unknown))}}} is more than a plain word, and this command is not known "
            "to be safe for it; give it to a command such as `echo` in a step of its own, or `write` it to a file"
        )
    return words


def is_safe(line: str, piped: bool = False) -> bool:
    """Whether the line has only syntax that is understood here, and only commands that are known to be safe."""
    tokens: list[str] = []
    at = 0
    while at < len(line):
        token = TOKEN.match(line, at)
        if token is None or (token["subshell"] and tokens):
            return False
        at = token.end()
        if token["end"]:
            if not _is_safe_command(tokens, piped):
                return False
            tokens, piped = [], piped or (token[0] == "|" and "||" not in line[max(at - 2, 0) : at + 1])
        elif token["redirect"]:
            tokens.append("<")
        elif token["word"]:
            if not all(is_safe(inner[2:-1], piped) for inner in _expansions(token[0]) if inner.startswith("$(")):
                return False
            tokens.append(PART.sub(_unquoted, token[0]))
    return _is_safe_command(tokens, piped)


def _is_safe_command(tokens: list[str], piped: bool) -> bool:
    words = re.sub(r"< [^ ]*", "<", " ".join(tokens)).replace(" <", "").removeprefix("< ")
    keywords = KEYWORDS.match(words)
    assert keywords is not None
    if not piped and "<" not in tokens and LITERAL_COMMAND.fullmatch(words, keywords.end()):
        return True
    return keywords.end() == len(words) or SAFE_COMMAND.fullmatch(words, keywords.end()) is not None


def _expansions(text: str) -> list[str]:
    """The variables and command substitutions in a word."""
    parts = (part for part in PART.findall(text) if part[0] in '"$')
    return [found for part in parts for found in re.findall(rf"(?s)\\.|{EXPANSION}", part) if found[0] == "$"]


def _unquoted(found: re.Match[str]) -> str:
    part = found[0]
    if part[0] in "$*?":
        return UNKNOWN_WORDS
    if part[0] == '"' and (_expansions(part) or re.search(r"\\[^nrt]", part)):
        return UNKNOWN
    text = part[1:-1] if part[0] in "'\"" else part[-1]
    return re.sub("[ <]", "_", text)  # these separate words and mark redirects

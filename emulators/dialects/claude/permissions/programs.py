"""The programs that start another one, and those whose effect claude cannot tell from their words."""

import os
import re

from emulators.dialects.claude.permissions.shell_syntax import UNKNOWN, CheckedCommand

#: Variables that may stand before a command that a rule allows.
HARMLESS_VARIABLES = re.compile(
    r"(?:(?:GO(?:EXPERIMENT|OS|ARCH|111MODULE)|CGO_ENABLED|RUST_(?:BACKTRACE|LOG)|NODE_ENV|ANTHROPIC_API_KEY|CI|TZ|"
    r"PYTHON(?:UNBUFFERED|DONTWRITEBYTECODE)|PYTEST_(?:DISABLE_PLUGIN_AUTOLOAD|DEBUG)|LANGUAGE|LC_TIME|CHARSET|LINES|"
    r"(?:COLOR)?TERM|(?:NO|FORCE|GREP)_COLOR|(?:LS_?|GREP_|GCC_)COLORS|TIME_STYLE|BLOCK_?SIZE|COLUMNS|"
    r"CLICOLOR(?:_FORCE)?|DEBIAN_FRONTEND|GIT_TERMINAL_PROMPT)=[\w./:-]+|"
    r"(?:LANG|LC_ALL|LC_CTYPE)=(?:C|POSIX|(?:C|[a-z]{2}_[A-Z]{2})\.(?i:utf-?8)))"
)
#: For each program that starts the command after it: its options that take a value, and how many other words it takes.
WRAPPERS = {
    **dict.fromkeys(("time", "nohup", "command", "builtin", "noglob", "setsid"), ("", 0)),
    "timeout": ("-k -s --kill-after --signal", 1),
    "nice": ("-n --adjustment", 0),
    "stdbuf": ("-i -o -e", 0),
    "env": ("-u -C --unset --chdir", 0),
    "sudo": ("-u -g -h -p -C -D -U --user --group", 0),
    "doas": ("-u -C", 0),
    "xargs": ("-I -n -P -L -s -E -d -a", 0),
    "exec": ("-a", 0),
    "watch": ("-n", 0),
    "ionice": ("-c -n", 0),
    "flock": ("-w -E", 1),
    "taskset": ("", 1),
    "chrt": ("", 1),
    "strace": ("-e -o -p -s", 0),
    "ltrace": ("-e -o", 0),
}
#: An allow rule sees through these. Paths are also checked behind `env`, and a deny rule sees through them all.
TRANSPARENT = ("time", "nohup", "command", "builtin", "noglob", "timeout", "nice", "stdbuf")
#: Programs that change the paths that they are given.
CHANGERS = ("cp", "mkdir", "mv", "rm", "rmdir", "sed", "tee", "touch")
#: A word that may expand to nothing.
MAY_VANISH = r"(?s)\$\w+|\$\(.*\)|`.*`"
MOST_WRAPPERS = 20
STARTERS = ("watch", "setsid", "flock", "ionice", "taskset", "chrt", "strace", "ltrace", "script", "unshare", "nsenter")
EVALUATORS = "eval source . exec trap alias let enable hash mapfile readarray bind complete compgen fc coproc"
FIND_ACTIONS = "-exec -execdir -ok -okdir -delete -fprint -fprint0 -fprintf -fls -files0-from"
#: The options of `find` whose value may be any text.
FIND_VALUES = re.compile(r"-i?(name|path|regex|wholename|lname)|-printf")
#: Shell builtins with many rules of their own, which the emulator knows only in their plain forms.
BUILTINS = {
    **dict.fromkeys(("export", "unset", "declare", "typeset", "readonly", "read"), r"( -r)?( \w+(=[^\ue000]*)?)*"),
    "local": r"(?!)",
    "set": r"( [-+][euxo]+| pipefail)*",
    "shopt": r"(?!)",
}


def unwrapped(words: list[str], wrappers: tuple[str, ...] = TRANSPARENT) -> list[str]:
    """The words of the command that these wrappers start."""
    while words and os.path.basename(words[0]) in wrappers and (inner := started_by(words)):
        words = inner
    return words


def started_by(words: list[str]) -> list[str]:
    """The words of the command that the first word starts; none if it is no wrapper."""
    name, rest = os.path.basename(words[0]), words[1:]
    if name not in WRAPPERS or (name == "command" and rest[:1] in (["-v"], ["-V"])):
        return []
    with_value, operands = WRAPPERS[name]
    while rest and (rest[0].startswith("-") or (name in ("env", "sudo") and "=" in rest[0])):
        if name == "env" and rest[0] == "-S":
            return " ".join(rest[1:]).split()
        rest = rest[2 if rest[0] in with_value.split() else 1 :]
    return rest[operands:]


def spellings(command: CheckedCommand, *, allows: bool) -> list[str]:
    """The texts that a rule is tried on. A deny or ask rule gets those behind every variable, wrapper and path."""
    typed = command.typed_words
    if allows:
        if not all(HARMLESS_VARIABLES.fullmatch(assignment) for assignment in command.typed_assignments):
            return [command.text]
        found = [typed, unwrapped(typed) if "/" not in "".join(typed[:1]) else typed]
        found += [command.words[:1] + typed[1:]] if UNKNOWN not in "".join(command.words[:1]) else []
        return [command.text, *map(" ".join, found)]
    found = []
    for words in (typed, command.words):
        for _ in range(MOST_WRAPPERS):
            if not words or (words is typed and words[0] == "env"):
                break
            found += [words, [os.path.basename(words[0]), *words[1:]]]
            words = started_by(words)
    found += [typed, [word for word in typed if not (word in command.words and re.fullmatch(MAY_VANISH, word))]]
    return [command.text, *map(" ".join, found)]


def through_xargs(command: CheckedCommand) -> str:
    """The command behind a bare `xargs`, which an allow rule with a wildcard covers unless it changes files."""
    name, _, inner = command.text.partition(" ")
    return inner if name == "xargs" and not inner.startswith("-") and inner.partition(" ")[0] not in CHANGERS else ""


def problem(command: CheckedCommand) -> str | None:
    """Why claude cannot tell what the command does."""
    if " ".join(command.words).startswith("time -"):
        return "Command appears to be an incomplete fragment"
    if command.words[:2] in (["time", "["], ["nohup", "["]):
        return f"'{command.words[0]} [' can't be checked before it runs"
    if command.words[:1] == ["env"] and re.match(r"-[SC-]", option := "".join(command.words[1:2])):
        return f"'env {option}' can't be checked before it runs"
    name, *given = unwrapped(command.words, (*TRANSPARENT, "env")) or [""]
    if name in EVALUATORS.split():
        return f"'{name}' can run other commands, which can't be checked before it runs"
    if name in STARTERS and given:
        return f"What '{name}' starts can't be checked before it runs"
    if name == "find":
        return _find_problem(command, given)
    if name == "test" and "=" in given:
        return "Parse error"
    if name == "jq" and {"-f", "-L", "--from-file", "--rawfile", "--slurpfile", "--library-path"} & set(given):
        return "jq command contains dangerous flags that could execute code or read arbitrary files"
    if name in ("awk", "gawk", "mawk") and any(re.search(r"\bsystem\s*\(", word) for word in given):
        return "awk program contains system() which executes arbitrary commands"
    if any(re.search(r"\n\s*#", word) for word in given):
        return "A line starting with # inside quotes can hide which files this command uses"
    if any(re.search(r"/proc/.*/environ", word) for word in given):
        return "Accesses /proc/*/environ which may expose secrets"
    return None


def _find_problem(command: CheckedCommand, given: list[str]) -> str | None:
    if command.has_wildcard:
        return "A wildcard outside quotes could make find run commands or delete files"
    for before, word in zip(["", *given], given, strict=False):
        if word in FIND_ACTIONS.split() and not FIND_VALUES.fullmatch(before):
            why = "can run commands or change or delete files, so a general rule for find doesn't cover it"
            return f"find with '{word}' {why}"
    return None


def doubt(command: CheckedCommand) -> str:
    """What claude has rules for that the emulator lacks."""
    name, *given = unwrapped(command.words, (*TRANSPARENT, "env")) or [""]
    rest = "".join(f" {word}" for word in given)
    if name in BUILTINS and (command.simple.redirects or not re.fullmatch(BUILTINS[name], rest)):
        return f"the shell's {name} with these words"
    if name.endswith("awk") and any(re.search(r"[|@]|getline|^-[^Fv]", word) for word in given):
        return "this awk program"
    if name not in ("echo", "git") and any(UNKNOWN in word for word in given):
        return "a value that is only known when the command runs"
    return ""

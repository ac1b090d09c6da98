"""The commands that claude takes to only read, and so runs without asking."""

import re

from emulators.dialects.claude.permissions import programs
from emulators.dialects.claude.permissions.reading_options import OPTIONS
from emulators.dialects.claude.permissions.shell_syntax import UNKNOWN, CheckedCommand

#: These only read, whatever their words are.
ALWAYS = """
    basename cal cat cmp column comm cut df diff dirname du echo expand expr false find fmt fold free groups head
    hexdump id locale ls nl nproc numfmt od paste pr readlink realpath rev seq sleep stat strings tac tail tr true
    tsort type uname unexpand uptime wc
"""
#: These only read if the whole command has one of these forms.
FORMS = re.compile(
    r"pwd|whoami|arch|ip addr|ifconfig( [a-z][\w.-]*)?|history( \d+)?|node (-v|--version)|python3? --version|"
    r"claude (-h|--help)|docker (ps|images)( .*)?|cd( [^-].*| -)?|which( -a)?( [^-]\S*)*|git remote( -v| --verbose)?|"
    r"uniq( -[a-zA-Z]+| --[a-z-]+(=\S+)?| -[fsw] \d+)*|\[\[? .*|test(?!.* -[ao] )( (?!--)\S+)*|"
    r"printf(?! -)(?!.*%[-\d.]*[diouxXn]).*|jq(?!.*(\benv\b|\$ENV)) .+",
    re.DOTALL,
)
#: Besides those that always read, these may have a wildcard outside quotes.
WITH_WILDCARDS = ("grep", "egrep", "fgrep", "md5sum", "sha1sum", "sha256sum", "cd", "[", "[[")
#: What the words that are not options must be like, for the programs that would change something with others.
OPERANDS = {"date": r"\+.*", "hostname": "", "ss": "", "ps": r"[^e]*", "git reflog": r"(?!expire|delete|exists).*"}
OPERANDS |= {"git ls-remote": "", "help": r"[\w.-]+"}
NUMBER_OPTIONS = "-A -B -C -m -n --max-count --context --after-context --before-context --max-depth --skip"
#: claude takes a word of `sed` for a command that may write or run something if it has this, even if it is a path.
SUSPECT_FOR_SED = re.compile(
    r"[;{}\n]|\\[/|#%@]|[/\d$]!|/[^/]*\s[wWeE]|^(/[^/]*/)?[wWe]|^(?=.*[wWeE]).*y.|^(?>.*?s([^\\]).*?\2.*?\2).*[wWeE]|"
    r"^s(?!(.).*\3.*\3).*[wWeE]$"
)
XARGS_TARGETS = ("echo", "printf", "wc", "grep", "head", "tail")
#: `time` and `nice` do not count here.
WRAPPERS = ("timeout", "command", "builtin", "noglob")


def only_reads(command: CheckedCommand) -> bool:
    words = programs.unwrapped(command.words, WRAPPERS)
    if not words or not all(programs.HARMLESS_VARIABLES.fullmatch(assignment) for assignment in command.assignments):
        return False
    name = words[0]
    if (name in ("[", "[[") and words != command.words) or (name in ("[", "[[", "jq", "uniq") and command.assignments):
        return False
    if UNKNOWN in "".join(words) and re.search(r"\$[\w?$!#]", re.sub(r"\$\([^()]*\)", "", command.text)):
        return False
    if name in ALWAYS.split():
        return True
    if command.has_wildcard and name not in WITH_WILDCARDS:
        return False
    if name == "sed":
        return sed_is_safe(words[1:], may_change=False) and "$" not in "".join(words)
    if FORMS.fullmatch(" ".join(words)):
        return True
    if any(re.search(rf"[${UNKNOWN}]|\{{.*(,|\.\.)", word) for word in words):
        return False
    for length in (3, 2, 1):
        if (program := " ".join(words[:length])) in OPTIONS:
            return _has_safe_words(program, words[length:])
    return False


def _has_safe_words(program: str, given: list[str]) -> bool:
    options, operands, rest = OPTIONS[program].split(), [], list(given)
    while rest:
        word = rest.pop(0)
        option, equals, value = word.partition("=")
        if word == "--":
            operands += rest
            break
        if not re.match(r"-[\w-]", word):
            if program == "xargs":
                return word in XARGS_TARGETS
            operands.append(word)
        elif f"{option}=" in options:
            if not equals and (not rest or re.match(r"-[\w-]", value := rest.pop(0))):
                return False
            if option in NUMBER_OPTIONS.split() and program != "date" and not value.isdigit():
                return False
        elif not (word in options or _is_safe_group(program, word, options)):
            return False
    if program in ("git branch", "git tag"):
        return not operands or bool({"-l", "--list", "--merged", "--no-merged"} & set(given))
    return all(re.fullmatch(OPERANDS.get(program, "(?s).*"), operand) for operand in operands)


def _is_safe_group(program: str, word: str, options: list[str]) -> bool:
    """Whether the word is a count, a search option with its number, or several safe options in one."""
    if re.fullmatch(r"-\d+", word) and program.startswith("git "):
        return True
    if re.fullmatch(r"-[a-zA-Z]\d+", word) and program in ("grep", "egrep", "fgrep", "rg"):
        return f"{word[:2]}=" in options
    return word[1] != "-" and all(f"-{letter}" in options for letter in word[1:])


def sed_is_safe(given: list[str], *, may_change: bool) -> bool:
    """Whether `sed` only prints lines by their numbers, or makes one plain replacement."""
    options = {word for word in given if word.startswith("-")}
    script, *paths = [word for word in given if not word.startswith("-")] or [""]
    letters = {letter for option in options for letter in ("n" if option in ("--quiet", "--silent") else option[1:])}
    if "n" in letters and letters <= set("nErz") and re.fullmatch(r"(?:\s*(?:\d+(?:,\d+)?)?p\s*(?:;|$))+", script):
        return not re.search(r"[*?\[]", "".join(paths))
    if not options <= ({"-E", "-r", "-i", "--in-place"} if may_change else {"-E", "-r"}) or (paths and not may_change):
        return False
    is_plain = re.fullmatch(r"s/(?:[^/\\]|\\.)*/(?:[^/\\]|\\.)*/[gpimIM]*[1-9]?[gpimIM]*", script)
    is_suspect = any(SUSPECT_FOR_SED.search(word) or not word.isascii() for word in (script, *paths))
    return bool(is_plain) and not is_suspect

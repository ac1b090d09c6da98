"""Whether a call needs approval: the rules of `--allow-tool` and `--deny-tool`, and the folders that may be used."""

import os
from functools import lru_cache
from itertools import takewhile

from emulators.dialects.copilot.app import CopilotOptions
from emulators.hints import Json
from emulators.toolkit import search, shell
from emulators.toolkit.config import is_inside

READ_ONLY = """basename cal cat cd cut date df diff dirname du echo expr false file find free grep groups head
    hostname id ls nl printenv ps pwd readlink realpath rg sed sort stat tail tr true type uname uniq uptime wc whereis
    which whoami"""
READ_ONLY_GIT = "blame branch describe diff grep log ls-files ls-remote remote rev-parse shortlog show status tag"
#: How the options begin with which such a program may write, or run another.
WRITING_OPTIONS = {
    "date": ("-s", "--set"),
    "find": ("-delete", "-exec", "-ok", "-fprint", "-fls"),
    "rg": ("--pre",),
    "sort": ("-o", "--output", "--compress-program"),
}
#: A rule names these programs with their subcommand.
WITH_SUBCOMMAND = "cargo dotnet gh git glab go gradle mvn npm npx pip pnpm poetry yarn"
ALWAYS_USABLE = ("/dev/null", "/dev/stdout", "/dev/stderr")


class CopilotCommand:
    """A command line, as rules see it."""

    def __init__(self, text: str) -> None:
        self.text = text
        line = self.line = shell.parse(text)
        self.parts = [part for part in line.commands if part.words]
        self.writes = any(part.writes or (">&", "2") in part.redirects for part in line.commands)
        #: The words that may be paths.
        self.paths = list(dict.fromkeys(path for part in line.commands for path in _paths(part)))
        #: Whether a path may lead upwards from a folder that the command has changed to.
        self.moves = any(part.words[0] == "cd" for part in self.parts[:-1]) and any(".." in path for path in self.paths)
        #: Whether the real CLI may judge it differently.
        programs = (part.words[0] for part in self.parts if not _only_reads(part.words))
        self.unsure = line.broken or any(name in ("gh", "glab", "sed") or "$" in name for name in programs)

    def is_allowed(self, rules: list[str]) -> bool:
        """Each part that does more than read needs a rule, and so does a redirect that writes."""
        if self.writes and "write" not in rules:
            return False
        unsafe = [part for part in self.parts if _substitutes(part) or not _only_reads(part.words)]
        covered = (any(_covers(rule, [_allowed_as(_typed(part))]) for rule in rules) for part in unsafe)
        return all(covered) if self.parts else "shell" in rules


@lru_cache(maxsize=16)
def parsed(text: str) -> CopilotCommand:
    return CopilotCommand(text)


def identifier(words: list[str]) -> str:
    if words[0] not in WITH_SUBCOMMAND.split():
        return words[0]
    rest = (word for at, word in enumerate(words) if at and word[:1] != "-" and words[at - 1] not in ("-C", "-c"))
    return f"{words[0]} {next(rest, '')}".strip()


def rules_for(rules: list[str], request: Json, cwd: str) -> list[str]:
    """Those of the rules that name this request. For a command, it is enough that they name a part of it."""
    kind = request["kind"]
    if kind == "shell":
        parts = parsed(request["fullCommandText"]).parts
        names = [name for part in parts for name in (identifier(_typed(part)), part.text)]
        return [rule for rule in rules if _covers(rule, [*names, request["fullCommandText"]])]
    if kind == "mcp":
        server = request["serverName"]
        return [rule for rule in rules if rule in (server, f"{server}({request['toolTitle']})")]
    path = request.get("fileName") or request.get("path", "")
    spellings = {path, os.path.realpath(os.path.join(cwd, path.replace("\0", "")))}

    def names_path(rule: str) -> bool:
        """A relative glob is for the end of a path."""
        glob = "./" + os.path.join("**", os.path.normpath(rule[len(kind) + 1 : -1])).lstrip("/")
        return rule.startswith(f"{kind}(") and any(search.fits(one.lstrip("/"), glob) for one in spellings)

    return [rule for rule in rules if rule == kind or names_path(rule)]


def is_allowed(options: CopilotOptions, request: Json, cwd: str, parses_commands: bool) -> bool:
    if options.all_tools:
        return True
    if request["kind"] != "shell":
        return bool(rules_for(options.allow, request, cwd))
    if parses_commands:
        return parsed(request["fullCommandText"]).is_allowed(options.allow)
    return any(_covers(rule, [request["fullCommandText"]]) for rule in options.allow)


def outside(options: CopilotOptions, paths: list[str], cwd: str) -> list[str]:
    """Those of the paths that are in no folder that it may use."""
    folders = [os.path.join(cwd, one) for one in (cwd, *options.folders)]
    wanted = (os.path.join(cwd, path) for path in paths if path not in ALWAYS_USABLE and "\0" not in path)
    return [] if options.all_paths else [path for path in wanted if not is_inside(path, folders)]


def _covers(rule: str, names: list[str]) -> bool:
    if not rule.startswith("shell("):
        return rule == "shell"
    wanted = rule[6:-1]
    return any(f"{name} ".startswith(f"{wanted[:-2]} ") if wanted.endswith(":*") else name == wanted for name in names)


def _typed(part: shell.SimpleCommand) -> list[str]:
    """To a rule, a quoted name is another name."""
    return [word.typed for _, role, word in part.tokens if role == "word"]


def _allowed_as(words: list[str]) -> str:
    """An option that redirects git hides its subcommand from a rule that allows."""
    return " ".join(words[:2]) if words[:2] in (["git", "-C"], ["git", "-c"]) else identifier(words)


def _substitutes(part: shell.SimpleCommand) -> bool:
    expansions = (text for _, _, word in part.tokens for kind, text in word.parts if kind.endswith("expansion"))
    return any(text.startswith(("$(", "`", "<(", ">(")) and not text.startswith("$((") for text in expansions)


def _only_reads(words: list[str]) -> bool:
    program, *rest = words
    if program == "git":
        return "-C" not in rest and "-c" not in rest and identifier(words)[4:] in READ_ONLY_GIT.split()
    if program == "sed":
        return rest[:1] == ["-n"] and len(rest) > 1 and rest[1].strip("0123456789,$") == "p" and "-i" not in rest
    return program in READ_ONLY.split() and not any(word.startswith(WRITING_OPTIONS.get(program, ())) for word in rest)


def _paths(part: shell.SimpleCommand) -> list[str]:
    program, *rest = part.words or [""]
    words = [] if program in ("echo", "printf") else [word for word in rest if not word.startswith("-")]
    if program == "find":
        words = list(takewhile(lambda word: not word.startswith("-"), rest))
    words = words[1:] if program in ("grep", "rg", "sed", "awk") else words
    targets = [target for operator, target in part.redirects if operator not in (">&", "<&", "<<", "<<-", "<<<")]
    words = [*targets, *([program] if "/" in program or part.assignments else []), *words]
    words = [word for word in words if "$$" not in word and not word.startswith("$(")]
    return [word for word in words if set(word) & set("./~$") or (len(word) > 2 and word.islower())]

"""What qwen makes of a command line: whether it only reads, and which files it uses."""

import re

from emulators.dialects.qwen.calls import SHELL
from emulators.engine.events import Call
from emulators.hints import Iterator, Literal
from emulators.toolkit import shell
from emulators.toolkit.shell import SimpleCommand

#: "unsure" is where the emulator cannot tell what qwen would say.
Safety = Literal["reads", "unknown", "unsure", "writes"]
ORDER: tuple[Safety, ...] = ("reads", "unsure", "unknown", "writes")
READS = r"basename|cat|cd|column|cut|df|dirname|du|echo|grep|head|ls|printenv|ps|pwd|stat|tail|wc|which|where|whoami"
#: These only read unless some argument says otherwise.
MOSTLY_READS = r"awk|find|printf|rg|ripgrep|sed|sort|tree|uniq"
WRITES = r"chgrp|chmod|chown|cp|install|ln|mkdir|mkfifo|mknod|mv|rename|rm|rmdir|shred|tee|touch|truncate|unlink|kill"
GIT_READS = r"blame|cat-file|diff|grep|log|ls-files|rev-parse|show|status|describe|--version|"
GIT_WRITES = r"""add|am|checkout|cherry-pick|clean|clone|commit|fetch|gc|init|merge|mv|pull|push|rebase|reset|restore
    |revert|rm|stash|switch"""
#: By the tool that qwen takes it for: the programs that use each of their plain arguments as a file.
FILE_PROGRAMS = {
    "read_file": r"cat|tac|nl|head|tail|less|more|wc|stat|diff|cmp|md5sum|sha\d+sum|base64|realpath|readlink",
    "write_file": r"touch|mkdir|mkfifo|tee",
    "edit": r"rm|rmdir|unlink",
    "list_directory": r"ls",
}
FILE_TOOLS = "read_file write_file edit"
#: Further programs whose arguments qwen looks into, and the tools that it may take them for.
OTHER_PROGRAMS = {
    r"[befz]*grep|rg|ag|ack|[a-z]{1,2}cat|file|strings|hexdump|xxd|od|uniq|cut|paste|join|column|fold|tr": "read_file",
    r"find|tree|du": "list_directory",
    r"curl|wget|fetch": "web_fetch write_file",
    r"cp|mv|install|dd|rsync|ln|shred|truncate|ch(mod|own|grp)|rename|patch|perl|sed|g?awk|sort": FILE_TOOLS,
    r"sudo|doas|env|time|nice|ionice|nohup|timeout|unbuffer|stdbuf|(ba|z|)sh|eval": f"{FILE_TOOLS} web_fetch",
}


def safety(command: str) -> Safety:
    line = shell.parse(command)
    found = [_safety(simple) for simple in line.commands] or ["unknown"]
    if not line.plain or line.broken:
        found.append("unknown" if re.search(r"\$\(|`|[<>]\(", command) else "unsure")
    return max(found, key=ORDER.index)


def only_reads(call: Call) -> bool:
    if call.name == SHELL:
        return isinstance(call.input, dict) and safety(str(call.input.get("command"))) == "reads"
    return call.name in ("read_file", "glob", "grep_search")


def files_of(simple: SimpleCommand) -> Iterator[tuple[str, str | None]]:
    """Each tool that the command counts as, with the path; or with None, a tool that it may count as."""
    program, *arguments = simple.words or [""]
    plain = [word for word in arguments if not re.search(r"^[-$]|^\d*$|[{}]|://", word)]
    for tool, programs in FILE_PROGRAMS.items():
        if re.fullmatch(programs, program):
            yield from ((tool, path) for path in plain or ["."] * (program == "ls"))
    if program in ("cp", "mv") and not re.search(r" -(-t|\w*[tS])", simple.text):
        yield from (("read_file" if program == "cp" else "edit", path) for path in plain[:-1])
        yield from (("write_file", path) for path in plain[1:][-1:])
        program = ""
    for programs, tools in OTHER_PROGRAMS.items():
        if re.fullmatch(programs, program):
            yield from ((tool, None) for tool in tools.split())
    yield from (("read_file", path) for path in simple.reads)
    yield from (("write_file", path) for path in simple.writes)
    # qwen takes `2>&1` for a write to the file `&1`, and `> /dev/null` too if it has the space.
    yield from (("write_file", f"&{target}") for operator, target in simple.redirects if operator == ">&")
    if re.search(r"\s1?>>?\s+/dev/null", simple.text):
        yield "write_file", "/dev/null"


def _safety(simple: SimpleCommand) -> Safety:
    program, *arguments = simple.words or [""]
    options = {word for word in arguments if word.startswith("-")}
    if any(operator in (">", ">>", ">|", "&>", "&>>") for operator, _ in simple.redirects):
        return "writes" if simple.writes else "unsure"
    if program == "git":
        action = arguments[0] if arguments else ""
        if re.fullmatch(GIT_WRITES, action, re.X):
            return "unsure" if options & {"--dry-run", "-n", "--help", "-h"} else "writes"
        if not re.fullmatch(f"{GIT_READS}|branch|remote", action):
            return "unknown"
        risky = simple.expands or re.search(
            r" (--(ext-|filters|textconv|show-sig|o[up][te]|help)|-[Oh])|%G", simple.text
        )
        if risky or (action in ("branch", "remote") and arguments[1:]):
            return "unsure"
    elif re.fullmatch(WRITES, program):
        return "unsure" if options & {"--help", "--version", "-0", "-l"} else "writes"
    elif re.fullmatch(MOSTLY_READS, program):
        if simple.expands or program in ("awk", "sed", "uniq") or options - {"-name", "-type", "-maxdepth", "-n", "-r"}:
            return "unsure"
    elif program and not re.fullmatch(READS, program):
        return "unsure" if re.fullmatch(r"(ba|z|)sh|dd|pkill|killall", program) else "unknown"
    return "unknown" if simple.assignments and program else "reads"

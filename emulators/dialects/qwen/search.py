"""The tools `glob` and `grep_search`."""

import os
import re

from emulators.dialects.qwen.results import QwenResult, ToolError
from emulators.engine.process import Process
from emulators.errors import NotEmulated
from emulators.hints import Json
from emulators.toolkit import rust_regex
from emulators.toolkit import search as searching
from emulators.toolkit.config import project_folders
from emulators.toolkit.ignores import FileWalk

#: What means the same to ripgrep and to `git grep`. qwen runs either, by its settings and what is installed.
PORTABLE = re.compile(r"(?:[\w \"'=:,;<>/@#%&!~^.*+?|-]|\\[.()\[\]{}*+?|bsw]|\((?!\?)|\)|\[\^?[\w-]+\])*")


def search(tool: str, given: Json, cwd: str, process: Process) -> QwenResult:
    top, pattern = os.path.normpath(os.path.join(cwd, given.get("path") or "")), given["pattern"]
    if not os.path.exists(top):
        raise ToolError(f"Path does not exist: {top}")
    if tool == "glob" and not os.path.isdir(top):
        raise ToolError(f"Path is not a directory: {top}")
    walk = FileWalk(top, (".gitignore", ".git/info/exclude"))
    try:
        listed = searching.bounded(lambda: list(walk.paths(["!.git"]))) if os.path.isdir(top) else [top]
        names = [name for name in listed if not name.endswith("/")]
        if tool == "glob":
            glob = f"./{pattern.removeprefix(f'{top}/').removeprefix('./')}".lower()
            fitting = set(searching.fitting(map(str.lower, names), glob))
            found = [os.path.join(top, name) for name in names if name.lower() in fitting]
            shown = f"Found {len(found)} matching file(s)" if found else "No files found"
            return QwenResult("\n".join([shown, *found]), shown)
        may_be_ignored = any(os.path.exists(f"{folder}/.gitignore") for folder in project_folders(top)[1:])
        is_plain = os.path.isdir(top) and PORTABLE.fullmatch(pattern) and not {"glob", "limit"} & set(given)
        if may_be_ignored or not is_plain:
            process.unemulated("the difference between ripgrep and git grep for this search", f"a call of {tool}")
        paths = [os.path.join(top, name) for name in searching.fitting(names, given.get("glob") or "**")]
        paths = [path for path in paths if not os.path.islink(path)]
        hits = searching.grep(rust_regex.compiled(pattern, ignore_case=True), paths)
    except NotEmulated as gap:
        raise ToolError(process.cannot_run(gap, tool)) from None
    except searching.BadPattern as error:
        raise ToolError(f"Invalid pattern: {pattern}. Error: {error}") from None
    texts = {path: searching.searchable(path).split("\n") for path in hits}
    lines = [f"{os.path.relpath(path, cwd)}:{at}:{texts[path][at - 1]}" for path in hits for at in hits[path]]
    shown = f"Found {len(lines)} match{'es' if lines[1:] else ''}" if lines else "No matches found"
    return QwenResult("\n".join([shown, *lines]), shown)

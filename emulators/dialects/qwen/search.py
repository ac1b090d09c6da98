"""The tools `glob` and `grep_search`."""

import os

from emulators.dialects.qwen.results import QwenResult, ToolError
from emulators.engine.process import Process
from emulators.hints import Json
from emulators.toolkit import search as searching
from emulators.toolkit.config import project_folders


def search(tool: str, given: Json, cwd: str, process: Process) -> QwenResult:
    top, pattern = os.path.join(cwd, given.get("path") or ""), given["pattern"]
    if not os.path.exists(top):
        raise ToolError(f"Search path does not exist {top}")
    paths = [top] if os.path.isfile(top) else []
    for folder, inside, names in os.walk(top):
        inside[:] = sorted(name for name in inside if name != ".git")
        paths += [os.path.relpath(os.path.join(folder, name), top) for name in sorted(names)]
    above = (os.path.join(folder, ".gitignore") for folder in project_folders(top))
    if any(map(os.path.exists, above)) or any(path.endswith("/.gitignore") for path in paths):
        process.unemulated("leaving out the files that git ignores", f"a call of {tool}")
    try:
        if tool == "glob":
            found = [os.path.join(top, path) for path in searching.fitting(paths, f"./{pattern}")]
            shown = f"Found {len(found)} matching file(s)" if found else "No files found"
            return QwenResult("\n".join([shown, *found]), shown)
        paths = [os.path.join(top, path) for path in searching.fitting(paths, given.get("glob") or "**")]
        hits = searching.grep(searching.compiled(pattern, ignore_case=True), paths)
    except searching.BadPattern as error:
        raise ToolError(f"Invalid pattern: {pattern}. Error: {error}") from None
    texts = {path: searching.searchable(path).split("\n") for path in hits}
    lines = [f"{os.path.relpath(path, cwd)}:{at}:{texts[path][at - 1]}" for path in hits for at in hits[path]]
    shown = f"Found {len(lines)} match{'es' if lines[1:] else ''}" if lines else "No matches found"
    return QwenResult("\n".join([shown, *lines]), shown)

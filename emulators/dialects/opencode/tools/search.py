"""The `glob` and `grep` tools."""

import os

from emulators.dialects.opencode.tools.base import CallError, CallResult, OpencodeTool
from emulators.errors import NotEmulated
from emulators.toolkit import rust_regex, search
from emulators.toolkit.ignores import FileWalk

MAX_RESULTS = 100
ADVICE = "Consider using a more specific path or pattern."
FILES_CUT = f"(Results are truncated: showing first {MAX_RESULTS} results. {ADVICE})"
MATCHES_CUT = f"(Results truncated. {ADVICE})"
NO_GIT = "!**/.git/**"


class OpencodeGlob(OpencodeTool):
    def authorize(self) -> None:
        self.root = self.path(self.input.get("path", ""))
        known = {key: value for key, value in self.input.items() if key in ("pattern", "path", "include")}
        if self.name == "grep" and not self.input["pattern"]:
            raise CallError("pattern is required")
        self.ask(self.name, [self.input["pattern"]], **known)
        if self.name == "glob" and os.path.isfile(self.root):
            raise CallError(f"glob path must be a directory: {self.root}")
        self.ask_if_outside(self.root, self.name == "glob" or os.path.isdir(self.root))

    def execute(self) -> CallResult:
        try:
            return self.describe(self.find())
        except NotEmulated as gap:
            raise CallError(self.session.process.cannot_run(gap, self.name)) from None
        except search.BadPattern as error:
            # No other message of ripgrep's is shown.
            if isinstance(error, search.SlowSearch) or str(error).startswith("regex parse error"):
                raise CallError(f"rg: {error}") from None
            return self.describe("")

    def find(self) -> str:
        if not os.path.isdir(self.root):
            raise CallError("ripgrep execution failed")
        paths = files_under(self.root, self.input["pattern"], hidden=False)[:MAX_RESULTS]
        return "\n".join(paths) + f"\n\n{FILES_CUT}" * (len(paths) == MAX_RESULTS)

    def describe(self, output: str) -> CallResult:
        count = len(output.partition("\n\n")[0].splitlines())
        metadata = {"count": count, "truncated": count == MAX_RESULTS}
        return CallResult(self.project.relative(self.root), output or "No files found", metadata)


class OpencodeGrep(OpencodeGlob):
    def find(self) -> str:
        pattern = rust_regex.compiled(self.input["pattern"])
        root = self.root if os.path.isdir(self.root) else os.path.dirname(self.root)
        groups, count = [], 0
        for path, numbers in search.grep(pattern, files_under(root, self.input.get("include", ""))).items():
            if numbers := numbers[: MAX_RESULTS - count]:
                lines = dict(enumerate(search.lines(search.searchable(path), ends=True), 1))
                groups.append("\n".join([f"{path}:", *(f"  Line {at}: {lines.get(at, '')}" for at in numbers)]))
                count += len(numbers)
        if count == MAX_RESULTS:
            return "\n\n".join(
                [f"Found {count} matches (more matches available)\n{groups[0]}", *groups[1:], MATCHES_CUT]
            )
        return f"Found {count} matches\n" + "\n\n".join(groups) if count else ""

    def describe(self, output: str) -> CallResult:
        count = output.count("\n  Line ")
        metadata = {"matches": count, "truncated": count == MAX_RESULTS}
        return CallResult(self.input["pattern"], output or "No files found", metadata)


def files_under(root: str, glob: str = "", hidden: bool = True) -> list[str]:
    """Raises BadPattern."""
    return [os.path.join(root, name) for name in FileWalk(root, hidden=hidden).files([glob, NO_GIT])]

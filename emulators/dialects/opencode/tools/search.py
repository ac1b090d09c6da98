"""The `glob` and `grep` tools."""

import os

from emulators.dialects.opencode.snapshots import git
from emulators.dialects.opencode.tools.base import CallError, CallResult, OpencodeTool
from emulators.toolkit import search

MAX_RESULTS = 100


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
        except search.BadPattern as bad:
            raise CallError(str(bad)) from None

    def find(self) -> str:
        return "\n".join(files_under(self.root, self.input["pattern"])[:MAX_RESULTS])

    def describe(self, output: str) -> CallResult:
        count = len(output.splitlines())
        metadata = {"count": count, "truncated": count == MAX_RESULTS}
        return CallResult(self.project.relative(self.root), output or "No files found", metadata)


class OpencodeGrep(OpencodeGlob):
    def find(self) -> str:
        pattern = search.compiled(self.input["pattern"])
        root = self.root if os.path.isdir(self.root) else os.path.dirname(self.root)
        groups, count = [], 0
        for path, numbers in search.grep(pattern, files_under(root, self.input.get("include", "*"))).items():
            if numbers := numbers[: MAX_RESULTS - count]:
                lines = dict(enumerate(search.searchable(path).splitlines(keepends=True), 1))
                groups.append("\n".join([f"{path}:", *(f"  Line {at}: {lines.get(at, '')}" for at in numbers)]))
                count += len(numbers)
        return f"Found {count} matches\n" + "\n\n".join(groups) if count else ""

    def describe(self, output: str) -> CallResult:
        count = output.count("\n  Line ")
        metadata = {"matches": count, "truncated": count == MAX_RESULTS}
        return CallResult(self.input["pattern"], output or "No files found", metadata)


def files_under(root: str, glob: str) -> list[str]:
    """The files under the folder that git does not ignore."""
    names = os.fsdecode(git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")).split("\0")[:-1]
    names = names or [os.path.relpath(f"{inner}/{name}", root) for inner, _, found in os.walk(root) for name in found]
    paths = (os.path.join(root, name) for name in search.fitting(sorted(names), glob) if name[:5] != ".git/")
    return [path for path in paths if os.path.isfile(path)]

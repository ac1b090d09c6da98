"""How codex shows changes to files."""

import os

from emulators.hints import Json
from emulators.toolkit import edits
from emulators.toolkit.patches import FileChange


def stored(changes: list[FileChange]) -> Json:
    """The changes in a rollout's format, by path."""
    result: Json = {}
    for change in changes:
        if change.kind == "update":
            diff = edits.unified(change.before or "", change.after or "", 1, bare_ones=True)
            result[change.path] = {"type": "update", "unified_diff": diff, "move_path": change.moved_to}
        else:
            content = change.before if change.after is None else change.after
            result[change.path] = {"type": change.kind, "content": content}
    return result


def shown(changes: Json) -> list[Json]:
    """Stored changes in the app server's format."""
    result = []
    for path, change in sorted(changes.items()):
        kind = {key: change[key] for key in ("type", "move_path") if key in change}
        moved = f"\n\nMoved to: {kind['move_path']}" if kind.get("move_path") else ""
        result.append({"path": path, "kind": kind, "diff": change.get("content", change.get("unified_diff")) + moved})
    return result


def git_diff(files: dict[str, tuple[str | None, str | None]], root: str) -> str:
    """A git diff of `files`, which has each path's content before and after."""
    parts = []
    for path, (before, after) in sorted(files.items()):
        if before == after:
            continue
        name = os.path.relpath(path, root) if path.startswith(os.path.join(root, "")) else path
        mode = "new file mode 100644\n" if before is None else "deleted file mode 100644\n" if after is None else ""
        old, new = ("/dev/null" if text is None else f"{side}/{name}" for side, text in (("a", before), ("b", after)))
        parts.append(f"diff --git a/{name} b/{name}\n{mode}index {_blob(before)}..{_blob(after)}\n")
        if hunks := edits.unified(before or "", after or "", bare_ones=True):
            parts.append(f"--- {old}\n+++ {new}\n{hunks}")
    return "".join(parts)


def _blob(content: str | None) -> str:
    return "0" * 40 if content is None else edits.git_id(b"blob", content.encode("utf-8", "replace"))

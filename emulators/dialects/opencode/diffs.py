"""Diffs as opencode shows them."""

from emulators.toolkit import edits

CONTEXT = 4
HEADER_LINES = 4


def patch(name: str, before: str, after: str, whole: bool = False) -> str:
    """A unified diff. With `whole`, as in a turn's summary, every line of the file is context."""
    end = "\t" if whole else ""
    hunks = edits.unified(before, after, len(before) if whole else CONTEXT)
    return f"Index: {name}\n{'=' * 67}\n--- {name}{end}\n+++ {name}{end}\n{hunks}"


def shown(path: str, before: str, after: str) -> str:
    """A file tool's diff, which loses the indentation that all its lines share."""
    lines = patch(path, before.replace("\r\n", "\n"), after.replace("\r\n", "\n")).split("\n")
    content = {at for at, line in enumerate(lines) if at >= HEADER_LINES and line.startswith(("+", "-", " "))}
    texts = (lines[at][1:] for at in content)
    shared = min((len(text) - len(text.lstrip()) for text in texts if text.strip()), default=0)
    return "\n".join(line[0] + line[1 + shared :] if at in content else line for at, line in enumerate(lines))


def counts(diff: str) -> dict[str, int]:
    signs = [line[:1] for line in diff.split("\n")[HEADER_LINES:]]
    return {"additions": signs.count("+"), "deletions": signs.count("-")}

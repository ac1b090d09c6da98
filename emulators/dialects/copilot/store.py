"""Session folders: each has `events.jsonl`, and a summary in `workspace.yaml`."""

import os

from emulators import files, jsontext
from emulators.hints import Json
from emulators.state import secrets
from emulators.toolkit.config import git_head, git_root, listing, read_text
from emulators.toolkit.rows import read_rows

QUOTED = "\n\r\t:#'\"[]{}&*!|>%@`"


class CopilotStore:
    def __init__(self, folder: str) -> None:
        self.folder = folder

    def path(self, id: str, name: str = "events.jsonl") -> str:
        return os.path.join(self.folder, id, name)

    def has(self, id: str) -> bool:
        return is_name(id) and os.path.isfile(self.path(id))

    def events(self, id: str) -> list[Json]:
        rows = read_rows(self.path(id)) if self.has(id) else []
        return [row for row in rows if isinstance(row.get("type"), str) and isinstance(row.get("data"), dict)]

    def summary(self, id: str) -> dict[str, str]:
        lines = (line.partition(": ") for line in (read_text(self.path(id, "workspace.yaml")) or "").split("\n"))
        return {key: _unquoted(value) for key, _, value in lines if value} | {"id": id}

    def summaries(self) -> list[dict[str, str]]:
        """The newest first."""
        found = [self.summary(id) for id in listing(self.folder) if self.has(id)]
        return sorted(found, key=lambda summary: summary.get("updated_at", ""), reverse=True)

    def summarise(self, summary: dict[str, str]) -> None:
        shown = {key: secrets.dumps(value) for key, value in summary.items()}
        for key, value in summary.items():
            if shown[key] == f'"{value}"' and (key.endswith("_at") or set(value).isdisjoint(QUOTED)):
                shown[key] = value
        text = "".join(f"{key}: {value}\n" for key, value in shown.items())
        files.replace(self.path(summary["id"], "workspace.yaml"), jsontext.encode(text))


def is_name(id: str) -> bool:
    """Whether the id can name a folder."""
    return 0 < len(id) < 200 and id.isprintable() and "/" not in id and not id.startswith(".")


def context(cwd: str) -> dict[str, str]:
    if not (root := git_root(cwd)):
        return {"cwd": cwd}
    branch, commit = git_head(root)
    return {"cwd": cwd, "gitRoot": root, "branch": branch or "HEAD"} | ({"headCommit": commit} if commit else {})


def _unquoted(value: str) -> str:
    try:
        return str(secrets.loads(value)) if value.startswith('"') else value
    except ValueError:
        return value

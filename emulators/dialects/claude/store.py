"""claude's session files: one chain of rows for each conversation, in a folder for each project."""

import os

from emulators import files, jsontext
from emulators.dialects.claude import frames, settings
from emulators.dialects.claude.app import ClaudeApp
from emulators.hints import Json
from emulators.state import secrets
from emulators.toolkit.config import git_head, git_root, listing
from emulators.toolkit.rows import RowFile, read_rows

MAX_PROMPT_LENGTH = 200
#: In a session's folder. The real CLI has rows for this.
CONTEXT_FILE = "added-context"
FEEDBACK = "Stop hook feedback:\n"


def project(home: str, cwd: str) -> str:
    """The folder for a working folder's sessions."""
    return os.path.join(home, "projects", settings.project_name(cwd))


def find(folder: str, id: str) -> str | None:
    """A session's file: in this project's folder, or else in any other's."""
    top = os.path.dirname(folder)
    paths = (os.path.join(top, name, f"{id}.jsonl") for name in (os.path.basename(folder), *listing(top)))
    return next((path for path in paths if os.path.isfile(path)), None)


def session_files(folder: str) -> list[str]:
    """The files of a project's sessions, the latest first."""
    paths = [os.path.join(folder, name) for name in listing(folder) if name.endswith(".jsonl")]
    return sorted(filter(os.path.isfile, paths), key=os.path.getmtime, reverse=True)


def newest(folder: str, title: str | None = None) -> str | None:
    """The file of this project's latest session, or of the latest with this title."""
    for path in session_files(folder):
        if title is None or last(read_rows(path), "custom-title").get("customTitle") == title:
            return path
    return None


def last(rows: list[Json], kind: str) -> Json:
    return next((row for row in reversed(rows) if row.get("type") == kind), {})


def chain(rows: list[Json], leaf: str | None = None) -> list[Json]:
    """The rows that lead to this one, or to the latest. Empty if there is no such row."""
    linked = {row["uuid"]: row for row in rows if isinstance(row.get("uuid"), str)}
    found = []
    at = leaf or next(reversed(linked), "")
    while row := linked.pop(at, None):
        found.append(row)
        at = str(row.get("parentUuid") or row.get("logicalParentUuid"))
    return found[::-1]


def is_prompt(row: Json) -> bool:
    """Whether the row is of a prompt that took an entry of the script."""
    message, attachment = row.get("message"), row.get("attachment")
    if isinstance(attachment, dict):
        return attachment.get("type") == "queued_command" and attachment.get("commandMode") != "task-notification"
    if row.get("type") != "user" or not isinstance(message, dict) or row.get("turnOrigin") == "task_notification":
        return False
    if row.get("queueTranscriptOnly"):
        return False
    return "promptSource" in row or frames.text_of(message.get("content")).startswith(FEEDBACK)


class ClaudeStore:
    """One session file. With `agent`, it is that subagent's."""

    def __init__(self, app: ClaudeApp, path: str, id: str, agent: str | None = None) -> None:
        self.path, self.id = path, id
        #: The uuid of the chain's last row.
        self.leaf: str | None = None
        #: Rows that are written with the first new one, so that a session without a prompt leaves no file.
        self.deferred_rows: list[Json] = []
        #: The rows of the model message that is being written. They need its final usage.
        self.message_rows: list[Json] = []
        #: Whether rows have been written since the totals were.
        self.changed = False
        #: How many prompts the client has marked as a person's.
        self.human_prompts = 0
        #: The latest prompt, which session lists show for a session without a title.
        self.last_prompt = ""
        #: The name of the session's plan file, once it has one.
        self.slug = ""
        #: How many images the client has sent.
        self.images = 0
        #: How many turns notifications have opened.
        self.own_turns = 0
        self._agent_metadata: Json = {}
        self._client = app.client
        self._file = None if "--no-session-persistence" in app.arguments else RowFile(path)
        self._unmirrored: list[Json] | None = [] if "--session-mirror" in app.arguments else None
        self._common = {
            "isSidechain": agent is not None,
            **({"agentId": agent, "toolLimits": {"tools": ["*"]}} if agent else {}),
            "userType": "external",
            "entrypoint": os.environ["CLAUDE_CODE_ENTRYPOINT"],
            "cwd": app.workspace.root,
            "sessionId": id,
            "version": app.version,
            "gitBranch": git_head(git_root(app.workspace.root) or app.workspace.root)[0] or "HEAD",
        }

    @property
    def folder(self) -> str:
        """Where the session keeps its subagents' files and long outputs."""
        return self.path.removesuffix(".jsonl")

    def add(self, *rows: Json) -> None:
        """Appends rows that have a `uuid` to the chain."""
        linked = []
        for row in rows:
            linked.append({"parentUuid": self.leaf, **row, **self._common})
            if self.slug:
                linked[-1]["slug"] = self.slug
            self.leaf = row["uuid"]
        self._write(linked)

    def add_attachment(self, attachment: Json) -> None:
        ids = self._client.ids
        self.add({"type": "attachment", "attachment": attachment, "uuid": ids.uuid4(), "timestamp": ids.iso()})

    def resume(self, earlier: list[Json]) -> None:
        """Carries on from the chain of an earlier session."""
        for row in earlier:
            self.leaf, self.slug = row["uuid"], os.path.basename(str(row.get("slug", self.slug)))
            self.human_prompts += row.get("turnOrigin") == "human"
            self.images += len(ids) if isinstance(ids := row.get("imagePasteIds"), list) else 0

    def current_chain(self) -> list[Json]:
        """The conversation as its file has it; empty if there is no file."""
        rows = read_rows(self.path) if os.path.exists(self.path) else self.deferred_rows
        return chain(rows, self.leaf) if self.leaf else []

    def commit_message(self, **ending: object) -> None:
        """Appends the rows of the current model message, which has ended with these fields or has been given up."""
        rows, self.message_rows = self.message_rows, []
        if rows:
            ending = {"stop_reason": None, "stop_details": None} | ending
            self.add(*[row | {"message": row["message"] | ending} for row in rows])

    def add_metadata(self, kind: str, **fields: object) -> None:
        """Appends a row that is about the session as a whole."""
        self._write([{"type": kind, **fields, "sessionId": self.id}])

    def note_last_prompt(self) -> None:
        """Stores the start of the latest prompt with the next row."""
        text, self.last_prompt = self.last_prompt.replace("\n", " ").strip(), ""
        if text:
            text = f"{text[:MAX_PROMPT_LENGTH].strip()}…" if len(text) > MAX_PROMPT_LENGTH else text
            row = {"type": "last-prompt", "lastPrompt": text, "leafUuid": self.leaf, "sessionId": self.id}
            self.deferred_rows.append(row)

    def describe_agent(self, **fields: object) -> None:
        """Adds to a subagent's `.meta.json`. A client that mirrors the session is shown all of it at once."""
        self._agent_metadata |= fields
        if self._file:
            os.makedirs(os.path.dirname(self.path), exist_ok=True)
            files.replace(f"{self.folder}.meta.json", jsontext.encode(secrets.dumps(self._agent_metadata)))
            if self._unmirrored is not None:
                entry = {"type": "agent_metadata", **self._agent_metadata}
                self._client.send({"type": "transcript_mirror", "filePath": self.path, "entries": [entry]})

    def keep_context(self, earlier: str, added: list[str]) -> None:
        """Stores what hooks and skills have given the model, after that of the `earlier` file, for a resume."""
        rows = (read_rows(earlier) if os.path.isfile(earlier) else []) + [{"text": text} for text in added]
        if self._file and rows:
            try:
                os.makedirs(self.folder, exist_ok=True)
                lines = "".join(f"{secrets.dumps(row)}\n" for row in rows)
                files.replace(f"{self.folder}/{CONTEXT_FILE}", jsontext.encode(lines))
            except OSError:
                pass  # only `when.context` reads it

    def mirror(self) -> None:
        """Shows the client the rows written since it last saw any, if it has asked to see them."""
        if self._unmirrored:
            rows, self._unmirrored = self._unmirrored, []
            self._client.send({"type": "transcript_mirror", "filePath": self.path, "entries": rows})

    def move(self, project: str, cwd: str) -> None:
        """Moves the session's file and folder to the folder of another project."""
        self.close()
        os.makedirs(project, exist_ok=True)
        for path in filter(os.path.exists, (self.path, self.folder)):
            os.replace(path, os.path.join(project, os.path.basename(path)))
        self.path, self._common["cwd"] = os.path.join(project, os.path.basename(self.path)), cwd
        self._file = self._file and RowFile(self.path)

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _write(self, rows: list[Json]) -> None:
        if self._file:
            rows, self.deferred_rows, self.changed = self.deferred_rows + rows, [], True
            self._file.append(*rows)
            if self._unmirrored is not None:
                self._unmirrored += rows

"""The base class for each CLI's part of the model stub."""

import importlib
import json
import os
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from email.message import Message as Headers
from pathlib import Path
from typing import Any

from emulators import files
from emulators.dialects import package
from emulators.engine.events import Call, ToolOutcome
from emulators.engine.process import Process
from emulators.errors import EmulatorError
from emulators.harness import places
from emulators.real.apis.messages import MessagesReply
from emulators.real.apis.reply import Reply
from emulators.real.observer import LATE_SECONDS, Observer
from emulators.real.request import HistoryPrompt, ModelRequest, ModelToolResult
from emulators.real.stores import SessionLocation
from emulators.real.values import texts_in
from emulators.toolkit.config import git_root, merged
from emulators.types import Json, Step

KEY = "sk-ant-made-up"
LOCK_SECONDS = 10


class Driver:
    name = ""
    session_files: SessionLocation
    #: Globs for the variables, besides the providers' own, through which it could reach an account.
    credentials: tuple[str, ...] = ()
    reply: type[Reply] = MessagesReply
    observer: type[Observer] = Observer
    #: Whether it can be kept from running a command whose step gives the result.
    pretends_shell = False
    #: How the path of a request for a model message ends.
    route = "/v1/messages"
    #: Whether a steering message makes the CLI give up the request under way.
    steering_cuts = False
    #: The step by which the model says that a goal is met, where that is for the model to say.
    goal_met: Step | None = None

    #: Whether the CLI compacts for an overflow error that comes after a message's text.
    overflows_after_text = False

    def configure(self, env: dict[str, str], url: str, steps: Mapping[str, int]) -> None:
        """Points the CLI at the stub, keeping the other settings in its home. `steps` counts the script's, by kind."""
        raise NotImplementedError

    def unpacking_folder(self) -> str:
        """Where a CLI that unpacks its own code may keep it for all runs."""
        return os.path.join(places.program_root(), self.name)

    def working_folders(self, argv: list[str], cwd: str) -> list[str]:
        """The folders that a user who starts the CLI like this would be asked to trust."""
        return [cwd]

    def trust(self, env: Mapping[str, str], folder: str) -> bool:
        """Stores that the user trusts the folder, unless a decision is stored already. Returns whether it did."""
        return False

    def distrust(self, env: Mapping[str, str], folder: str) -> None:
        """Undoes `trust`."""

    def get(self, path: str) -> Json | None:
        """The answer to a GET of this path below the stub's URL, such as a list of models. None is a 404."""
        return None

    def read(self, headers: Headers, body: Json) -> ModelRequest:
        raise NotImplementedError

    def complete(self, request: ModelRequest) -> None:
        """Corrects a request by the CLI's own files, once its `env` is known."""

    def context(self, request: ModelRequest, body: Json) -> str:
        """What `when.context` looks in: the request without its tools, prompts, results and the model's own part."""
        items = [item for key, value in body.items() if key != "tools" for item in _listed(value)]
        given = [item for item in items if not (isinstance(item, dict) and _is_models(item))]
        known = {it.text.strip() for it in request.prompts} | {it.text.strip() for it in request.results.values()}
        return "\n".join(text for text in texts_in(given) if text.strip() not in known)

    def full_window(self, request: ModelRequest) -> int | None:
        """The token count that makes the CLI compact in mid-turn. With None, an overflow error does."""
        return None

    def full_window_at_end(self, request: ModelRequest) -> int | None:
        """The same for a `compact` that ends the turn, where the CLI would go on after an overflow error."""
        return self.full_window(request)

    def judge(self, request: ModelRequest, reply: Reply, process: Process, observer: Observer) -> None:
        """Answers a request that has a `hook_prompt`."""
        raise NotImplementedError

    def outcome(self, call: Call, result: ModelToolResult, request: ModelRequest) -> ToolOutcome:
        """How a call went. `final` says that the CLI ended its turn on it."""
        raise NotImplementedError

    def opens_turn(self, outcome: ToolOutcome, fresh: list[HistoryPrompt]) -> bool:
        """Whether the prompts that come with this outcome begin another turn, and do not steer this one."""
        return False

    def is_call(self, step: Step, request: ModelRequest) -> bool:
        return step["do"] != "answer" or "StructuredOutput" in request.tools

    def runs_without_shell(self, command: str) -> bool:
        """Whether the CLI may carry the command out by itself, so that no stand-in can keep it from running."""
        return False

    def accepts(self, value: object, request: ModelRequest) -> bool:
        """Whether the CLI ends its turn on this structured answer."""
        return True

    def native(self, step: Step, request: ModelRequest) -> tuple[str, Any]:
        """The step as the emulator calls it, and as the journal names it."""
        call: tuple[str, Any] = importlib.import_module(f"{package(self.name)}.calls").native(step, request.cwd)
        return call

    def sent(self, call: Call, request: ModelRequest) -> Call:
        """The call as the model has to make it."""
        return call

    def follow_up(self, call: Call, outcome: ToolOutcome, request: ModelRequest) -> Step | None:
        """The step that must follow, where the CLI takes one scripted step as two calls."""
        return None

    def prepare_compaction(self, reply: Reply, summary: str) -> str:
        """Returns the summary as the model has to write it. It may end the reply so that the CLI asks again."""
        return summary

    def stored_line(self, request: ModelRequest, text: str) -> str:
        """The line with this text in the session's file, which a CLI writes a moment late. Empty if none comes."""
        deadline = time.monotonic() + LATE_SECONDS
        while (
            paths := self.session_files.find(self.name, request.env, request.session)
        ) and time.monotonic() < deadline:
            lines = (line for path in paths for line in path.read_text(errors="replace").split("\n")[:-1])
            if line := next((line for line in lines if text in line), None):
                return line
            time.sleep(0.02)
        return ""

    def steerable(self, request: ModelRequest) -> bool:
        """Whether a steering message could come, and the stub would learn of it."""
        return False

    def steered(self, request: ModelRequest) -> bool:
        """Whether the CLI holds a steering message that it has not sent yet."""
        return False


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _is_models(item: Json) -> bool:
    return item.get("role") == "assistant" or str(item.get("type")).endswith("_call")


@contextmanager
def edited_json(path: Path) -> Iterator[Json]:
    """A settings file's object, which is written back if the block changes it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with _locked(path):
        try:
            found = json.loads(path.read_bytes()) if path.exists() else {}
            if not isinstance(found, dict):
                raise ValueError("they are not an object")
        except ValueError as error:
            raise EmulatorError(f"{path}: cannot add the model stub to these settings: {error}") from None
        before = json.dumps(found, indent=2)
        yield found
        if (after := json.dumps(found, indent=2)) != before:
            files.replace(path, after.encode())


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """Holds the folder that a running CLI makes while it rewrites this file. One that stays too long is stale."""
    lock = path.with_name(f"{path.name}.lock")

    def made() -> bool:
        with suppress(FileExistsError):
            lock.mkdir()
            return True
        return False

    deadline = time.monotonic() + LOCK_SECONDS
    while not made() and time.monotonic() < deadline:
        time.sleep(0.01)
    try:
        yield
    finally:
        with suppress(OSError):
            lock.rmdir()


def merge_json(path: Path, *, defaults: Json | None = None, forced: Json | None = None) -> None:
    """Writes a settings file: `defaults`, under what it has, under `forced`."""
    with edited_json(path) as found:
        whole = merged(merged(defaults or {}, found), forced or {})
        found.clear()
        found |= whole


def last(pattern: str, text: str) -> str:
    """What the pattern's group holds at its last match."""
    found: list[str] = re.findall(pattern, text)
    return found[-1] if found else ""


def main_checkout(folder: str) -> str:
    """The root of the folder's repository; for a linked worktree, that of the main one. Else the folder itself."""
    root = git_root(folder) or folder
    with suppress(OSError):
        link = re.fullmatch(r"gitdir: (.*)/\.git/worktrees/[^/]+\s*", Path(root, ".git").read_text(errors="replace"))
        return os.path.realpath(os.path.join(root, link[1])) if link else root
    return root

"""One pi process: what its flags and files set up, and the session that is open in it."""

from __future__ import annotations

import os

from emulators.dialects.pi import models
from emulators.dialects.pi.flags import LEVELS
from emulators.dialects.pi.resources import Resources
from emulators.dialects.pi.session import PiSession
from emulators.dialects.pi.settings import Settings
from emulators.dialects.pi.store import Shelf, header_of, role_of
from emulators.errors import NotEmulated, Refusal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from emulators.dialects.pi.flags import Arguments
    from emulators.dialects.pi.hooks import Extensions
    from emulators.dialects.pi.servers import Servers
    from emulators.dialects.pi.store import Store
    from emulators.engine.process import Process
    from emulators.types import Json

#: How long a turn that is being shut down gets to write its last entries.
WIND_DOWN_SECONDS = 1


def absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path) if "\0" not in path else path)


class App:
    session: PiSession

    def __init__(self, process: Process, arguments: Arguments) -> None:
        self.process = process
        self.arguments = arguments
        self.mode = arguments.get("--mode") or "text"
        #: Whether events stay off stdout: in text mode, and once it is shutting down.
        self.quiet = self.mode == "text"
        self.closing = False
        self.cwd = os.getcwd()
        named = arguments.get("--agent-dir")
        self.home = absolute(named) if named else process.home("PI_CODING_AGENT_DIR")
        self._warned: set[str] = set()
        self.settings = Settings(self.home, self.cwd, arguments, self.warn)
        self.catalogue = models.Catalogue(self.home, process.settings, self.warn)
        self.resources = Resources(self.settings, arguments, self.cwd)
        patterns = arguments.names("--models") or self.settings.texts("enabledModels")
        self.scope = self.catalogue.scope(patterns) if patterns else []
        self.extensions: Extensions | None = None
        self.servers: Servers | None = None
        #: Called with `agent_settled`, and so before any `after` steps.
        self.on_settled: Callable[[], object] = lambda: None

    def warn(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self.process.wire.error(f"Warning: {message}\n")

    def shelf(self, cwd: str) -> Shelf:
        custom = self.arguments.get("--session-dir") or os.environ.get("PI_CODING_AGENT_SESSION_DIR")
        custom = custom or self.settings.get("sessionDir", "")
        return Shelf(
            self.process.ids, self.home, cwd, custom and absolute(custom), "--no-session" not in self.arguments
        )

    def start(self) -> None:
        """Opens the session that the command line names, with its extensions and MCP servers."""
        store, source = self._first_store()
        if (name := self.arguments.get("--name")) is not None:
            if not name.strip():
                raise Refusal("Error: --name requires a non-empty value")
            store.add("session_info", name=" ".join(name.strip().splitlines()))
        self._open(store)
        paths = self.resources.extensions()
        if os.environ.get("HMZ_PI_TOOLS") or self.resources.has("mcp.json"):
            from emulators.dialects.pi.servers import Servers

            self.servers = Servers(self)
            paths = [path for path in paths if not self.servers.stands_in_for(path["path"])]
        if paths:
            from emulators.dialects.pi.hooks import Extensions

            self.extensions = Extensions(self, paths)
        claimed = self.extensions.flags if self.extensions else ()
        if unknown := [f"--{name}" for name in self.arguments.foreign if name not in claimed]:
            raise Refusal(f"Error: Unknown option{'s' * (len(unknown) > 1)}: {', '.join(unknown)}")
        self.session.announce(resumed=store.written and not source, forked_from=source)

    def greet(self, reason: str = "startup", previous: str | None = None) -> None:
        """Tells the extensions of the open session, once the client can hear them."""
        if self.servers:
            self.servers.start()
        if self.extensions:
            self.extensions.greet(reason, previous)

    def replace(self, store: Store, reason: str) -> None:
        """Leaves the open session for this one. `reason` is "new", "resume" or "fork"."""
        old = self.session
        self._check_folder(store)
        old.abort()
        if self.extensions:
            self.extensions.tell("session_shutdown", reason=reason, targetSessionFile=store.path)
        old.record({"event": "close"})
        old.store.close()
        self._open(store)
        if self.extensions:
            self.extensions.load()
        self.session.announce(resumed=reason == "resume", forked_from=old.id if reason == "fork" else None)
        self.greet(reason, old.store.path)

    def shut_down(self) -> None:
        """The client sees no more events, but the session file is told how a running turn ended."""
        self.quiet = self.closing = True
        if self.extensions:
            self.extensions.dismiss_dialogs()
        if self.session.interrupt() and not self.process.deaf:
            self.session.join(WIND_DOWN_SECONDS)
        if self.extensions:
            self.extensions.tell("session_shutdown", reason="quit")

    def _first_store(self) -> tuple[Store, str | None]:
        """The session to open, and the id of the one that it was forked from."""
        arguments, shelf = self.arguments, self.shelf(self.cwd)
        id = arguments.get("--session-id")
        if "--no-session" in arguments:
            return shelf.create(id), None
        if wanted := arguments.get("--fork"):
            if id and shelf.find(id):
                raise Refusal(f"Session already exists with id '{id}'")
            return self._forked(shelf, self._search(shelf, wanted)[0], id)
        if wanted := arguments.get("--session"):
            path, here = self._search(shelf, wanted)
            if not here:
                self._confirm_fork(path)
            return (shelf.open(path), None) if here else self._forked(shelf, path, None)
        if "--resume" in arguments:
            raise NotEmulated("the session picker of --resume")
        existing = shelf.latest() if "--continue" in arguments else id and shelf.find(id)
        if id and not existing:
            self.warn(f"No project session found with id '{id}'; creating a new session with that id.")
        return shelf.open(existing) if existing else shelf.create(id), None

    def _search(self, shelf: Shelf, wanted: str) -> tuple[str, bool]:
        if "/" in wanted or "\\" in wanted or wanted.endswith(".jsonl"):
            return absolute(wanted), True
        path, here = shelf.search(wanted)
        if path is None:
            raise Refusal(f"No session found matching '{wanted}'")
        return path, here

    def _forked(self, shelf: Shelf, path: str, id: str | None) -> tuple[Store, str]:
        if not header_of(path):
            raise Refusal(f"Error: Cannot fork: source session file is empty or invalid: {path}")
        source = shelf.open(path)
        store = shelf.create(id, path, source.entries)
        store.write()
        return store, source.header["id"]

    def _confirm_fork(self, path: str) -> None:
        """pi asks this on stdin in every mode, so a client's first line answers it."""
        self.process.wire.error(f"Session found in different project: {header_of(path).get('cwd')}\n")
        self.process.wire.error("Fork this session into current directory? [y/N] ")
        if next(self.process.lines(), "").lower() not in ("y", "yes"):
            raise Refusal("Aborted.", 0)

    def _check_folder(self, store: Store) -> str:
        cwd = store.header.get("cwd")
        if cwd and isinstance(cwd, str) and not os.path.isdir(cwd):
            raise Refusal(
                f"Stored session working directory does not exist: {cwd}\n"
                f"Session file: {store.path}\nCurrent working directory: {self.cwd}"
            )
        return cwd if cwd and isinstance(cwd, str) else self.cwd

    def _open(self, store: Store) -> None:
        cwd, branch = self._check_folder(store), store.branch()
        resumed = bool(store.messages())
        model, level = self._choose_model(branch if resumed else None)
        changes = [entry.get("thinkingLevel") for entry in branch if entry["type"] == "thinking_level_change"]
        level = self._flag_level() or level or (changes[-1] if resumed and changes else self.level_for(model))
        level = models.clamp(model, level or "medium")
        if not resumed and model is not models.UNKNOWN:
            store.add("model_change", provider=model["provider"], modelId=model["id"])
        if not (resumed and changes):
            store.add("thinking_level_change", thinkingLevel=level)
        self.session = PiSession(self, store, cwd, model, level)

    def level_for(self, model: Json) -> str | None:
        """The level that the settings give this model."""
        level = self.settings.get("modelThinkingLevels", {}).get(f"{model['provider']}/{model['id']}")
        return level or self.settings.get("defaultThinkingLevel", "") or None

    def _flag_level(self) -> str | None:
        return level if (level := self.arguments.get("--thinking")) in LEVELS else None

    def _choose_model(self, branch: list[Json] | None) -> tuple[Json, str | None]:
        """By the flags, else as the session left it, else by the settings; with the level that its name gives."""
        arguments, catalogue = self.arguments, self.catalogue
        provider = arguments.get("--provider")
        if text := arguments.get("--model"):
            return catalogue.resolve(text, provider, self._flag_level())
        if provider:
            raise Refusal(f"Error: --provider requires --model (for example: --provider {provider} --model <pattern>)")
        if "--api-key" in arguments and not self.scope:
            raise Refusal(
                "Error: --api-key requires a model to be specified via --model, --provider/--model, or --models"
            )
        saved = catalogue.exact(self.settings.get("defaultProvider", ""), self.settings.get("defaultModel", ""))
        if self.scope and branch is None:
            return next((scoped for scoped in self.scope if scoped[0] == saved), self.scope[0])
        model = saved or catalogue.default()
        if model is models.UNKNOWN:
            from emulators.dialects.pi.probes import NO_MODELS

            self.warn(NO_MODELS)
            return model, None
        if last := next(filter(None, map(_model_named, reversed(branch or []))), None):
            if restored := catalogue.exact(*last):
                return restored, None
            self.warn(f"Could not restore model {last[0]}/{last[1]}. Using {model['provider']}/{model['id']}")
        return model, None


def _model_named(entry: Json) -> tuple[object, object] | None:
    if role_of(entry) == "assistant":
        return entry["message"].get("provider"), entry["message"].get("model")
    return (entry.get("provider"), entry.get("modelId")) if entry["type"] == "model_change" else None

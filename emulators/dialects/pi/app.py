"""One pi process: what its flags and files set up, and the session that is open in it."""

from __future__ import annotations

import os

from emulators.dialects.pi import flags, models, trust
from emulators.dialects.pi.events import PiEvents
from emulators.dialects.pi.resources import Resources
from emulators.dialects.pi.session import PiSession
from emulators.dialects.pi.settings import PiSettings, texts
from emulators.dialects.pi.store import PiStore, SessionDirectory, header_of
from emulators.errors import NotEmulated, Refusal
from emulators.hints import TYPE_CHECKING, Any, Callable, Json

if TYPE_CHECKING:
    from emulators.dialects.pi.extensions.loader import ExtensionLoader
    from emulators.dialects.pi.flow_tools import FlowTools
    from emulators.dialects.pi.mcp import PiMcpPool


#: How long a turn that is being shut down gets to write its last entries.
SHUTDOWN_SECONDS = 1


class PiApp:
    def __init__(self, settings: PiSettings, extension_api: Callable[[PiApp], dict[str, Callable[..., Any]]]) -> None:
        """Opens the session that the command line names. `extension_api` is called once there is an extension."""
        self.settings = settings
        self.process = settings.process
        self.events = PiEvents(self.process.wire, quiet=settings.mode == "text")
        self.closing = False
        self.mcp: PiMcpPool | None = None
        self._flow_tools: FlowTools | None = None
        self._extension_api = extension_api
        self._loader: ExtensionLoader | None = None
        #: Whether each folder that a session has had is trusted.
        self._trusted: dict[str, bool] = {}
        store, self.forked_from = _first_store(settings)
        if (name := settings.arguments.get("--name")) is not None:
            if not name.strip():
                raise Refusal("Error: --name requires a non-empty value")
            store.rename(name)
        cwd = self._cwd_of(store)
        loaded = self._load(cwd)
        if self._loader:
            self._loader.refuse(loaded["errors"])
        flags.check_registered(settings.arguments, loaded.get("flags", {}))
        self._open(store, cwd)

    def start_session(self, reason: str = "startup", previous: str | None = None) -> None:
        """Starts the MCP servers and the `session_start` handlers. Call it once the client can get their events."""
        if self.mcp:
            self.mcp.start_all()
        self.events.run_handlers("session_start", reason=reason, previousSessionFile=previous)
        found = self.events.run_handlers(
            "resources_discover", cwd=self.session.cwd, reason="reload" if reason == "reload" else "startup"
        )
        for one in found.get("found", ()):
            name = os.path.basename(one["path"]).removesuffix(".ts").removesuffix(".js")
            source = {"source": f"extension:{name}", "baseDir": os.path.dirname(one["path"])}
            self.resources.add_paths(texts(one, "skillPaths"), texts(one, "promptPaths"), self.session.cwd, **source)

    def replace(self, store: PiStore, reason: str) -> None:
        """Closes the open session and opens this one. `reason` is "new", "resume" or "fork"."""
        old, cwd = self.conversation, self._cwd_of(store)
        old.abort()
        self.events.run_handlers("session_shutdown", reason=reason, targetSessionFile=store.path)
        old.session.record({"event": "close"})
        old.store.close()
        self._load(cwd)  # pi goes on without an extension that fails now
        self._open(store, cwd)
        self.session.announce(resumed=reason == "resume", forked_from=old.session.id if reason == "fork" else None)
        self.start_session(reason, old.store.path)

    def reload(self) -> None:
        """Reads the settings, resources and extensions again, for the open session."""
        session, conversation = self.session, self.conversation
        if conversation.streaming:
            raise Refusal("Wait for the current response to finish before reloading.")
        self.events.run_handlers("session_shutdown", reason="reload")
        self.events.post("forget")
        self.settings.read_home()
        self._load(session.cwd)
        conversation.resources, conversation.prompt_options, session.new_servers = self.resources, {}, self.mcp
        conversation.toolbox.added.clear()
        self._add_tools()
        conversation.toolbox.activate(conversation.toolbox.active)
        self.start_session("reload")

    def shut_down(self) -> None:
        """Ends a running turn. The client sees no more events, but the session file gets its last entries."""
        self.events.quiet = self.closing = True
        running = self.session.interrupt()
        self.events.post("dismiss")
        if running and not self.process.active_hangs:
            self.session.join(SHUTDOWN_SECONDS)
        self.events.run_handlers("session_shutdown", reason="quit")

    def _cwd_of(self, store: PiStore) -> str:
        cwd = store.header.get("cwd")
        if not (cwd and isinstance(cwd, str)):
            return self.settings.cwd
        if not os.path.isdir(cwd):
            raise Refusal(
                f"Stored session working directory does not exist: {cwd}\n"
                f"Session file: {store.path}\nCurrent working directory: {self.settings.cwd}"
            )
        return cwd

    def _load(self, cwd: str) -> Json:
        """Reads the settings and resources for a session in this folder, and returns what the loader does."""
        settings = self.settings
        if self._loader:
            self._loader.reset()
        if cwd not in self._trusted:
            self._trusted[cwd] = self._decide_trust(cwd)
        settings.enter(cwd, self._trusted[cwd])
        self.resources = Resources(settings)
        if self.mcp:
            self.mcp.close()
        self.mcp, sources = None, self._without_flow_tools(self.resources.extensions, cwd)
        loaded = self._extensions().load(sources) if sources or self._loader else {}
        self.resources.drop_replaced_mcp(loaded.get("commands", ()))
        self.catalogue = models.PiModels(settings, loaded.get("providers"))
        if "mcp" in self.resources.built_in and self.resources.has("mcp.json"):
            from emulators.dialects.pi import mcp

            self.mcp = mcp.PiMcpPool(settings, self.events)
        return loaded

    def _without_flow_tools(self, sources: list[Json], cwd: str) -> list[Json]:
        others = [source for source in sources if os.path.basename(source["path"]) != "pi_tools.cjs"]
        if others == sources or not os.environ.get("HMZ_PI_TOOLS"):
            return sources
        from emulators.dialects.pi.flow_tools import FlowTools

        self._flow_tools = self._flow_tools or FlowTools(cwd)
        return others

    def _decide_trust(self, cwd: str) -> bool:
        answer = None
        if trust.needs_decision(self.settings, cwd):
            self.settings.enter(cwd, trusted=False)
            if sources := self._without_flow_tools(Resources(self.settings).extensions, cwd):
                answer = self._extensions().ask_trust(sources, cwd)
        return trust.is_trusted(self.settings, cwd) if answer is None else answer

    def _extensions(self) -> ExtensionLoader:
        from emulators.dialects.pi.extensions.loader import ExtensionLoader

        self._loader = self._loader or ExtensionLoader(self.settings, self.events, self._extension_api(self))
        return self._loader

    def _open(self, store: PiStore, cwd: str) -> None:
        resumed = bool(store.messages())
        stored_levels = store.levels() if resumed else []
        model, level = self.catalogue.choose(resumed, store.last_model() if resumed else None)
        level = level or (stored_levels[-1] if stored_levels else models.configured_level(self.settings, model))
        level = models.clamp(model, self.settings.arguments.level or level or "medium")
        if not resumed and model is not models.UNKNOWN:
            store.add("model_change", provider=model["provider"], modelId=model["id"])
        if not stored_levels:
            store.add("thinking_level_change", thinkingLevel=level)
        session = PiSession(store, cwd, self.resources, self.events, self.mcp)
        session.conversation.select(model)
        session.effort = level
        self.session, self.conversation = session, session.conversation
        self._add_tools()

    def _add_tools(self) -> None:
        if self._flow_tools:
            self._flow_tools.add_to(self.conversation.toolbox, self.session.wait)
        if self._loader:
            self._loader.bind()


def _first_store(settings: PiSettings) -> tuple[PiStore, str | None]:
    """Returns the session to open, and the id of the one that it was forked from."""
    arguments, directory = settings.arguments, SessionDirectory(settings, settings.cwd)
    id = arguments.get("--session-id")
    if "--no-session" in arguments:
        return directory.create(id), None
    if wanted := arguments.get("--fork"):
        if id and directory.find(id):
            raise Refusal(f"Session already exists with id '{id}'")
        return directory.fork(directory.search(wanted)[0], id)
    if wanted := arguments.get("--session"):
        path, here = directory.search(wanted)
        if here:
            return directory.resume(path), None
        settings.process.wire.error(f"Session found in different project: {header_of(path).get('cwd')}\n")
        settings.process.wire.error("Fork this session into current directory? [y/N] ")
        if next(settings.process.lines(), "").lower() not in ("y", "yes"):  # pi reads this from stdin in every mode
            raise Refusal("Aborted.", 0)
        return directory.fork(path, None)
    if "--resume" in arguments:
        raise NotEmulated("the session picker of --resume")
    existing = directory.latest() if "--continue" in arguments else id and directory.find(id)
    if id and not existing:
        settings.warn(f"No project session found with id '{id}'; creating a new session with that id.")
    return directory.resume(existing) if existing else directory.create(id), None

"""The directories that opencode works in, and what all of them share in one process."""

from __future__ import annotations

import os
from _thread import RLock

from emulators import files
from emulators.dialects.opencode import frames, permissions, settings
from emulators.dialects.opencode.models import ModelCatalogue
from emulators.dialects.opencode.spec import SPEC
from emulators.dialects.opencode.store import OpencodeStore
from emulators.engine.process import Process
from emulators.hints import TYPE_CHECKING, Callable, Json, Wait
from emulators.runtime import waiting
from emulators.toolkit.config import ancestors, git_root

if TYPE_CHECKING:
    from emulators.dialects.opencode.mcp import OpencodeMcpPool
    from emulators.dialects.opencode.plugins import Plugins
    from emulators.protocols.mcp import McpClient


BASE62 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
#: Turns a byte into a digit.
BYTE_DIGITS = (BASE62 * 5)[:256].encode()
STAMPS = 1 << 48


class OpencodeContext:
    def __init__(self, process: Process, data: str, pure: bool, call_route: Callable[[str, str, Json], object]):
        self.process = process
        self.ids = process.ids
        self.version: str = process.settings.get("version", SPEC.version)
        #: Whether plugins are left out.
        self.pure = pure
        #: Answers a plugin's `client`, given the directory, the route's name in the SDK and the call's options.
        self.call_route = call_route
        #: The folder of the store and of saved tool output.
        self.data = data
        self.config_home = process.named_home("XDG_CONFIG_HOME", "opencode")
        self.store = OpencodeStore(data, process)
        #: Where `serve` listens.
        self.url = "http://localhost:4096"
        #: The views. Each gets every event's project, type and properties, on the thread that made it.
        self.listeners: list[Callable[[Project, str, Json], object]] = []
        self.projects: dict[str, Project] = {}
        self.lock = RLock()
        self._stamp, self._stamp_lock = 0, RLock()

    def new_id(self, prefix: str) -> str:
        """Makes an id. Ids sort from the oldest to the newest, and those of sessions the other way."""
        with self._stamp_lock:
            stamp = self._stamp = max(self._stamp, self.ids.now() * 4096) + 1
        tail = bytes.fromhex(self.ids.hex(28)).translate(BYTE_DIGITS).decode()
        return f"{prefix}_{(~stamp if prefix == 'ses' else stamp) % STAMPS:012x}{tail}"

    def server_error(self) -> Json:
        """What a client is told of a request that went wrong inside opencode."""
        message = "Unexpected server error. Check server logs for details."
        return frames.error("UnknownError", message, ref=f"err_{self.ids.hex(8)}")

    def project(self, directory: str) -> Project:
        directory = os.path.realpath(directory)
        with self.lock:
            if directory not in self.projects:
                self.projects[directory] = Project(self, directory)
            return self.projects[directory]


class Project:
    """One directory: its worktree, config, agents, plugins and MCP servers, and its requests to the client."""

    def __init__(self, context: OpencodeContext, directory: str) -> None:
        self.context = context
        self.directory = directory
        top = git_root(directory)
        self.in_git = top is not None
        self.worktree = top or "/"
        self.ancestors = ancestors(directory, top)
        # The real id is the root commit's, and asking git for that would cost as much as the whole turn.
        self.id = (files.digest(os.fsencode(self.worktree)) * 2)[:40] if top else "global"
        if self.worktree.startswith(f"{context.data}/worktree/"):  # made by the server, in a folder named by the id
            self.id = os.path.basename(os.path.dirname(self.worktree))
        searched = [] if settings.is_set("OPENCODE_DISABLE_PROJECT_CONFIG") else self.ancestors
        self.folders = settings.folders(context.process, context.config_home, searched)
        self.layers = settings.layers(context.process, context.config_home, directory, searched, self.folders)
        self._configure(settings.combine(self.layers))
        #: What the client has allowed "always".
        self.approved: permissions.Rules = []
        #: Permission requests and questions by id, each with a list for its answer. An aborted turn's stay.
        self.requests: dict[str, tuple[Json, list[Json]]] = {}
        #: A file's content before and after, by the id of the call that asks to change it; for a patch, also its path.
        self.proposals: dict[str, tuple[str, str]] = {}
        self.plugins: Plugins | None = None
        #: The prompts of the MCP servers, by their names as commands; None until they are listed.
        self.mcp_prompts: dict[str, tuple[McpClient, Json]] | None = None
        self._mcp: OpencodeMcpPool | None = None
        self._mcp_lock, self._start_lock, self._answer_lock = RLock(), RLock(), RLock()
        self._started = False

    def _configure(self, config: Json) -> None:
        self.config = config
        self.skill_files = settings.skill_files(config, self.ancestors, self.folders)
        self.agents = permissions.agents(config, self.context.data, self.worktree, self.skill_files)
        self.models = ModelCatalogue(config, self.context.process.settings)

    def start(self) -> None:
        """Loads the plugins and custom tools, if there are any. `--pure` leaves out only the plugins."""
        with self._start_lock:
            if self._started:
                return
            self._started = True
            entries = [] if self.context.pure else self.config["plugin"]
            tools = [path for folder in self.folders for path in settings.modules(folder, "tool")]
            if tools or entries:
                from emulators.dialects.opencode.plugins import Plugins

                now = self.context.ids.now()
                about = {"id": self.id, "worktree": self.worktree, "time": {"created": now, "updated": now}}
                about |= {"sandboxes": []} | ({"vcs": "git"} if self.in_git else {})
                given = {"directory": self.directory, "worktree": self.worktree, "project": about}
                given["serverUrl"] = self.context.url
                self.plugins = Plugins(self.context.process, given, entries, tools, self.context.call_route)
                self._configure(self.plugins.changed_config(self.config))
                self.plugins.change_models(self.models)

    def stop(self) -> None:
        if self.plugins:
            self.plugins.dispose()
        if self._mcp:
            self._mcp.close()

    def save(self) -> None:
        self.context.store.save_project(self.id, self.worktree, "git" if self.in_git else None)

    def publish(self, kind: str, /, **properties: object) -> None:
        if self.plugins:
            self.plugins.notify({"id": self.context.new_id("evt"), "type": kind, "properties": properties})
        for listener in self.context.listeners:
            listener(self, kind, properties)

    def mcp(self) -> OpencodeMcpPool:
        """The MCP servers, which are started at their first use."""
        with self._mcp_lock:
            if self._mcp is None:
                from emulators.dialects.opencode.mcp import OpencodeMcpPool

                self._mcp = OpencodeMcpPool(
                    self.context.process,
                    self.directory,
                    self.context.version,
                    lambda server: self.publish("mcp.tools.changed", server=server),
                )
                self._mcp.connect(self.config.get("mcp", {}))
            return self._mcp

    @property
    def has_mcp(self) -> bool:
        return bool(self._mcp or self.config.get("mcp"))

    @property
    def takes_snapshots(self) -> bool:
        return bool(self.in_git and self.config.get("snapshot", True))

    def relative(self, path: str) -> str:
        return "" if path == self.worktree else os.path.relpath(path, self.worktree)

    def contains(self, path: str) -> bool:
        """Whether the path is in the directory or the worktree. Outside a repository only the first counts."""
        root = self.worktree if self.in_git else self.directory
        return f"{path}/".startswith(os.path.join(root, ""))

    def primary_agents(self) -> list[str]:
        return [name for name, agent in self.agents.items() if agent["mode"] != "subagent" and not agent.get("hidden")]

    def sorted_agents(self) -> dict[str, Json]:
        """The agents by name, with the default one first."""
        first = self.default_agent()
        return dict(sorted(self.agents.items(), key=lambda item: (item[0] != first, item[0])))

    def default_agent(self) -> str:
        return str(self.config.get("default_agent") or next(iter(self.primary_agents()), "build"))

    # Requests to the client

    def ask(self, kind: str, request: Json, wait: Wait) -> Json:
        """Publishes a "permission" request or a "question", and waits for `answer`."""
        id = self.context.new_id(kind[:3])
        request, answers = self.requests[id] = {"id": id, **request}, []
        self.publish(f"{kind}.asked", **request)
        with waiting.WaitingFor(f"an answer to its request {kind}.asked"):
            wait(lambda: answers)
        return answers[0]

    def answer(self, id: str, event: str, message: str | None = None, **fields: object) -> bool:
        """Hands over the client's answer, and publishes it as that event. False if there is no such request."""
        with self._answer_lock:
            is_of_kind = id[:3] == event[:3]  # "per" or "que"
            if not is_of_kind or not (found := self.requests.pop(id, None)):
                return False
            request, reply = found[0], fields.get("reply")
            if reply == "always":
                self.approved += permissions.rules({request["permission"]: dict.fromkeys(request["always"], "allow")})
            others = [one for one in list(self.requests.values()) if one[0]["sessionID"] == request["sessionID"]]
            settled = [found, *(self.requests.pop(one["id"]) for one, _ in others if self._settles(reply, one))]
        for asked, _ in settled:
            self.publish(event, sessionID=asked["sessionID"], requestID=asked["id"], **fields)
        for asked, answers in settled:
            answers.append({**fields, "message": message if asked is request else None})
        waiting.wake()
        return True

    def reply(self, id: str, reply: str, message: str | None = None) -> bool:
        return self.answer(id, "permission.replied", message, reply=reply)

    def _settles(self, reply: object, other: Json) -> bool:
        """A rejection holds for the session's other permission requests too, and "always" for those that it covers."""
        if "permission" not in other:
            return False
        if reply != "always":
            return reply == "reject"
        rules = (permissions.deciding(other["permission"], pattern, self.approved) for pattern in other["patterns"])
        return all(rule["action"] == "allow" for rule in rules)

"""One directory as opencode sees it: its worktree, config, agents and plugins, and what waits for the client."""

from __future__ import annotations

import os
from _thread import RLock

from emulators import files
from emulators.dialects.opencode import permissions, settings
from emulators.dialects.opencode.models import Models
from emulators.runtime.pending import Pending
from emulators.toolkit.config import ancestors, git_root

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.opencode.app import App
    from emulators.dialects.opencode.hooks import Plugins
    from emulators.dialects.opencode.permissions import Rules
    from emulators.dialects.opencode.servers import Servers
    from emulators.runtime.waiting import Wait
    from emulators.types import Json

PLUGIN_FOLDERS = ("plugin", "plugins", "tool", "tools")


class Project:
    def __init__(self, app: App, directory: str) -> None:
        self.app = app
        self.directory = directory
        top = git_root(directory)
        self.in_git = top is not None
        self.worktree = top or "/"
        self.ancestors = ancestors(directory, top)
        # The real id is the root commit's, and asking git for that would cost as much as the whole turn.
        self.id = (files.digest(os.fsencode(self.worktree)) * 2)[:40] if top else "global"
        self.folders = settings.folders(app.config_home, self.ancestors)
        self.config: Json = {}
        self.agents: dict[str, Json] = {}
        self.configure(settings.load(app.config_home, self.ancestors, self.folders))
        #: What the client has allowed "always".
        self.approved: Rules = []
        #: Permission requests and questions by id. As in opencode, those of an aborted turn stay.
        self.asked: dict[str, Json] = {}
        self.plugins: Plugins | None = None
        self._answers = Pending()
        self._servers: Servers | None = None
        self._connecting, self._starting = RLock(), RLock()
        self._started = False

    def configure(self, config: Json) -> None:
        self.config = config
        self.agents = permissions.agents(config, self.app.data, self.worktree)
        self.models = Models(config, self.app.process.settings)

    def start(self) -> None:
        """Loads the plugins, if there are any. Probes never get here."""
        with self._starting:
            started, self._started = self._started, True
            folders = (os.path.join(folder, name) for folder in self.folders for name in PLUGIN_FOLDERS)
            if not started and (self.config.get("plugin") or any(map(os.path.isdir, folders))):
                from emulators.dialects.opencode import hooks

                self.plugins = hooks.load(self)

    def stop(self) -> None:
        if self.plugins:
            self.plugins.settle()
        for name in list(self._servers.status) if self._servers else ():
            self.servers().remove(name)

    def save(self) -> None:
        self.app.store.save_project(self.id, self.worktree, "git" if self.in_git else None)

    def publish(self, kind: str, properties: Json) -> None:
        if self.plugins:
            self.plugins.notify(kind, properties)
        for listener in self.app.listeners:
            listener(self, kind, properties)

    def servers(self) -> Servers:
        """The MCP servers, which are started at their first use."""
        with self._connecting:
            if self._servers is None:
                from emulators.dialects.opencode.servers import Servers

                self._servers = Servers(self)
            return self._servers

    @property
    def has_servers(self) -> bool:
        return bool(self._servers or self.config.get("mcp"))

    def relative(self, path: str) -> str:
        return "" if path == self.worktree else os.path.relpath(path, self.worktree)

    def holds(self, path: str) -> bool:
        """Whether the path is in the directory or the worktree. Outside a repository only the first counts."""
        root = self.worktree if self.in_git else self.directory
        return f"{path}/".startswith(os.path.join(root, ""))

    def default_agent(self) -> str:
        primary = [
            name for name, agent in self.agents.items() if agent["mode"] != "subagent" and not agent.get("hidden")
        ]
        return str(self.config.get("default_agent") or next(iter(primary), "build"))

    # Requests to the client

    def ask(self, kind: str, request: Json, wait: Wait) -> Json:
        """Publishes a "permission" request or a "question", and waits for `answer`."""
        id = self.app.new_id(kind[:3])
        asked = self.asked[id] = {"id": id, **request}
        return self._answers.ask(id, lambda: self.publish(f"{kind}.asked", asked), wait) or {}

    def answer(self, id: str, event: str, fields: Json, message: str | None = None) -> bool:
        """Hands over the client's answer, and publishes it as that event. False if there is no such request."""
        request = self.asked.pop(id, None) if id[:3] == event[:3] else None
        if request is None:
            return False
        if fields.get("reply") == "always":
            self.approved += permissions.rules({request["permission"]: dict.fromkeys(request["always"], "allow")})
        self.publish(event, {"sessionID": request["sessionID"], "requestID": id, **fields})
        self._answers.answer(id, {**fields, "message": message})
        return True

    def reply(self, id: str, reply: str, message: str | None = None) -> bool:
        return self.answer(id, "permission.replied", {"reply": reply}, message)

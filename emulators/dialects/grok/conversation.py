"""A conversation's state, and the updates that it sends and stores."""

from __future__ import annotations

import os
from itertools import count

from emulators.dialects.grok import models, toolbox
from emulators.dialects.grok.calls import NAMES
from emulators.dialects.grok.client import GrokClient, TurnEnding
from emulators.dialects.grok.settings import GrokSettings
from emulators.dialects.grok.store import GrokStore
from emulators.hints import TYPE_CHECKING, Json

if TYPE_CHECKING:
    from emulators.protocols.mcp_pool import McpPool

UPDATE, NOTICE, STORED_NOTICE = "session/update", "_x.ai/session_notification", "_x.ai/session/update"
TITLE_WORDS = 10


class GrokConversation:
    def __init__(self, settings: GrokSettings, store: GrokStore, client: GrokClient) -> None:
        self.settings, self.store, self.client = settings, store, client
        self.process, self.ids, self.id, self.cwd = settings.process, settings.process.ids, store.id, settings.cwd
        self.summary = store.summary() or {"created_at": self.ids.iso(), "session_summary": "", "num_messages": 0}
        self.models = models.offered(self.process.settings)
        wished = self.summary.get("current_model_id"), os.environ.get("GROK_DEFAULT_MODEL")
        self.model, self.effort = self.models[0], models.DEFAULT_EFFORT
        self.choose(next(filter(None, wished), settings.get("models", "default")), None)
        self.choose(None, self.summary.get("reasoning_effort") or settings.get("models", "default_reasoning_effort"))
        self.always_approves = settings.always_approves()
        self.allows_edits = False
        self.tools = toolbox.offered(self.process, settings.arguments)
        self.skills, self.hook_files = settings.skills(), settings.hook_files()
        self.commands = [*toolbox.commands([*self.tools, "hooks" if self.hook_files else ""]), *self.skills]
        self.servers: McpPool | None = None
        self.todos: dict[str, Json] = {}
        #: The files that the turn has changed through the client.
        self.changed: list[str] = []
        #: Set by what ends the turn early.
        self.ending: TurnEnding | None = None
        #: What each update says of the turn and of its model message.
        self.turn: Json = {}
        self.tokens = 0
        rows = store.rows()
        self.prompts = len({str(row["params"]["update"].get("_meta")) for row in rows if is_prompt(row)})
        self._events = count(len(rows))

    def choose(self, model: object, effort: object) -> None:
        """Takes what is valid of the two."""
        self.model = str(model) if model in self.models else self.model
        fitting = (one for one in (effort, self.effort, models.DEFAULT_EFFORT) if one in models.efforts(self.model))
        self.effort = str(next(fitting))

    def save(self, **changes: object) -> None:
        self.summary |= {"info": {"id": self.id, "cwd": self.cwd}, "updated_at": self.ids.iso(), **changes}
        self.store.summarise(self.summary | {"current_model_id": self.model, "reasoning_effort": self.effort})

    def stamp(self) -> Json:
        return {"eventId": f"{self.id}-{next(self._events)}", "agentTimestampMs": self.ids.now()}

    def send(self, method: str, update: Json, meta: Json | None = None) -> None:
        self.client.notify(method, {"sessionId": self.id, "update": update} | ({"_meta": meta} if meta else {}))

    def keep(self, method: str, update: Json, meta: Json) -> None:
        params = {"sessionId": self.id, "update": update, "_meta": meta}
        self.store.updates.append({"timestamp": self.ids.now() // 1000, "method": method, "params": params})
        self.summary["num_messages"] = self.summary.get("num_messages", 0) + 1

    def meta(self, kind: str, **more: object) -> Json:
        name = kind.title().replace("_", "")
        return {"totalTokens": self.tokens, **self.stamp(), **self.turn, "updateType": name, **more}

    def update(self, kind: str, fields: Json, about: Json) -> None:
        """Stores and sends an update of ACP's own."""
        update, meta = {"sessionUpdate": kind, **fields}, self.meta(kind, updateParams=about)
        self.keep(UPDATE, update, meta)
        self.send(UPDATE, update, meta)

    def notice(self, kind: str, /, **fields: object) -> None:
        """Sends an update of grok's own."""
        self.send(NOTICE, {"sessionUpdate": kind, **fields})

    def kept_notice(self, kind: str, fields: Json, more: Json | None = None) -> None:
        update, meta = {"sessionUpdate": kind, **fields}, self.stamp() | (more or {})
        self.keep(STORED_NOTICE, update, meta)
        self.send(NOTICE, update, meta)

    def show_commands(self) -> None:
        listed = list(map(command, self.commands))
        tools = [*self.tools, *(self.servers.tools(NAMES.server_tool) if self.servers else ())]
        kind = "available_commands_update"
        update = {"sessionUpdate": kind, "availableCommands": listed, "_meta": {"tools": tools}}
        self.send(UPDATE, update, self.meta(kind, updateParams={"commandsCount": len(listed)}))

    def add_prompt(self, text: str, blocks: list[Json]) -> None:
        about = {"modelId": self.model, "promptIndex": self.prompts}
        self.prompts += 1
        for block in blocks:
            self.keep(UPDATE, {"sessionUpdate": "user_message_chunk", "content": block, "_meta": about}, self.stamp())
        if not self.summary.get("session_summary"):
            title = " ".join(text[:1000].split()[:TITLE_WORDS])
            self.save(session_summary=title, generated_title=title)
            self.notice("session_summary_generated", session_summary=title)
            self.send(UPDATE, {"sessionUpdate": "session_info_update", "title": title})


def command(name: str) -> Json:
    hint = toolbox.COMMANDS.get(name, ("", ""))[0]
    return {"name": name, "description": f"Run /{name}", "input": {"hint": hint} if hint else None}


def is_prompt(row: Json) -> bool:
    return bool(row["params"]["update"]["sessionUpdate"] == "user_message_chunk")

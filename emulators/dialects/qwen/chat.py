"""A conversation's state, apart from how it is shown."""

from __future__ import annotations

import os

from emulators import files
from emulators.dialects.qwen import catalogue, flags
from emulators.dialects.qwen.calls import STRUCTURED
from emulators.dialects.qwen.rules import Rules
from emulators.dialects.qwen.settings import Settings
from emulators.dialects.qwen.spec import SPEC
from emulators.dialects.qwen.store import ChatStore
from emulators.engine.process import Process
from emulators.errors import Refusal
from emulators.hints import TYPE_CHECKING, Json
from emulators.toolkit.config import is_inside
from emulators.toolkit.flags import Arguments

if TYPE_CHECKING:
    from emulators.dialects.qwen.mcp import QwenMcpPool


class Chat:
    def __init__(self, process: Process, args: Arguments, cwd: str, can_ask: bool) -> None:
        self.args, self.cwd, self.can_ask = args, cwd, can_ask
        self.settings = settings = Settings(process, cwd)
        self.store = ChatStore(process, cwd)
        stored = settings.get("tools.approvalMode", "auto").lower().replace("_", "-")
        self.mode: str = "yolo" if "--yolo" in args else args.get("--approval-mode") or stored
        if self.mode not in flags.MODES:
            raise Refusal(f"Invalid approval mode: {self.mode}. Valid values are: {', '.join(flags.MODES)}")
        from_env = os.environ.get("OPENAI_MODEL") or os.environ.get("QWEN_MODEL")
        self.model: str = args.get("--model") or settings.get("model.name", "") or from_env or SPEC.model
        self.effort: str | None = settings.get("model.reasoningEffort", "") or None
        self.rules = Rules(settings, args)
        if not can_ask:
            self.rules.deny_unattended(self.mode)
        self.schema: Json | None = None
        #: The tools that this kind of client does not get.
        self.absent = [] if can_ask else ["ask_user_question", "enter_plan_mode", "exit_plan_mode"]
        self.agents = catalogue.AGENTS
        #: The servers that the client has given, and all of them once they are started.
        self.given_servers: Json = {}
        self.servers: QwenMcpPool | None = None
        #: The size and time of each file when the model last saw it, and whether that was by reading all of it.
        self.seen: dict[str, tuple[tuple[int, int], bool]] = {}

    def tools(self) -> list[str]:
        own = [tool for tool in catalogue.TOOLS if tool not in self.absent]
        more = [STRUCTURED] if self.schema is not None else []
        return list(filter(self.rules.enabled, [*own, *more, *(self.servers.named() if self.servers else ())]))

    def contains(self, path: str) -> bool:
        """Whether the path is in the workspace."""
        stored = [folder for folder, _ in self.settings.gathered("context.includeDirectories")]
        folders = [self.cwd, *map(str, stored), *self.args.listed("--include-directories")]
        return is_inside(path, (os.path.join(self.cwd, files.expand_home(folder)) for folder in folders))

"""What a session and its subagents share: the client's choices, its servers, and the session file."""

from __future__ import annotations

from emulators.dialects.acp_agent.store import SessionFiles
from emulators.hints import TYPE_CHECKING, Json
from emulators.protocols.acp_view import AcpView

if TYPE_CHECKING:
    from emulators.protocols.mcp_pool import McpPool


class AcpState:
    def __init__(self, view: AcpView, files: SessionFiles, offers: Json, choices: Json) -> None:
        self.view = view
        self.files = files
        #: The client's capabilities, and its value for each config option.
        self.offers = offers
        self.choices = choices
        self.servers: McpPool | None = None
        #: For each tool that the client has decided on for good: whether it is allowed.
        self.always: dict[str, bool] = {}
        self.cost = 0.0

    def keep(self, *rows: Json) -> None:
        self.files.append(self.view.session, *rows)

"""The methods that ACP gives a client, and the parameters that open a session."""

from emulators.engine.surface import SurfaceSection
from emulators.protocols.acp import REQUESTS

METHODS = SurfaceSection(
    "method",
    emulated=" ".join([*REQUESTS, "session/cancel"]),
    not_emulated="""$/cancel_request auth/status logout mcp/message providers/disable providers/list providers/set
        session/archive session/delete session/options session/set_title session/status session/unarchive""",
)
PARAMETERS = SurfaceSection(
    "session parameter",
    emulated="cwd mcpServers sessionId systemPrompt",
    inert="_meta",
    not_emulated="additionalDirectories configOptions cursorId",
)
SURFACE = (METHODS, PARAMETERS)

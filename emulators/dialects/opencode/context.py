"""What all the projects and conversations of one opencode process share."""

from __future__ import annotations

from _thread import RLock

from emulators.dialects.opencode import frames
from emulators.dialects.opencode.spec import SPEC
from emulators.dialects.opencode.store import OpencodeStore

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from emulators.engine.process import Process
    from emulators.types import Json

    #: Answers a plugin's `client`, given the directory, the route's name in the SDK and the call's options.
    CallRoute = Callable[[str, str, Json], object]

BASE62 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
STAMPS = 1 << 48


class OpencodeContext:
    def __init__(self, process: Process, data: str, pure: bool, call_route: CallRoute) -> None:
        self.process = process
        self.ids = process.ids
        self.version: str = process.settings.get("version", SPEC.version)
        #: Whether plugins are left out.
        self.pure = pure
        self.call_route = call_route
        #: The folder of the store and of saved tool output.
        self.data = data
        self.config_home = process.named_home("XDG_CONFIG_HOME", "opencode")
        self.store = OpencodeStore(data, process)
        #: Where `serve` listens.
        self.url = "http://localhost:4096"
        #: Whether the model is offered the `question` tool.
        self.takes_questions = True
        self._stamp, self._stamp_lock = 0, RLock()

    def new_id(self, prefix: str) -> str:
        """Makes an id. Ids sort from the oldest to the newest, and those of sessions the other way."""
        with self._stamp_lock:
            stamp = self._stamp = max(self._stamp, self.ids.now() * 4096) + 1
        tail = "".join(BASE62[byte % 62] for byte in bytes.fromhex(self.ids.hex(28)))
        return f"{prefix}_{(~stamp if prefix == 'ses' else stamp) % STAMPS:012x}{tail}"

    def server_error(self) -> Json:
        """What a client is told of a request that went wrong inside opencode."""
        message = "Unexpected server error. Check server logs for details."
        return frames.error("UnknownError", message, ref=f"err_{self.ids.hex(8)}")

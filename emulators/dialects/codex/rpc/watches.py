"""The requests that watch a file, or the entries of a folder. The emulator polls."""

import contextlib
import os

from emulators.dialects.codex.client import InvalidRequest
from emulators.dialects.codex.rpc.connection import AppServer
from emulators.dialects.codex.rpc.params import PATH
from emulators.dialects.codex.validation import struct
from emulators.protocols.jsonrpc import RpcRequest
from emulators.runtime import waiting

#: codex too gathers the changes of this long into one notification.
POLL_SECONDS = 0.2
#: The request that has started each watch, by the watch's id.
_watches: dict[str, RpcRequest] = {}


def watch(app: AppServer, request: RpcRequest) -> None:
    id, path = request.params["watchId"], os.path.normpath(request.params["path"])
    if id in _watches:
        raise InvalidRequest(f"watchId already exists: {id}")

    def poll(before: dict[str, object]) -> None:
        while not waiting.wait(lambda: _watches.get(id) is not request, POLL_SECONDS):
            now = _states(path)
            if changed := sorted(one for one in before | now if before.get(one) != now.get(one)):
                app.notify("fs/changed", {"watchId": id, "changedPaths": changed})
            before = now

    _watches[id], first = request, _states(path)
    request.reply({"path": path})
    waiting.spawn(poll, first)


def unwatch(app: AppServer, request: RpcRequest) -> None:
    _watches.pop(request.params["watchId"], None)
    request.reply()


def _states(path: str) -> dict[str, object]:
    """What tells whether the path, or an entry of it, has changed. What a subfolder holds does not count."""
    paths, states = [path], dict[str, object]()
    with contextlib.suppress(OSError, ValueError):
        paths += [os.path.join(path, name) for name in os.listdir(path)]
    for one in paths:
        with contextlib.suppress(OSError, ValueError):
            found = os.lstat(one)
            states[one] = (found.st_ino, found.st_mode, os.path.isdir(one) or (found.st_ctime_ns, found.st_size))
    return states


METHODS = {
    "fs/watch": (watch, struct("FsWatchParams", {"watchId": str, "path": PATH})),
    "fs/unwatch": (unwatch, struct("FsUnwatchParams", {"watchId": str})),
}

"""The requests that read and change files. No sandbox applies to them."""

import base64
import errno
import os
import re
import shutil
import stat
from collections.abc import Callable

from emulators import files
from emulators.dialects.codex.client import InvalidRequest
from emulators.dialects.codex.rpc.connection import AppServer
from emulators.dialects.codex.rpc.params import PATH
from emulators.dialects.codex.validation import struct
from emulators.hints import Json
from emulators.protocols.jsonrpc import INTERNAL_ERROR, RpcRequest
from emulators.toolkit.edits import MAX_FILE_BYTES
from emulators.toolkit.rust import os_error


def decoded(text: str) -> bytes:
    """Decodes base64 as strictly as codex does. Raises ValueError with its message."""
    body = text.rstrip("=")
    if wrong := re.search(r"[^A-Za-z0-9+/]", body):
        raise ValueError(f"Invalid symbol {wrong[0].encode(errors='replace')[0]}, offset {wrong.start()}.")
    if len(body) % 4 == 1:
        raise ValueError(f"Invalid input length: {len(body)}")
    if len(text) - len(body) != -len(body) % 4:
        raise ValueError("Invalid padding")
    if base64.b64encode(data := base64.b64decode(text)).decode() != text:
        raise ValueError(f"Invalid last symbol {ord(body[-1])}, offset {len(body) - 1}.")
    return data


def read_file(params: Json) -> Json:
    found = os.stat(path := params["path"])
    if not stat.S_ISREG(found.st_mode):
        raise InvalidRequest(f"path `{path}` is not a file")
    if found.st_size > MAX_FILE_BYTES:
        raise OSError(errno.EFBIG, os.strerror(errno.EFBIG))
    return {"dataBase64": base64.b64encode(files.read(path)).decode()}


def write_file(params: Json) -> None:
    try:
        data = decoded(params["dataBase64"])
    except ValueError as error:
        raise InvalidRequest(f"fs/writeFile requires valid base64 dataBase64: {error}", violation=True) from None
    files.overwrite(params["path"], data, os.O_NONBLOCK)


def create_directory(params: Json) -> None:
    if params.get("recursive") is False:
        os.mkdir(params["path"])
    else:
        os.makedirs(params["path"], exist_ok=True)


def get_metadata(params: Json) -> Json:
    found = os.stat(path := params["path"])
    kind = _kind(path)
    created = int(getattr(found, "st_birthtime", 0) * 1000)
    times = {"createdAtMs": created, "modifiedAtMs": found.st_mtime_ns // 1_000_000}
    return {**kind, "isSymlink": os.path.islink(path), **times, "sizeBytes": found.st_size if kind["isFile"] else None}


def read_directory(params: Json) -> Json:
    paths = {name: os.path.join(params["path"], name) for name in os.listdir(params["path"])}
    return {"entries": [{"fileName": name, **_kind(path)} for name, path in paths.items() if os.path.exists(path)]}


def remove(params: Json) -> None:
    if params.get("force") is not False and not os.path.lexists(params["path"]):
        return
    if not stat.S_ISDIR(os.lstat(path := params["path"]).st_mode):
        os.remove(path)
    elif params.get("recursive") is False:
        os.rmdir(path)
    else:
        shutil.rmtree(path)


def copy(params: Json) -> None:
    source, target = params["sourcePath"], params["destinationPath"]
    if stat.S_ISDIR(mode := os.lstat(source).st_mode):
        if not params.get("recursive"):
            raise InvalidRequest("fs/copy requires recursive: true when sourcePath is a directory")
        if f"{os.path.realpath(target)}/".startswith(os.path.join(os.path.realpath(source), "")):
            raise InvalidRequest("fs/copy cannot copy a directory to itself or one of its descendants")
    elif not (stat.S_ISREG(mode) or stat.S_ISLNK(mode)):
        raise InvalidRequest("fs/copy only supports regular files, directories, and symlinks")
    _copy(source, target)


def _copy(source: str, target: str) -> None:
    if os.path.islink(source):
        os.symlink(os.readlink(source), target)
    elif os.path.isdir(source):
        os.makedirs(target, exist_ok=True)
        for name in os.listdir(source):
            _copy(os.path.join(source, name), os.path.join(target, name))
    elif os.path.isfile(source):
        flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_NONBLOCK
        with open(source, "rb") as original, open(os.open(target, flags), "wb") as duplicate:
            shutil.copyfileobj(original, duplicate)
        shutil.copymode(source, target)


def _kind(path: str) -> Json:
    return {"isDirectory": os.path.isdir(path), "isFile": os.path.isfile(path)}


def _handler(operation: Callable[[Json], Json | None]) -> Callable[[AppServer, RpcRequest], None]:
    def handle(app: AppServer, request: RpcRequest) -> None:
        paths = {key: request.params.get(key) for key in ("path", "sourcePath", "destinationPath")}
        tidied = {key: os.path.normpath(path) for key, path in paths.items() if isinstance(path, str)}
        try:
            result = operation(request.params | tidied)
        except OSError as error:
            raise InvalidRequest(os_error(error), code=INTERNAL_ERROR) from None
        except ValueError:
            raise InvalidRequest("file name contained an unexpected NUL byte") from None
        request.reply(result)

    return handle


_ONE = {"path": PATH}
_RECURSIVE = {"recursive?": bool}
METHODS = {
    "fs/readFile": (_handler(read_file), struct("FsReadFileParams", _ONE)),
    "fs/writeFile": (_handler(write_file), struct("FsWriteFileParams", _ONE | {"dataBase64": str})),
    "fs/createDirectory": (_handler(create_directory), struct("FsCreateDirectoryParams", _ONE | _RECURSIVE)),
    "fs/getMetadata": (_handler(get_metadata), struct("FsGetMetadataParams", _ONE)),
    "fs/readDirectory": (_handler(read_directory), struct("FsReadDirectoryParams", _ONE)),
    "fs/remove": (_handler(remove), struct("FsRemoveParams", _ONE | _RECURSIVE | {"force?": bool})),
    "fs/copy": (_handler(copy), struct("FsCopyParams", {"sourcePath": PATH, "destinationPath": PATH} | _RECURSIVE)),
}

"""The routes that list, read and search a directory's files."""

import os
from base64 import b64encode

from emulators import files
from emulators.dialects.opencode import media
from emulators.dialects.opencode.serve.request import ApiError, ApiRequest
from emulators.dialects.opencode.tools.search import files_under
from emulators.errors import NotEmulated
from emulators.toolkit import edits, rust_regex, search
from emulators.toolkit.config import read_text
from emulators.toolkit.ignores import IgnoreRules
from emulators.types import Json

FOUND_LINES = 10


def listed(request: ApiRequest) -> list[Json]:
    project = request.project
    root = project.worktree if project.in_git else project.directory
    text = "\n".join(read_text(os.path.join(root, name)) or "" for name in (".gitignore", ".ignore"))
    rules = IgnoreRules(text.splitlines())
    found = []
    for entry in entries(request, request.text("path")):
        absolute = os.path.normpath(os.path.join(project.directory, entry["path"]))
        ignored = rules.covers(os.path.relpath(absolute, root) + "/" * (entry["type"] == "directory"))
        found.append({"name": os.path.basename(absolute), "absolute": absolute, "ignored": ignored} | entry)
    return found


def entries(request: ApiRequest, path: str) -> list[Json]:
    """What is in a folder, with the folders first. Links are left out."""
    try:
        with os.scandir(_inside(request, path)) as scan:
            found = [one for one in scan if not one.is_symlink() and (one.is_dir() or one.is_file())]
    except OSError:
        raise ApiError(500, request.app.server_error()) from None
    found.sort(key=lambda one: (one.is_file(), one.name.lower(), one.name.swapcase()))
    return [_entry(os.path.relpath(one.path, request.project.directory) + "/" * one.is_dir()) for one in found]


def content(request: ApiRequest) -> Json:
    path = request.text("path")
    if not os.path.exists(_inside(request, path)):
        return {"type": "text", "content": ""}
    data, kind = read(request, path)
    try:
        if b"\0" not in data:
            return {"type": "text", "content": data.decode("utf-8-sig").strip()}
    except UnicodeDecodeError:
        pass
    return {"type": "binary", "content": b64encode(data).decode(), "encoding": "base64", "mimeType": kind}


def read(request: ApiRequest, path: str) -> tuple[bytes, str]:
    """A file's content and its media type."""
    path = _inside(request, path)
    try:
        if os.path.isfile(path) and os.path.getsize(path) <= edits.MAX_FILE_BYTES:
            return files.read(path), media.type_by_name(path)
    except OSError:
        pass
    raise ApiError(500, request.app.server_error())


def find_text(request: ApiRequest) -> list[Json]:
    directory = request.project.directory
    try:
        pattern = rust_regex.compiled(request.text("pattern"))
        found = search.grep(pattern, files_under(directory))
    except NotEmulated as gap:
        raise request.unemulated(gap.what) from None
    except search.BadPattern:
        raise ApiError(500, request.app.server_error()) from None
    matches = []
    for path, number in [(path, number) for path, numbers in found.items() for number in numbers][:FOUND_LINES]:
        *before, line = search.lines(search.searchable(path), ends=True)[:number] or [""]
        spans = [
            {"match": {"text": one[0]}, "start": _size(line[: one.start()]), "end": _size(line[: one.end()])}
            for one in pattern.finditer(line.removesuffix("\n"))
        ]
        where = {"line_number": number, "absolute_offset": _size("".join(before)), "submatches": spans}
        matches.append({"path": {"text": os.path.relpath(path, directory)}, "lines": {"text": line}} | where)
    return matches


def find_files(request: ApiRequest) -> list[str]:
    files_only = request.choice("dirs", "true", "false") == "false"
    kind = request.choice("type", "file", "directory") or ("file" if files_only else None)
    return [entry["path"] for entry in matching(request, kind, request.number("limit", 1, 200) or 10)]


def matching(request: ApiRequest, kind: str | None, most: int) -> list[Json]:
    """The paths that have the query's letters in order. Those that have it in one piece come first."""
    query, directory = request.text("query").strip().lower(), request.project.directory
    request.app.process.unemulated("order and near matches in a file search", request.line)
    paths = {os.path.relpath(path, directory) for path in files_under(directory)}
    paths |= {f"{os.path.dirname(path)}/" for path in paths}

    def has_letters(path: str) -> bool:
        letters = iter(path.lower())
        return all(letter in letters for letter in query.replace(" ", ""))

    def rank(path: str) -> tuple[bool, bool, int, str]:
        return query not in os.path.basename(path.rstrip("/")).lower(), query not in path.lower(), len(path), path

    found = map(_entry, sorted(filter(has_letters, paths), key=rank))
    return [entry for entry in found if kind in (None, entry["type"])][:most]


def find_symbols(request: ApiRequest) -> list[Json]:
    """The real server finds none either."""
    request.text("query")
    return []


def _entry(path: str) -> Json:
    return {"path": path, "type": "directory" if path.endswith("/") else "file"}


def _size(text: str) -> int:
    return len(text.encode())


def _inside(request: ApiRequest, path: str) -> str:
    """The whole path. One that leaves the directory, also through a link, fails the request."""
    directory = request.project.directory
    path = os.path.normpath(os.path.join(directory, path))
    if "\0" in path or os.path.commonpath([directory, os.path.realpath(path)]) != directory:
        raise ApiError(500, request.app.server_error())
    return path

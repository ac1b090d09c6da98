"""The routes that list sessions. A bound that is no number is NaN, which the negated comparisons let pass."""

from math import inf

from emulators.dialects.opencode import project_rows
from emulators.dialects.opencode.serve.request import ApiRequest
from emulators.types import Json

LISTED = 100


def listed(request: ApiRequest) -> list[Json]:
    query, whole_project = request.query, request.choice("scope", "project")
    found = _filtered(request, request.app.store.sessions(project_id=request.project.id))
    if path := query.get("path"):
        found = [info for info in found if f"{info.get('path')}/".startswith(f"{path}/")]
    elif query.get("directory") and not whole_project and path is None:
        found = [info for info in found if info["directory"] == request.project.directory]
    return found[: _limit(request)]


def listed_everywhere(request: ApiRequest) -> list[Json]:
    """The sessions of all projects, in pages."""
    store, archived = request.app.store, request.choice("archived", "true", "false") == "true"
    before, most = request.any_number("cursor") or inf, _limit(request)
    found = [
        info
        for info in _filtered(request, store.sessions())
        if (archived or "archived" not in info["time"])
        and not info["time"]["updated"] >= before
        and (not request.query.get("directory") or info["directory"] == request.project.directory)
    ]
    if most and len(found) > most:
        request.headers["x-next-cursor"] = str(found[most - 1]["time"]["updated"])
    known, keys = project_rows.projects(request.app), ("id", "name", "worktree")
    projects = {one["id"]: {key: one[key] for key in keys if key in one} for one in known}
    return [info | {"project": projects.get(info["projectID"])} for info in found[:most]]


def _filtered(request: ApiRequest, found: list[Json]) -> list[Json]:
    roots, since = request.choice("roots", "true", "false") == "true", request.any_number("start") or 0
    search = request.query.get("search", "").lower()
    return [
        info
        for info in found
        if not (roots and "parentID" in info)
        and search in info["title"].lower()
        and not info["time"]["updated"] < since
    ]


def _limit(request: ApiRequest) -> int | None:
    """As SQLite takes it: none if it is negative or no number."""
    most = request.any_number("limit")
    if most is not None and most >= 0 and not most.is_integer():
        raise request.violation("its limit is no whole number", 500, request.app.server_error())
    return LISTED if most is None else int(most) if most >= 0 else None

"""The routes that give a project further git worktrees, for sessions that work apart."""

import os
import re

from emulators.dialects.opencode import frames, project_rows
from emulators.dialects.opencode.serve import vcs
from emulators.dialects.opencode.serve.request import ApiError, ApiRequest
from emulators.runtime import waiting
from emulators.toolkit.commands import Command, bash
from emulators.types import Json


def listed(request: ApiRequest) -> list[str]:
    return [folder for folder in _project(request)["sandboxes"] if os.path.isdir(folder)]


def create(request: ApiRequest) -> Json:
    """Answers once the worktree is made. Its files and its start commands follow."""
    body, app, project = request.body({"name?": str, "startCommand?": str}, optional=True), request.app, request.project
    _need_git(request)
    name = re.sub(r"[^a-z0-9]+", "-", body.get("name", "").lower()).strip("-")
    root = os.path.join(app.data, "worktree", project.id)
    is_taken = (
        os.path.exists(os.path.join(root, name)) or not _git(request, "show-ref", f"refs/heads/opencode/{name}").status
    )
    if is_taken or not name:
        name = f"{name or 'scripted'}-{app.ids.hex(6)}"
    made = {"name": name, "directory": os.path.join(root, name), "branch": f"opencode/{name}"}
    added = _git(request, "worktree", "add", "--no-checkout", "-b", made["branch"], made["directory"])
    if added.status:
        raise _error("CreateFailed", added.err.text)
    _set_sandboxes(request, [*_project(request)["sandboxes"], made["directory"]])

    def finish() -> None:
        source = {"directory": made["directory"], "project": project.id}
        if (filled := vcs.run(made["directory"], "reset", "--hard")).status:
            app.publish_global("worktree.failed", {"message": filled.err.text}, source)
        else:
            app.publish_global("worktree.ready", {"name": name, "branch": made["branch"]}, source)
            _start(request, made["directory"], body.get("startCommand", ""))

    waiting.spawn(finish)
    return made


def remove(request: ApiRequest) -> None:
    directory, branch = _named(request)
    if branch is None and os.path.exists(directory):
        raise request.unemulated("removing a folder that is no worktree")
    if directory != request.project.worktree and (project := request.app.projects.get(directory)):
        request.app.dispose(project)
    if branch is not None and (removed := _git(request, "worktree", "remove", "--force", directory)).status:
        raise _error("RemoveFailed", removed.err.text)
    if branch:
        _git(request, "branch", "-D", branch)
    _set_sandboxes(request, [one for one in _project(request)["sandboxes"] if os.path.realpath(one) != directory])


def reset(request: ApiRequest) -> None:
    """Goes back to the local default branch. The real server would fetch a remote one first."""
    directory, branch = _named(request)
    if directory == request.project.worktree:
        raise _error("ResetFailed", "Cannot reset the primary workspace")
    if branch is None:
        raise _error("ResetFailed", "Worktree not found")
    if not (usual := vcs.branches(request).get("default_branch")):
        raise _error("ResetFailed", "Default branch not found")
    for arguments in (("reset", "--hard", usual), ("clean", "-ffdx")):
        if (done := vcs.run(directory, *arguments)).status:
            raise _error("ResetFailed", done.err.text)
    waiting.spawn(_start, request, directory, "")


def _named(request: ApiRequest) -> tuple[str, str | None]:
    """The body's folder, and its branch: empty if it is detached, and None if the folder is no worktree."""
    directory = os.path.realpath(request.body({"directory": str})["directory"].replace("\0", ""))
    _need_git(request)
    for entry in _git(request, "worktree", "list", "--porcelain").out.text.split("\n\n"):
        facts = {key: value for key, _, value in (line.partition(" ") for line in entry.splitlines())}
        if "worktree" in facts and os.path.realpath(facts["worktree"]) == directory:
            return directory, facts.get("branch", "").removeprefix("refs/heads/")
    return directory, None


def _start(request: ApiRequest, directory: str, own: str) -> None:
    for line in filter(None, (_project(request).get("commands", {}).get("start"), own)):
        if Command([bash(), "-c", line], directory).finish(waiting.wait).status:
            return


def _project(request: ApiRequest) -> Json:
    return project_rows.described(request.project)


def _set_sandboxes(request: ApiRequest, folders: list[str]) -> None:
    project_rows.update_project(request.app, request.project.id, {"sandboxes": folders})
    request.app.publish_global(
        "project.updated", _project(request), {"directory": "global", "project": request.project.id}
    )


def _git(request: ApiRequest, *arguments: str) -> Command:
    return vcs.run(request.project.worktree, *arguments)


def _need_git(request: ApiRequest) -> None:
    if not request.project.in_git:
        raise _error("NotGit", "Worktrees are only supported for git projects")


def _error(kind: str, message: str) -> ApiError:
    return ApiError(400, frames.error(f"Worktree{kind}Error", message))

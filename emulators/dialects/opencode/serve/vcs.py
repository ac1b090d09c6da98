"""The routes that show and change a repository's working files, through git."""

import os

from emulators import jsontext
from emulators.dialects.opencode import frames
from emulators.dialects.opencode.serve.request import ApiError, ApiRequest, RawBody
from emulators.dialects.opencode.snapshots import GIT_SECONDS, git
from emulators.runtime import waiting
from emulators.toolkit.commands import Command
from emulators.types import Json

WHOLE_FILE = 2**31 - 1
DIFF = ("diff", "--no-ext-diff", "--no-renames", "--no-color", "--src-prefix=a/", "--dst-prefix=b/")


def run(folder: str, *arguments: str, stdin: bytes | None = None) -> Command:
    """Runs git, where its status or its message matters."""
    argv = ["git", "-c", "core.quotepath=false", *arguments]
    return Command(argv, folder, stdin=stdin, merge=False).finish(waiting.wait, GIT_SECONDS)


def branches(request: ApiRequest) -> Json:
    def named(*arguments: str) -> list[str]:
        return os.fsdecode(git(request.project.directory, *arguments)).split()

    current = named("symbolic-ref", "--quiet", "--short", "HEAD")
    usual = named("branch", "--list", "--format=%(refname:short)", "main", "master")
    return {key: names[0] for key, names in (("branch", current), ("default_branch", usual)) if names}


def status(request: ApiRequest) -> list[Json]:
    return [{key: one[key] for key in one if key != "patch"} for one in _changes(request, "HEAD", 0)]


def diff(request: ApiRequest) -> list[Json]:
    request.text("mode")
    mode, context, base = request.choice("mode", "git", "branch"), request.number("context", 0), "HEAD"
    if mode == "branch":
        known = branches(request)
        if known.get("default_branch") in (None, known.get("branch")):
            return []
        base = git(request.project.directory, "merge-base", known["default_branch"], "HEAD").decode().strip()
    return _changes(request, base, WHOLE_FILE if context is None else min(context, WHOLE_FILE)) if base else []


def raw_diff(request: ApiRequest) -> RawBody:
    project = request.project
    patches = [run(project.directory, *DIFF, "HEAD", "--", ".").out.text] if project.in_git else []
    patches += [_patch(project.worktree, name, None, 3) for name in _untracked(request)]
    return RawBody(jsontext.encode("\n".join(filter(None, patches))), "text/x-diff; charset=utf-8")


def apply(request: ApiRequest) -> Json:
    patch, project = request.body({"patch": str})["patch"], request.project
    if not project.in_git:
        problem = "Patch can't be applied because the project is not git-based"
        raise ApiError(400, frames.error("VcsApplyError", problem, reason="non-git"))
    if run(project.directory, "apply", "-", stdin=jsontext.encode(patch)).status:
        raise ApiError(400, frames.error("VcsApplyError", "Patch can't be applied", reason="not-clean"))
    return {"applied": True}


def _names(request: ApiRequest, *arguments: str) -> list[str]:
    return os.fsdecode(git(request.project.directory, *arguments, "--", ".")).split("\0")[:-1]


def _untracked(request: ApiRequest, *more: str) -> list[str]:
    return _names(request, "ls-files", "-z", "--full-name", "--others", "--exclude-standard", *more)


def _changes(request: ApiRequest, base: str, context: int) -> list[Json]:
    """Each file that differs from a commit. Before the first commit, all files are new."""
    root = request.project.worktree
    has_base = bool(git(root, "rev-parse", "--verify", base)) and request.project.in_git
    listed = _names(request, *DIFF, "--name-status", "-z", base) if has_base else []
    codes = dict.fromkeys(_untracked(request, *([] if has_base else ["--cached"])), "?")
    codes |= dict(zip(listed[1::2], listed[::2], strict=True))
    found = []
    for name in sorted(codes, key=str.lower):
        patch = _patch(root, name, None if codes[name] == "?" else base, context)
        signs = [line[:1] for line in patch.partition("\n@@")[2].split("\n")[1:]]
        kind = {"?": "added", "A": "added", "D": "deleted"}.get(codes[name], "modified")
        counts = {"additions": signs.count("+"), "deletions": signs.count("-")}
        found.append({"file": name, "patch": patch, **counts, "status": kind})
    return found


def _patch(root: str, name: str, base: str | None, context: int) -> str:
    sides = (base, "--", f":(literal){name}") if base else ("--no-index", "--", "/dev/null", name)
    return run(root, *DIFF, f"--unified={context}", *sides).out.text

"""The routes that describe the server and a directory."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from emulators.dialects.opencode import providers, settings, slash
from emulators.dialects.opencode.worktree import git

if TYPE_CHECKING:
    from emulators.dialects.opencode.serve.request import Request
    from emulators.types import Json

LOG_ENTRY = {"service": str, "level": ("debug", "info", "error", "warn"), "message": str}
TOAST = {"message": str, "variant": ("info", "success", "warning", "error")}
NEW_SERVER = {"name": str, "config": settings.SERVER | {"type": ("local", "remote")}}


def health(request: Request) -> Json:
    return {"healthy": True, "version": request.app.version}


def dispose(request: Request) -> bool:
    request.app.dispose(request.project)
    return True


def log(request: Request) -> bool:
    request.body(LOG_ENTRY)
    return True


def toast(request: Request) -> bool:
    request.project.publish("tui.toast.show", {"duration": 5000} | request.body(TOAST))
    return True


def paths(request: Request) -> Json:
    app, project = request.app, request.project
    homes = {"home": os.path.expanduser("~"), "state": app.process.home("XDG_STATE_HOME", "opencode")}
    return homes | {"config": app.config_home, "worktree": project.worktree, "directory": project.directory}


def vcs(request: Request) -> Json:
    def named(*arguments: str) -> list[str]:
        return os.fsdecode(git(request.project.directory, *arguments)).split()

    current = named("symbolic-ref", "--quiet", "--short", "HEAD")
    usual = named("branch", "--list", "--format=%(refname:short)", "main", "master")
    return {key: names[0] for key, names in (("branch", current), ("default_branch", usual)) if names}


def projects(request: Request) -> list[Json]:
    request.project.save()
    return request.app.store.projects()


def current_project(request: Request) -> Json:
    return next(project for project in projects(request) if project["id"] == request.project.id)


def config(request: Request) -> Json:
    username = os.environ.get("USER") or "unknown"
    return {"command": {}, "plugin": [], "username": username, "mode": {}, "agent": {}} | request.project.config


def configured_providers(request: Request) -> Json:
    return {"providers": providers.providers(request.project), "default": providers.defaults(request.project.models)}


def all_providers(request: Request) -> Json:
    found = configured_providers(request)
    return {"all": found["providers"], "default": found["default"], "connected": list(found["default"])}


def agents(request: Request) -> list[Json]:
    first = request.project.default_agent()
    return sorted(request.project.agents.values(), key=lambda agent: (agent["name"] != first, agent["name"]))


def command_list(request: Request) -> list[Json]:
    return list(slash.commands(request.project).values())


def skills(request: Request) -> list[Json]:
    return list(slash.skills(request.project).values())


def nothing(request: Request) -> list[Json]:
    """There are no language servers and no formatters."""
    return []


def servers(request: Request) -> Json:
    return request.project.servers().status


def add_server(request: Request) -> Json:
    body = request.body(NEW_SERVER)
    request.project.servers().add(body["name"], body["config"])
    return servers(request)

"""The routes that describe the server and a directory."""

import os

from emulators import files
from emulators.dialects.opencode import providers, settings, slash
from emulators.dialects.opencode.serve.request import ApiRequest
from emulators.dialects.opencode.worktree import git
from emulators.types import Json

LOG_ENTRY = {"service": str, "level": ("debug", "info", "error", "warn"), "message": str}
TOAST = {"message": str, "variant": ("info", "success", "warning", "error")}
NEW_SERVER = {"name": str, "config": settings.SERVER | {"type": ("local", "remote")}}


def health(request: ApiRequest) -> Json:
    return {"healthy": True, "version": request.app.version}


def dispose(request: ApiRequest) -> bool:
    request.app.dispose(request.project)
    return True


def log(request: ApiRequest) -> bool:
    request.body(LOG_ENTRY)
    return True


def toast(request: ApiRequest) -> bool:
    request.project.publish("tui.toast.show", **({"duration": 5000} | request.body(TOAST)))
    return True


def paths(request: ApiRequest) -> Json:
    app, project = request.app, request.project
    homes = {"home": files.expand_home("~"), "state": app.process.named_home("XDG_STATE_HOME", "opencode")}
    return homes | {"config": app.config_home, "worktree": project.worktree, "directory": project.directory}


def vcs(request: ApiRequest) -> Json:
    def named(*arguments: str) -> list[str]:
        return os.fsdecode(git(request.project.directory, *arguments)).split()

    current = named("symbolic-ref", "--quiet", "--short", "HEAD")
    usual = named("branch", "--list", "--format=%(refname:short)", "main", "master")
    return {key: names[0] for key, names in (("branch", current), ("default_branch", usual)) if names}


def projects(request: ApiRequest) -> list[Json]:
    request.project.save()
    return request.app.store.projects()


def current_project(request: ApiRequest) -> Json:
    return next(project for project in projects(request) if project["id"] == request.project.id)


def config(request: ApiRequest) -> Json:
    username = os.environ.get("USER") or "unknown"
    return {"command": {}, "plugin": [], "username": username, "mode": {}, "agent": {}} | request.project.config


def configured_providers(request: ApiRequest) -> Json:
    known = request.project.models
    return {"providers": providers.providers(known), "default": providers.defaults(known)}


def all_providers(request: ApiRequest) -> Json:
    found = configured_providers(request)
    return {"all": found["providers"], "default": found["default"], "connected": list(found["default"])}


def agents(request: ApiRequest) -> list[Json]:
    return list(request.project.sorted_agents().values())


def command_list(request: ApiRequest) -> list[Json]:
    return list(slash.commands(request.project).values())


def skills(request: ApiRequest) -> list[Json]:
    return list(slash.skills(request.project).values())


def nothing(request: ApiRequest) -> list[Json]:
    """There are no language servers and no formatters."""
    return []


def servers(request: ApiRequest) -> Json:
    return request.project.mcp().statuses()


def add_server(request: ApiRequest) -> Json:
    body = request.body(NEW_SERVER)
    request.project.mcp().connect({body["name"]: body["config"]})
    return servers(request)

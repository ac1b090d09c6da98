"""The requests that list what the configuration has: hooks, skills, features and permission profiles."""

import os

from emulators import files
from emulators.dialects.codex import frames, permissions, settings
from emulators.dialects.codex.layers import CodexConfig
from emulators.dialects.codex.rpc.connection import AppServer, page
from emulators.dialects.codex.rpc.params import ANY_THREAD, PAGE, PATH
from emulators.dialects.codex.validation import struct
from emulators.hints import Json
from emulators.protocols.jsonrpc import RpcRequest
from emulators.runtime import waiting

SKILL_POLL_SECONDS = 2


def _configs(app: AppServer, folders: list[str] | None) -> dict[str, CodexConfig]:
    return {cwd: app.configuration(os.path.abspath(cwd)) for cwd in folders or [os.getcwd()]}


def _of_thread(app: AppServer, request: RpcRequest) -> dict[str, CodexConfig]:
    """The folder and the configuration of the request's thread, if it names one."""
    own = app.session(request).thread.settings if request.params.get("threadId") else None
    return {own.cwd: own.config} if own else {}


def list_hooks(app: AppServer, request: RpcRequest) -> None:
    from emulators.dialects.codex.hook_config import PLUGIN_TRUST, HookDiscovery

    data: list[Json] = []
    for cwd, config in (_of_thread(app, request) or _configs(app, request.params.get("cwds"))).items():
        found = HookDiscovery(app.process, config)
        if any(hook.plugin for hook in found.hooks):
            app.process.unemulated(PLUGIN_TRUST, request.method)
        listed = [hook.listed() for hook in found.hooks]
        data.append({"cwd": cwd, "hooks": listed, "warnings": found.warnings, "errors": []})
    request.reply({"data": data})


def list_skills(app: AppServer, request: RpcRequest) -> None:
    from emulators.dialects.codex import skills

    data = []
    for cwd, config in _configs(app, request.params.get("cwds")).items():
        if config.get("skills", {}).get("bundled", {}).get("enabled", True):
            app.process.unemulated("list of bundled skills", request.method)
        data.append({"cwd": cwd, **skills.find(config, os.path.abspath(cwd), app.settings.home)})
    if not app.watches_skills:
        app.watches_skills = True
        waiting.spawn(_watch_skills, app, _skill_times(app))
    request.reply({"data": data})


def _watch_skills(app: AppServer, known: Json) -> None:
    """Tells a client that has listed the skills when a file of one changes."""
    while not waiting.wait(waiting.never, SKILL_POLL_SECONDS):
        before, known = known, _skill_times(app)
        if any(before.get(place, times) != times for place, times in known.items()):
            app.notify("skills/changed", {})


def _skill_times(app: AppServer) -> Json:
    """When each skill's file last changed, by the folders that the loaded threads take their skills from."""
    from emulators.dialects.codex import skills

    loaded = (session.thread.settings for session in list(app.sessions.values()))
    places = {"\0".join([own.cwd, *own.config.skill_roots]): own for own in loaded}
    found = {place: skills.find(own.config, own.cwd, app.settings.home)["skills"] for place, own in places.items()}
    return {place: {one["path"]: files.modified(one["path"]) for one in own} for place, own in found.items()}


def set_skill_roots(app: AppServer, request: RpcRequest) -> None:
    app.settings.skill_roots[:] = map(os.path.normpath, request.params["extraRoots"])
    app.notify("skills/changed", {})
    request.reply()


def list_features(app: AppServer, request: RpcRequest) -> None:
    from emulators.dialects.codex.features import FEATURES

    config, data = next(iter(_of_thread(app, request).values()), None), []
    config = app.configuration(os.getcwd()) if config is None else config
    for name, (stage, default) in FEATURES.items():
        beta = stage == "experimental"
        texts = dict.fromkeys(("displayName", "description", "announcement"), name if beta else None)
        state = {"enabled": settings.feature(config, name, default), "defaultEnabled": default}
        shown = "beta" if beta else frames.camel(stage.replace(" ", "_"))
        data.append({"name": name, "stage": shown, **texts, **state})
    request.reply(page(request, data, "feature flags"))


def list_profiles(app: AppServer, request: RpcRequest) -> None:
    own = app.configuration(os.path.abspath(request.params.get("cwd") or ".")).get("permissions", {})
    described = dict.fromkeys(permissions.BUILT_IN) | {name: own[name].get("description") for name in sorted(own)}
    data = [{"id": id, "description": text, "allowed": True} for id, text in described.items()]
    request.reply(page(request, data, "permission profiles"))


METHODS = {
    "hooks/list": (list_hooks, struct("HooksListParams", ANY_THREAD | {"cwds?": [str]})),
    "skills/list": (list_skills, struct("SkillsListParams", {"cwds?": [str]})),
    "skills/extraRoots/set": (set_skill_roots, struct("SkillsExtraRootsSetParams", {"extraRoots": [PATH]})),
    "experimentalFeature/list": (list_features, struct("ExperimentalFeatureListParams", PAGE | ANY_THREAD)),
    "permissionProfile/list": (list_profiles, struct("PermissionProfileListParams", PAGE | {"cwd?": str})),
}

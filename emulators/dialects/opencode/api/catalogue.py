"""The routes under `/api` that describe a directory: its agents, commands, skills, models and files."""

from emulators.dialects.opencode import documents, models, providers, slash
from emulators.dialects.opencode.api import rules
from emulators.dialects.opencode.api.state import error
from emulators.dialects.opencode.serve import folder
from emulators.dialects.opencode.serve.request import ApiRequest, RawBody
from emulators.types import Json

NO_EXTRAS: Json = {"headers": {}, "body": {}}


def health(request: ApiRequest) -> Json:
    return {"healthy": True}


def location(request: ApiRequest) -> Json:
    project = request.project
    return {"directory": project.directory, "project": {"id": project.id, "directory": project.worktree}}


def located(request: ApiRequest, data: object) -> Json:
    return {"location": location(request), "data": data}


def agents(request: ApiRequest) -> Json:
    found = []
    for name, agent in rules.agents(request.project).items():
        listed = [
            {"action": rule["permission"], "resource": rule["pattern"], "effect": rule["action"]}
            for rule in agent["permission"]
        ]
        shown = {"id": name, "request": NO_EXTRAS, "hidden": agent.get("hidden", False), "permissions": listed}
        shown |= {key: agent[key] for key in ("description", "mode", "color", "steps") if key in agent}
        if "prompt" in agent or (agent["native"] and name not in ("plan", "general")):
            shown["system"] = agent.get("prompt", f"The instructions of {name}.")
        found.append(shown | ({"model": _model_ref(agent["model"])} if "model" in agent else {}))
    return located(request, found)


def commands(request: ApiRequest) -> Json:
    found = []
    for name, given in (slash.BUILT_IN | rules.config(request.project)["command"]).items():
        shown = {"name": name} | {
            key: given[key] for key in ("template", "description", "agent", "subtask") if key in given
        }
        found.append(shown | ({"model": _model_ref(models.parse(given["model"]))} if "model" in given else {}))
    return located(request, found)


def skills(request: ApiRequest) -> Json:
    paths = [path for path in request.project.skill_files if "/.claude/" not in path and "/.agents/" not in path]
    found = documents.skills(request.app.process, paths).values()
    own = documents.BUILT_IN_SKILL
    return located(request, [one | {"location": f"/builtin/{one['name']}.md"} if one is own else one for one in found])


def references(request: ApiRequest) -> Json:
    """The setting that would add one has a notice of its own."""
    return located(request, [])


def list_providers(request: ApiRequest) -> Json:
    found = []
    for one in providers.providers(request.project.models):
        api = {"type": "aisdk", "package": providers.PACKAGES.get(one["id"], "@ai-sdk/openai-compatible")}
        api |= {"url": one["options"]["baseURL"]} if "baseURL" in one["options"] else {}
        found.append({"id": one["id"], "name": one["name"], "api": api, "request": NO_EXTRAS})
    return located(request, found)


def provider(request: ApiRequest, id: str) -> Json:
    for one in list_providers(request)["data"]:
        if one["id"] == id:
            return located(request, one)
    raise error(404, "ProviderNotFound", f"Provider not found: {id}", providerID=id)


def list_models(request: ApiRequest) -> Json:
    from datetime import UTC, datetime

    found = []
    for model in (model for one in providers.providers(request.project.models) for model in one["models"].values()):
        media = {way: [kind for kind, on in model["capabilities"][way].items() if on] for way in ("input", "output")}
        try:
            released = int(datetime.fromisoformat(model["release_date"]).replace(tzinfo=UTC).timestamp() * 1000)
        except ValueError:
            released = 0
        shown = {key: model[key] for key in ("id", "providerID", "family", "name", "status", "limit")}
        shown["api"] = {"id": model["api"]["id"], "type": "aisdk", "package": model["api"]["npm"]}
        shown |= {"capabilities": {"tools": True, **media}, "request": NO_EXTRAS, "variants": [], "enabled": True}
        found.append(shown | {"time": {"released": released}, "cost": [model["cost"]]})
    return located(request, found)


def list_files(request: ApiRequest) -> Json:
    return located(request, folder.entries(request, request.query.get("path", "")))


def find_files(request: ApiRequest) -> Json:
    kind, most = request.choice("type", "file", "directory"), request.number("limit", 1) or 50
    return located(request, folder.matching(request, kind, most))


def read_file(request: ApiRequest, path: str) -> RawBody:
    return RawBody(*folder.read(request, path))


def _model_ref(model: Json) -> Json:
    return {"id": model["modelID"], "providerID": model["providerID"]}

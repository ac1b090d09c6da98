"""The keys of opencode's next config format. It takes some for today's, refuses `permissions`, and drops the rest."""

from emulators.dialects.opencode import config_schema
from emulators.dialects.opencode.config_schema import COUNT, POSITIVE, TEXTS, optional
from emulators.dialects.opencode.decoding import Either, Issue, Patterned, fitted
from emulators.hints import Any, Json

NO_PERMISSIONS = 'V2 permissions are not supported by OpenCode V1. Use V1 "permission" rules or run opencode2.'
MODEL = Either(Patterned(r"[^/#]+/[^#]+(#[^#]+)?"), {"providerID": str, "model": str, "variant?": str})
AGENT = {
    "model?": MODEL,
    "request?": {"headers?": TEXTS, "body?": dict},
    **optional(str, "system description"),
    **optional(bool, "hidden disabled"),
    "mode?": config_schema.MODE,
    "color?": config_schema.HEX_COLOR,
    "steps?": POSITIVE,
}
COMMAND = {"template": str, **optional(str, "description agent"), "model?": MODEL, "subtask?": bool}
TIMEOUTS = optional(POSITIVE, "startup catalog execution")
SWITCHES = {**optional(bool, "disabled codemode"), "timeout?": TIMEOUTS}
SERVER = Either(
    config_schema.LOCAL_SERVER | SWITCHES,
    {"type": "remote", "url": str, "headers?": TEXTS, "oauth?": Either(dict, False)} | SWITCHES,
)
#: The path of a value, its schema, and the path of today's key, which wins if both are given.
RENAMED: list[tuple[str, Any, str]] = [
    ("snapshots", bool, "snapshot"),
    ("media", config_schema.ATTACHMENT, "attachment"),
    ("compaction.keep.tokens", COUNT, "compaction.preserve_recent_tokens"),
    ("compaction.buffer", COUNT, "compaction.reserved"),
    ("experimental.subagent_depth", COUNT, "subagent_depth"),
]


def refused(config: Json) -> list[Issue]:
    owners: dict[tuple[str, ...], Any] = {(): config}
    for key in ("agents", "agent", "mode"):
        owners |= {(key, name): agent for name, agent in _object(config.get(key)).items()}
    return [(NO_PERMISSIONS, (*path, "permissions")) for path in owners if "permissions" in _object(owners[path])]


def convert(config: Json) -> None:
    """Rewrites the config in today's keys."""
    for path, schema, target in RENAMED:
        value: Any = config
        for key in path.split("."):
            value = _object(value).get(key)
        _add(config, target.split("."), fitted(value, schema))
    model = config.get("model")
    if (isinstance(model, dict) or "#" in str(model)) and fitted(model, MODEL):
        config["model"] = _model(model)["model"]
    if (skills := fitted(config.get("skills"), [str])) is not None:
        urls = [path for path in skills if path.lower().startswith(("http://", "https://"))]
        config["skills"] = {"paths": [path for path in skills if path not in urls], "urls": urls}
    for name, agent in _object(config.get("agents")).items():
        _add(config, ["agent", name], _agent(fitted(agent, AGENT)))
    for name, given in _object(config.get("commands")).items():
        if command := fitted(given, COMMAND):
            _add(config, ["command", name], command | _model(command.get("model")))
    _convert_servers(config, _object(config.get("mcp")))


def _convert_servers(config: Json, servers: Json) -> None:
    def is_group(key: str) -> bool:
        inner = servers.get(key)
        return isinstance(inner, dict) and all(isinstance(inner.get(own, {}), dict) for own in ("type", "enabled"))

    grouped = servers.pop("servers") if is_group("servers") else {}
    timeouts = fitted(servers["timeout"], TIMEOUTS) if is_group("timeout") else None
    if timeouts or (timeouts == {} and not servers["timeout"]):
        _add(config, ["experimental", "mcp_timeout"], _timeout(servers.pop("timeout")))
    for name, given in servers.items():
        if _object(given).keys() & {"disabled", "codemode"} or isinstance(_object(given).get("timeout"), dict):
            servers[name] = _server(given) or given
    for name, given in grouped.items():
        is_todays = isinstance(_object(given).get("enabled"), bool) and "disabled" not in given
        _add(servers, [name], given if is_todays else _server(given))


def _server(given: Any) -> Json | None:
    if not (server := fitted(given, SERVER)):
        return None
    found: Json = {key: value for key, value in server.items() if f"{key}?" not in SWITCHES}
    _add(found, ["timeout"], _timeout(server.get("timeout", {})))
    return found | {"enabled": given.get("enabled", not server.get("disabled"))}


def _timeout(timeouts: Json) -> int | None:
    same = "startup" not in timeouts and timeouts.get("catalog") == timeouts.get("execution")
    return timeouts.get("catalog") if same else None


def _agent(agent: Json | None) -> Json | None:
    if agent is None:
        return None
    names = {"system": "prompt", "disabled": "disable"}
    found = {names.get(key, key): value for key, value in agent.items() if key != "request"}
    _add(found, ["options"], agent.get("request", {}).get("body"))
    return found | _model(agent.get("model"))


def _model(given: Any) -> Json:
    """The keys `model` and `variant`, as far as they are given."""
    if isinstance(given, dict):
        given = f"{given['providerID']}/{given['model']}#{given.get('variant', '')}"
    model, _, variant = (given or "").partition("#")
    return {key: value for key, value in (("model", model), ("variant", variant)) if value}


def _add(holder: Json, path: list[str], value: object) -> None:
    """Sets a key that is not set yet. None sets nothing."""
    if value is not None:
        for key in path[:-1]:
            holder = _object(holder.setdefault(key, {}))
        holder.setdefault(path[-1], value)


def _object(value: object) -> Json:
    return value if isinstance(value, dict) else {}

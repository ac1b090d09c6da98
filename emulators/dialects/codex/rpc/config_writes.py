"""The requests that change the user's `config.toml`."""

import copy
import os
import re

from emulators.dialects.codex import opening, settings, settings_file
from emulators.dialects.codex.layers import ConfigLayer
from emulators.dialects.codex.rpc.config import described, load
from emulators.dialects.codex.rpc.connection import AppServer, bad_params
from emulators.dialects.codex.rpc.params import PATH
from emulators.dialects.codex.validation import struct
from emulators.hints import Any, Json
from emulators.protocols.jsonrpc import INTERNAL_ERROR, INVALID_REQUEST, RpcError, RpcRequest
from emulators.toolkit.config import merged
from emulators.toolkit.rust import os_error

LEGACY = {"profile": "is a legacy config selector", "profiles": "contains legacy config profile tables"}


def write_value(app: AppServer, request: RpcRequest) -> None:
    request.reply(write(app, [request.params], request.params))


def write_batch(app: AppServer, request: RpcRequest) -> None:
    """With `reloadUserConfig`, the loaded threads get the new hooks and skills. Their model and sandbox stay."""
    result = write(app, request.params["edits"], request.params)
    for session in app.sessions.values() if request.params.get("reloadUserConfig") else ():
        config, had_hooks = app.reread(session), session.hooks
        session.thread.settings.config["skills"] = config.get("skills", {})
        opening.load_hooks(session, config)
        if session.hooks and session.thread.turn["id"] and not had_hooks:
            session.hooks.starts.clear()  # the session has started already
    request.reply(result)


def write_skill(app: AppServer, request: RpcRequest) -> None:
    """Only a skill that is disabled has an entry."""
    named = {key: value for key in ("path", "name") if (value := (request.params.get(key) or "").strip())}
    if len(named) != 1:
        raise bad_params("skills/config/write requires exactly one of path or name")
    enabled, skills = request.params["enabled"], dict(_saved_layer(app).values.get("skills", {}))
    entries = [entry for entry in skills.pop("config", ()) if entry | named != entry]
    entries += [] if enabled else [named | {"enabled": False}]
    write(app, [{"keyPath": "skills", "value": skills | {"config": entries} if entries else skills or None}], {})
    request.reply({"effectiveEnabled": enabled})


def _saved_layer(app: AppServer) -> ConfigLayer:
    return next(layer for layer in load(app).layers if layer.path == app.settings.saved)


def write(app: AppServer, edits: list[Json], params: Json) -> Json:
    path, own = app.settings.saved, os.path.join(app.settings.home, "config.toml")
    if params.get("filePath") and os.path.normpath(params["filePath"]) not in (path, own, os.path.realpath(path)):
        raise refusal("Only writes to the user config are allowed", "configLayerReadonly")
    try:
        with settings_file.locked(path):
            layers = load(app).layers
            layer = next(one for one in layers if one.path == path)
            if params.get("expectedVersion") not in (None, described(layer)["version"]):
                why = "Configuration was modified since last read. Fetch latest version and retry."
                raise refusal(why, "configVersionConflict")
            before = copy.deepcopy(layer.values)
            changed = [_apply(layer.values, edit) for edit in edits]
            _validate([one for one in layers if one.source == "user"])
            if layer.values != before:
                settings_file.save(path, layer.values)
    except OSError as error:
        raise RpcError(INTERNAL_ERROR, f"failed to persist config.toml: {os_error(error)}") from None
    overridden = next(filter(None, (_overridden(layers, layer, keys) for keys in changed)), None)
    result = {"status": "okOverridden" if overridden else "ok", "version": described(layer)["version"]}
    return result | {"filePath": path, "overriddenMetadata": overridden}


def _apply(table: Json, edit: Json) -> list[str]:
    """Makes one edit, where null removes the key. Returns the key's path."""
    *parents, last = keys = _keys(edit["keyPath"])
    if (value := edit["value"]) is not None and keys[0] in LEGACY:
        instead = "use `--profile <name>` with `<name>.config.toml` instead"
        raise refusal(f"`{keys[0]}` {LEGACY[keys[0]]} and can no longer be written; {instead}")
    if value is not None and _has_null(value):
        raise refusal("invalid value: invalid type: null, expected any valid TOML value")
    for key in parents:
        if value is None and not isinstance(table.get(key), dict):
            return keys
        if not isinstance(table := table.setdefault(key, {}), dict):
            raise refusal("cannot set value on non-table parent")
    if value is None:
        table.pop(last, None)
    else:
        table[last] = merged(table, {last: value})[last] if edit.get("mergeStrategy") == "upsert" else value
    return keys


def _keys(path: str) -> list[str]:
    if not path.strip():
        raise refusal("keyPath must not be empty")
    segment = r'"(?:[^"\\]|\\.)*"|[^."]+'
    if not re.fullmatch(rf"(?:{segment})(?:\.(?:{segment}))*", path):
        raise refusal("invalid quoted keyPath segment" if '"' in path else "keyPath segments must not be empty")
    return [re.sub(r"\\(.)", r"\1", key[1:-1]) if key[0] == '"' else key for key in re.findall(segment, path)]


def _has_null(value: object) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return value is None or any(map(_has_null, inner))


def _validate(layers: list[ConfigLayer]) -> None:
    try:
        values = settings.resolved(layers)
    except settings.CodexConfigError as error:
        raise refusal(f"Invalid configuration: {error.reason}") from None
    if problem := settings.unusable({"approval_policy": values.get("approval_policy")}):
        raise refusal(f"Invalid configuration: {problem}")


def _overridden(layers: list[ConfigLayer], written: ConfigLayer, keys: list[str]) -> Json | None:
    """Says so if the flags give the key another value."""
    flags, own = layers[-1], _at(written.values, keys)
    effective = _at(merged(written.values, flags.values), keys)
    if effective == own:
        return None
    return {"message": "Overridden by session flags", "overridingLayer": described(flags), "effectiveValue": effective}


def _at(value: Any, keys: list[str]) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def refusal(message: str, code: str = "configValidationError") -> RpcError:
    return RpcError(INVALID_REQUEST, message, {"config_write_error_code": code})


_EDIT = {"keyPath": str, "value": object, "mergeStrategy": ("replace", "upsert")}
_TARGET = {"filePath?": str, "expectedVersion?": str}
_BATCH = {"edits": [struct("ConfigEdit", _EDIT)], **_TARGET}
_SKILL = {"path?": PATH, "name?": str, "enabled": bool}
METHODS = {
    "config/value/write": (write_value, struct("ConfigValueWriteParams", _EDIT | _TARGET)),
    "config/batchWrite": (write_batch, struct("ConfigBatchWriteParams", _BATCH)),
    "skills/config/write": (write_skill, struct("SkillsConfigWriteParams", _SKILL)),
}

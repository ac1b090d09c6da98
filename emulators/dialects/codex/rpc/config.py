"""The requests that read the configuration, with its defaults and its layers."""

import contextlib
import hashlib
import json
import os
from collections.abc import Iterator

from emulators.dialects.codex import settings
from emulators.dialects.codex.client import InvalidRequest
from emulators.dialects.codex.features import FEATURES
from emulators.dialects.codex.layers import CodexConfig, ConfigLayer
from emulators.dialects.codex.rpc.connection import AppServer
from emulators.dialects.codex.surface_settings import SETTINGS
from emulators.dialects.codex.validation import struct
from emulators.hints import Json
from emulators.protocols.jsonrpc import INTERNAL_ERROR, RpcRequest

#: The features that a client may switch for this process. The configuration decides over it.
SWITCHABLE = """
    api_key_cyber_access_programs api_key_model_discovery auth_elicitation background_paginated_rollout_migration
    codex_apps_mcp_2026_07_28 daybreak_program_propagation mcp_2026_07_28 mcp_connection_sharing mcp_lazy_stdio_startup
    mcp_shared_repl_cwd memories mentions_v2 realtime_frames_local remote_control remote_plugin tool_suggest
    windows_sandbox_service
"""
_INCLUDED = "apps_instructions collaboration_mode_instructions environment_context environment_context_time"
DEFAULTS: Json = {
    **{f"include_{name}": True for name in f"{_INCLUDED} permissions_instructions".split()},
    **{name: {} for name in ("marketplaces", "mcp_servers", "model_providers", "plugins", "profiles")},
    **{name: {} for name in ("history", "shell_environment_policy", "features")},
    "allow_login_shell": True,
    "background_terminal_max_timeout": 300_000,
    "chatgpt_base_url": "https://chatgpt.com/backend-api/",
    "cli_auth_credentials_store": "file",
    "file_opener": "vscode",
    "hide_agent_reasoning": False,
    "mcp_oauth_credentials_store": "auto",
    "project_doc_fallback_filenames": [],
    "project_doc_max_bytes": 32768,
    "project_root_markers": [".git"],
}
_PROVIDER_KEYS = """
    auth aws base_url capabilities credential_file env_http_headers env_key env_key_instructions gateway_oauth location
    experimental_bearer_token http_headers model_catalog_url project_id query_params request_max_retries usage_url
    stream_idle_timeout_ms stream_max_retries websocket_connect_timeout_ms
"""
_ENVIRONMENT_KEYS = "exclude experimental_use_profile filters ignore_default_excludes include_only inherit set"
#: The defaults of a table that is given, and of each entry of one.
TABLE_DEFAULTS: Json = {
    "analytics": {"enabled": None},
    "features": {"network_proxy": None},
    "history": {"persistence": "save-all", "max_bytes": None},
    "sandbox_workspace_write": {"writable_roots": []}
    | dict.fromkeys(("network_access", "exclude_tmpdir_env_var", "exclude_slash_tmp"), False),
    "shell_environment_policy": dict.fromkeys(_ENVIRONMENT_KEYS.split()),
    **{name: {} for name in ("desktop", "skills", "plugins", "feedback")},
}
ENTRY_DEFAULTS: Json = {
    "permissions": dict.fromkeys(("credentials", "description", "extends", "filesystem", "network", "workspace_roots")),
    "projects": {"trust_level": None},
    "mcp_servers": {"enabled": True, "environment_id": "local", "tool_timeout_sec": None},
    "model_providers": dict.fromkeys(_PROVIDER_KEYS.split())
    | dict.fromkeys(("requires_openai_auth", "supports_standalone_web_search", "supports_websockets"), False)
    | {"name": "", "wire_api": "responses"},
}
SYSTEM = ConfigLayer("system", "/etc/codex/config.toml", {})


def load(app: AppServer, cwd: str | None = None) -> CodexConfig:
    """Without a folder, no project's settings count."""
    try:
        return app.settings.load(os.path.abspath(cwd or "/"))
    except settings.CodexConfigError as error:
        raise InvalidRequest(f"failed to read configuration layers: {error.reason}", code=INTERNAL_ERROR) from None


def described(layer: ConfigLayer) -> Json:
    place: Json = {
        "user": {"file": layer.path, "profile": None},
        "system": {"file": layer.path},
        "project": {"dotCodexFolder": os.path.dirname(layer.path)},
    }
    text = json.dumps(layer.values, sort_keys=True, separators=(",", ":"), ensure_ascii=False, default=str)
    version = hashlib.sha256(text.encode(errors="replace")).hexdigest()
    return {"name": {"type": layer.source, **place.get(layer.source, {})}, "version": f"sha256:{version}"}


def read(app: AppServer, request: RpcRequest) -> None:
    config, origins = load(app, request.params.get("cwd")), dict[str, Json]()
    for layer in config.layers:
        origins |= dict.fromkeys(_leaves(layer.values, ""), described(layer))
    layers = {"layers": _layers(app, config)} if request.params.get("includeLayers") else {}
    result = {"config": _with_defaults(app, config), "origins": origins, **layers}
    request.reply(json.loads(json.dumps(result, default=str)))  # TOML has dates


def _with_defaults(app: AppServer, config: CodexConfig) -> Json:
    known = dict.fromkeys(name.partition("=")[0].partition(".")[0] for name in SETTINGS.names)
    shown: Json = known | DEFAULTS | {key: value for key, value in config.items() if key in known} | {"profiles": {}}
    shown["mcp_servers"] = {name: one for name, one in shown["mcp_servers"].items() if "plugin_id" not in one}
    for key, value in shown.items():
        if isinstance(value, dict) and key in TABLE_DEFAULTS:
            shown[key] = TABLE_DEFAULTS[key] | value
        elif isinstance(value, dict) and key in ENTRY_DEFAULTS:
            shown[key] = {name: ENTRY_DEFAULTS[key] | entry for name, entry in value.items()}
        elif isinstance(value, dict) and value:
            app.process.unemulated(f"defaults inside the setting {key}", "config/read")
    for server in shown["mcp_servers"].values():
        if "command" in server:
            server.setdefault("args", [])
    shown["features"] |= {name: settings.feature(config, name, FEATURES[name][1]) for name in SWITCHABLE.split()}
    return shown


def _leaves(value: object, path: str) -> Iterator[str]:
    if not isinstance(value, dict | list):
        yield path[1:]
        return
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        yield from _leaves(inner, f"{path}.{key}")


def _layers(app: AppServer, config: CodexConfig) -> list[Json]:
    """From the strongest on, with those of a project that is not trusted."""
    *files, flags = config.layers
    shown = [described(layer) | {"config": layer.values} for layer in (SYSTEM, *files)]
    for folder in (at for at, level in config.trust.folders.items() if level != "trusted"):
        with contextlib.suppress(settings.CodexConfigError):
            layer = settings.project_layer(folder)
            why = f"{config.trust.key} is not a trusted project in {app.settings.saved}."
            shown.append(described(layer) | {"config": layer.values, "disabledReason": why})
    return [*shown, *([described(flags) | {"config": flags.values}] if flags.values else [])][::-1]


def read_requirements(app: AppServer, request: RpcRequest) -> None:
    request.reply({"supportsIndependentSpeedModes": True, "requirements": None})


def enable_features(app: AppServer, request: RpcRequest) -> None:
    taken = {name: on for name, on in request.params["enablement"].items() if name in SWITCHABLE.split()}
    app.settings.enablement |= taken
    request.reply({"enablement": taken})


_ENABLEMENT = struct("ExperimentalFeatureEnablementSetParams", {"enablement": {"*": bool}})
METHODS = {
    "config/read": (read, struct("ConfigReadParams", {"cwd?": str, "includeLayers?": bool})),
    "configRequirements/read": (read_requirements, None),
    "experimentalFeature/enablement/set": (enable_features, _ENABLEMENT),
}

"""The types of the settings that the emulator acts on."""

from emulators.dialects.codex.flags import SANDBOXES
from emulators.dialects.codex.surface_hooks import HOOK_EVENTS
from emulators.dialects.codex.validation import I64, struct
from emulators.hints import Json
from emulators.protocols.notation import Schema, schema, tagged

#: In the order that codex numbers their hooks.
EVENTS = sorted(HOOK_EVENTS.names, key=lambda event: "Model" not in event)
_GRANULAR = {"sandbox_approval": bool, "rules": bool, "mcp_elicitations": bool}


def approval_policy(*aliases: str) -> Schema:
    """A policy is a name, except `granular`, which is a map of its own settings."""
    granular = schema({"granular": object}, maxProperties=1)
    fields = schema({"granular": schema(_GRANULAR, title="struct variant")})
    name = {"enum": [*aliases, "untrusted", "on-request", "granular", "never"], "not": {"const": "granular"}}
    return Schema({"if": granular, "then": fields, "else": name})


_WORKSPACE_WRITE = {
    "writable_roots?": [str],
    "network_access?": bool,
    "exclude_tmpdir_env_var?": bool,
    "exclude_slash_tmp?": bool,
}
_ENVIRONMENT = {
    "inherit?": ("core", "all", "none"),
    "ignore_default_excludes?": bool,
    "exclude?": [str],
    "include_only?": [str],
    "set?": {"*": str},
    "filters?": {"*": ("include", "exclude")},
}
_PROFILE = {
    "extends?": str,
    "workspace_roots?": {"*": bool},
    "filesystem?": {"glob_scan_max_depth?": I64},
    "network?": struct("NetworkToml", {"enabled?": bool}),
}
_U64 = schema(I64, minimum=0, title="u64")
_SECONDS = schema(float, minimum=0, title="f64")
_APPROVAL_MODES = ("auto", "prompt", "writes", "approve")
_MCP_SERVER = {
    "command?": str,
    "args?": [str],
    "env?": {"*": str},
    "env_vars?": list,
    "cwd?": str,
    "url?": str,
    "http_headers?": {"*": str},
    "enabled?": bool,
    "enabled_tools?": [str],
    "disabled_tools?": [str],
    "env_http_headers?": {"*": str},
    "bearer_token_env_var?": str,
    "required?": bool,
    "startup_timeout_sec?": _SECONDS,
    "startup_timeout_ms?": _U64,
    "tool_timeout_sec?": _SECONDS,
    "default_tools_approval_mode?": _APPROVAL_MODES,
    "tools?": {"*": {"approval_mode?": _APPROVAL_MODES}},
}
_HANDLER = {
    "timeout?": _U64,
    "statusMessage?": str,
    "additionalContextLimit?": _U64,
    "onFailure?": ("continue", "block"),
}
_COMMAND = schema({"command": str, "commandWindows?": str, **_HANDLER}, null_optionals=True)
_COMMAND["properties"]["async"] = schema(bool)
_MCP_TOOL = schema({"server": str, "tool": str, "input?": dict, **_HANDLER}, null_optionals=True)
_GROUP = struct("MatcherGroup", {"matcher?": str})
_GROUP["properties"]["hooks"] = schema([tagged(command=_COMMAND, mcp_tool=_MCP_TOOL, prompt={}, agent={})])
HOOKS = {f"{event}?": [_GROUP] for event in EVENTS}
_PROVIDER = {"base_url?": str, "stream_max_retries?": I64, "wire_api?": ("responses",)}
_AGENTS = {
    "enabled?": bool,
    "max_depth?": I64,
    "max_threads?": _U64,
    "max_concurrent_threads_per_session?": _U64,
    "default_subagent_model?": str,
    "default_subagent_reasoning_effort?": str,
    "job_max_runtime_seconds?": _U64,
    "interrupt_message?": bool,
    "*": struct("AgentRoleToml", {"description?": str, "config_file?": str, "nickname_candidates?": [str]}),
}
_OPTIONAL_TOOLS = ("experimental_request_user_input", "update_plan")
_FIELDS = {
    "model?": str,
    "model_provider?": str,
    "model_providers?": {"*": struct("ModelProviderInfo", _PROVIDER)},
    "model_reasoning_effort?": str,
    "model_context_window?": I64,
    "service_tier?": str,
    "approval_policy?": approval_policy("on-failure"),
    "sandbox_mode?": SANDBOXES,
    "sandbox_workspace_write?": struct("SandboxWorkspaceWrite", _WORKSPACE_WRITE),
    "instructions?": str,
    "developer_instructions?": str,
    "project_root_markers?": [str],
    "features?": {"*": Schema({"if": schema(dict), "else": schema(bool)})},
    "web_search?": ("disabled", "cached", "indexed", "live"),
    "personality?": ("none", "friendly", "pragmatic"),
    "model_verbosity?": ("low", "medium", "high"),
    "file_opener?": ("vscode", "vscode-insiders", "windsurf", "cursor", "none"),
    "history?": struct("History", {"persistence?": ("save-all", "none")}),
    "forced_login_method?": ("chatgpt", "api"),
    "cli_auth_credentials_store?": ("file", "keyring", "auto", "ephemeral"),
    "hide_agent_reasoning?": bool,
    "project_doc_max_bytes?": schema(_U64, title="usize"),
    "tui?": struct("Tui", {}),
    "hooks?": HOOKS | {"state?": {"*": struct("HookStateToml", {"enabled?": bool, "trusted_hash?": str})}},
    "notify?": [str],
    "model_instructions_file?": str,
    "model_reasoning_summary?": ("auto", "concise", "detailed", "none"),
    "model_auto_compact_token_limit?": I64,
    "tool_output_token_limit?": _U64,
    "project_doc_fallback_filenames?": [str],
    "approvals_reviewer?": ("user", "auto_review", "guardian_subagent"),
    "agents?": struct("AgentsToml", _AGENTS),
    "tools?": struct("ToolsToml", {f"{name}?": {"enabled?": bool} for name in _OPTIONAL_TOOLS}),
    "skills?": struct("SkillsConfig", {"config?": [{"enabled": bool}], "bundled?": {"enabled?": bool}}),
    "profiles?": dict,
    "plugins?": {"*": struct("PluginConfig", {"enabled?": bool, "mcp_servers?": {"*": dict}})},
    "marketplaces?": {"*": struct("MarketplaceConfig", {"source_type?": ("git", "local"), "source?": str})},
    "projects?": {"*": struct("ProjectConfig", {"trust_level?": ("trusted", "untrusted")})},
    "shell_environment_policy?": struct("ShellEnvironmentPolicyTomlRaw", _ENVIRONMENT),
    "allow_login_shell?": bool,
    "default_permissions?": str,
    "permissions?": {"*": struct("PermissionProfileToml", _PROFILE)},
    "mcp_servers?": {"*": struct("RawMcpServerConfig", _MCP_SERVER)},
}
CONFIG = struct("ConfigToml", _FIELDS)


def permission_error(values: Json, source: str) -> str | None:
    """What the schema cannot tell about one layer's profiles and environment policy."""
    for profile in values.get("permissions", {}).values():
        for key, entry in profile.get("filesystem", {}).items():
            given = entry.values() if isinstance(entry, dict) else [entry]
            if key != "glob_scan_max_depth" and any(one not in ("read", "write", "deny", "none") for one in given):
                return "data did not match any variant of untagged enum FilesystemPermissionToml\nin `permissions`\n"
    policy = values.get("shell_environment_policy", {})
    patterns = [pattern.lower() for pattern in policy.get("filters", ())]
    if "filters" in policy and ("exclude" in policy or "include_only" in policy):
        why = "cannot mix `filters` with legacy `exclude` or `include_only`"
    elif repeated := [pattern for pattern in patterns if patterns.count(pattern) > 1]:
        why = f"duplicate shell environment filter `{repeated[0]}` ignoring case"
    else:
        return None
    return f"invalid shell environment policy in {source}: {why}\nin `shell_environment_policy`\n"

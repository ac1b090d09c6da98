"""The keys of codex's configuration, and the types of those that the emulator acts on."""

from emulators.dialects.codex.flags import SANDBOXES
from emulators.dialects.codex.validation import I64, struct
from emulators.hints import Json
from emulators.protocols.notation import Schema, schema

_NAMES = """
    agents allow_login_shell allow_symlinked_codex_home analytics approval_policy approvals_reviewer apps
    apps_mcp_product_sku audio auto_review background_terminal_max_timeout browser_use chatgpt_base_url
    check_for_update_on_startup cli_auth_credentials_store cloud code_mode compact_prompt computer_use daybreak
    default_permissions desktop developer_instructions disable_paste_burst experimental_compact_prompt_file
    experimental_realtime_start_instructions experimental_realtime_webrtc_call_base_url
    experimental_realtime_ws_backend_prompt experimental_realtime_ws_base_url experimental_realtime_ws_model
    experimental_realtime_ws_startup_context experimental_thread_store experimental_thread_store_endpoint
    experimental_use_unified_exec_tool features feedback file_opener forced_chatgpt_workspace_id forced_login_method
    ghost_snapshot goals hide_agent_reasoning history hooks include_apps_instructions
    include_collaboration_mode_instructions include_environment_context include_environment_context_time
    include_permissions_instructions instructions js_repl_node_module_dirs js_repl_node_path log_dir marketplaces
    mcp_enterprise_managed_auth mcp_oauth_callback_port mcp_oauth_callback_url mcp_oauth_credentials_store
    mcp_optional_startup_grace_ms mcp_servers memories model model_auto_compact_token_limit
    model_auto_compact_token_limit_scope model_catalog_json model_context_window model_instructions_file
    model_post_turn_compact_threshold_percent model_provider model_providers model_reasoning_effort
    model_reasoning_summary model_verbosity notice notify openai_base_url orchestrator oss_provider otel permissions
    personality plan_mode_reasoning_effort plugins profile profiles project_doc_fallback_filenames
    project_doc_max_bytes project_root_markers projects realtime responses responses_api_metadata review_model
    rollout_trace sandbox_mode sandbox_workspace_write service_tier shell_environment_policy show_raw_agent_reasoning
    skills sqlite_home suppress_unstable_features_warning thread_unload_delay_secs tool_output_token_limit
    tool_suggest tools tui web_search windows
"""
KEYS = _NAMES.split()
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
    "tools?": {"*": dict},
}
_FIELDS = {
    "model?": str,
    "model_provider?": str,
    "model_providers?": {"*": struct("ModelProviderInfo", {"base_url?": str, "stream_max_retries?": I64})},
    "model_reasoning_effort?": str,
    "model_context_window?": I64,
    "service_tier?": str,
    "approval_policy?": approval_policy("on-failure"),
    "sandbox_mode?": SANDBOXES,
    "sandbox_workspace_write?": struct("SandboxWorkspaceWrite", _WORKSPACE_WRITE),
    "instructions?": str,
    "developer_instructions?": str,
    "project_root_markers?": [str],
    "features?": dict,
    "hooks?": dict,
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

"""The part of codex's surface that concerns `config.toml`. Its names are also all that codex recognizes there."""

from emulators.dialects.codex.features import ALIASES, FEATURES
from emulators.engine.surface import SurfaceSection


def _under(table: str, names: str) -> str:
    return " ".join(f"{table}.{name}" for name in names.split()) + " "


_PROVIDER = """
    auth aws capabilities credential_file env_http_headers env_key env_key_instructions experimental_bearer_token
    gateway_oauth http_headers location model_catalog_url name project_id query_params request_max_retries
    stream_idle_timeout_ms supports_standalone_web_search supports_websockets websocket_connect_timeout_ms
    wire_api
"""
_SERVER = """
    command args cwd env env_vars url http_headers env_http_headers bearer_token bearer_token_env_var enabled required
    enabled_tools disabled_tools default_tools_approval_mode tools.*.approval_mode startup_timeout_sec
    startup_timeout_ms tool_timeout_sec supports_parallel_tool_calls
"""
_SERVER_GAPS = """
    auth environment_id http_headers_helper http_headers_helper_env_vars oauth oauth_resource omit_tools_from scopes
    startup_readiness tools.*.output_token_limit
"""
SETTINGS = SurfaceSection(
    "setting",
    emulated="""
        model model_provider model_reasoning_effort model_reasoning_summary model_context_window service_tier
        instructions developer_instructions approval_policy approvals_reviewer=user sandbox_mode default_permissions
        allow_login_shell features hooks notify profile projects.*.trust_level project_root_markers
        project_doc_fallback_filenames project_doc_max_bytes hide_agent_reasoning suppress_unstable_features_warning
        agents.enabled agents.max_depth tools.experimental_request_user_input tools.update_plan.enabled
        model_instructions_file marketplaces plugins.*.enabled plugins.*.mcp_servers
        review_model skills.config skills.bundled skills.include_instructions model_auto_compact_token_limit
        disable_paste_burst history.persistence plan_mode_reasoning_effort
    """
    + _under("agents", "max_threads max_concurrent_threads_per_session default_subagent_model")
    + _under("agents", "default_subagent_reasoning_effort *.description *.config_file *.nickname_candidates")
    + _under("model_providers.*", "base_url stream_max_retries requires_openai_auth")
    + _under("sandbox_workspace_write", "writable_roots network_access exclude_tmpdir_env_var exclude_slash_tmp")
    + _under("permissions.*", "description extends workspace_roots filesystem network")
    + _under("shell_environment_policy", "inherit set exclude include_only filters ignore_default_excludes")
    + _under("shell_environment_policy", "experimental_use_profile")
    + _under("mcp_servers.*", _SERVER),
    # What only the model, its service or a ChatGPT login would meet. `profiles` is no longer read. What only a
    # terminal meets has its class in `surface_terminal.py`.
    inert="""
        analytics apps apps_mcp_product_sku audio auto_review background_terminal_max_timeout browser_use
        chatgpt_base_url check_for_update_on_startup cli_auth_credentials_store cloud compact_prompt computer_use
        desktop experimental_realtime_start_instructions experimental_realtime_webrtc_call_base_url
        experimental_realtime_ws_backend_prompt experimental_realtime_ws_base_url experimental_realtime_ws_model
        experimental_realtime_ws_startup_context feedback file_opener forced_chatgpt_workspace_id
        forced_login_method=api ghost_snapshot history.max_bytes include_apps_instructions
        include_collaboration_mode_instructions include_environment_context include_environment_context_time
        include_permissions_instructions js_repl_node_module_dirs js_repl_node_path log_dir mcp_oauth_callback_port
        mcp_oauth_callback_url mcp_oauth_credentials_store memories
        model_verbosity notice openai_base_url oss_provider otel personality profiles
        realtime responses responses_api_metadata show_raw_agent_reasoning sqlite_home
        tool_suggest tools.web_search web_search windows agents.job_max_runtime_seconds agents.interrupt_message
        tui skills.max_context_tokens
    """
    + _under("model_providers.*", _PROVIDER)
    + _under("mcp_servers.*", "name tool_input_schema_max_bytes"),
    not_emulated="""
        allow_symlinked_codex_home approvals_reviewer code_mode daybreak experimental_compact_prompt_file
        experimental_thread_store experimental_thread_store_endpoint experimental_use_unified_exec_tool
        forced_login_method goals mcp_enterprise_managed_auth mcp_optional_startup_grace_ms
        model_auto_compact_token_limit_scope model_catalog_json
        model_post_turn_compact_threshold_percent orchestrator rollout_trace
        thread_unload_delay_secs tool_output_token_limit
    """
    + _under("plugins.*", "apps auto_provision release_id remote_plugin_id")
    + _under("mcp_servers.*", _SERVER_GAPS),
)
#: These get their notice once they would act: when a call needs approval or a limit is reached.
CHECKED_ON_USE = ("approvals_reviewer", "tool_output_token_limit")

_EMULATED_FEATURES = """
    hooks goals shell_tool multi_agent default_mode_request_user_input use_legacy_landlock shell_snapshot
    view_image plugins
"""
_INERT_FEATURES = """
    analytics_plan_history api_key_cyber_access_programs api_key_model_discovery apps bedrock_setup_wizard
    browser_annotation_api browser_use browser_use_external browser_use_full_cdp_access cli_daybreak computer_use
    concurrent_reasoning_summaries daemon_auto_start daemon_updates enable_request_compression gateway_setup_wizard
    gcp_setup_wizard image_generation in_app_browser in_app_chat in_app_dictation in_app_local_automation
    in_app_updates in_app_voice mentions_v2 pets pets_creation plugin_sharing prevent_idle_sleep
    recommended_plugins remote_plugin respect_system_proxy secret_auth_storage system_proxy_fallback
    tool_suggest tui_dots tui_extensions_statusline tui_multi_backend tui_workspace unified_exec
    web_search_cached web_search_indexed_default web_search_request workspace_dependencies
"""
_INERT_FEATURES += " ".join(name for name, (stage, _) in FEATURES.items() if stage == "removed")
_CLASSIFIED = {*_EMULATED_FEATURES.split(), *_INERT_FEATURES.split()}
#: Only a feature that is not at its default is checked.
FEATURE_FLAGS = SurfaceSection(
    "feature",
    emulated=_EMULATED_FEATURES,
    inert=_INERT_FEATURES,
    not_emulated=" ".join(name for name in FEATURES if name not in _CLASSIFIED) + " tool_registry",
)
#: With every name as inert, its gaps are the keys that codex does not recognize.
RECOGNIZED = SurfaceSection(
    "setting",
    inert=" ".join(name.partition("=")[0] for name in SETTINGS.names)
    + " "
    + _under("features", " ".join(name for name in (*FEATURE_FLAGS.names, *ALIASES) if "." not in name)),
)

"""All that claude takes, and how much of it is emulated. The flags are sorted where their usage is, in `flags.py`."""

from emulators.dialects.claude import flags, surface_hooks
from emulators.dialects.claude.surface_settings import ON_TERMINAL, SETTINGS, VARIABLES
from emulators.engine.surface import SurfaceSection

FLAGS = SurfaceSection(
    "flag",
    emulated=flags.all_names(flags.EMULATED),
    inert=flags.all_names(flags.INERT),
    not_emulated=flags.all_names(f"{flags.IGNORED};{flags.REFUSED}"),
)
SUBCOMMANDS = SurfaceSection(
    "subcommand",
    emulated="auth.status",
    not_emulated=" ".join(name for name in (*flags.SUBCOMMANDS, "auth.login", "auth.logout") if name != "auth"),
)
SLASH_COMMANDS = SurfaceSection(
    "slash command",
    emulated="clear compact cost effort goal mcp model new output-style rename reset stats usage",
    not_emulated="agents autocompact color config context fast recap reload-plugins reload-skills",
)
#: Those that only a terminal has.
TERMINAL_COMMANDS = SurfaceSection(
    "terminal command",
    emulated="exit quit",
    not_emulated="""
        add-dir branch btw copy diff export feedback help hooks ide keybindings login logout memory permissions plan
        plugin release-notes resume rewind sandbox skills status statusline tasks terminal-setup theme tui vim
    """,
)
#: These are ordinary prompts here.
BUNDLED_COMMANDS = SurfaceSection(
    "bundled command",
    not_emulated="""
        auto-mode-setup batch claude-api code-review dataviz debug deep-research doctor fewer-permission-prompts focus
        heapdump init insights list-agents loop plugin-authoring run run-skill-generator security-review simplify
        team-onboarding update-config verify workflow-authoring
    """,
)
INPUT_LINES = SurfaceSection(
    "input line of type",
    emulated="control_request control_response user",
    inert="keep_alive",
    not_emulated="assistant bash_command control_cancel_request system update_environment_variables",
)
MESSAGE_FIELDS = SurfaceSection(
    "user message field",
    emulated="message origin priority shouldQuery type uuid",
    inert="""
        agent_id client_composed=false inline_pastes isSynthetic=false parent_tool_use_id session_id subagent_type
        task_description timestamp tool_use_result
    """,
    not_emulated="client_composed isSynthetic pasted_content",
)
REQUESTS = SurfaceSection(
    "control request",
    emulated="""
        apply_flag_settings cancel_async_message claim_session end_session file_suggestions generate_session_title
        get_binary_version get_hooks_listing get_plan get_sandbox_dialog get_session_cost get_settings get_skills_dialog
        get_spend_tags get_task_output get_usage initialize interrupt list_models list_permission_rules mcp_call
        mcp_message mcp_read_resource mcp_reconnect mcp_set_servers mcp_status mcp_toggle message_rated read_file
        register_repo_root reload_output_styles reload_plugins reload_skills rename_session rewind_conversation
        rewind_files seed_read_state set_color set_cwd set_mcp_permission_mode_override set_model set_permission_mode
        side_question stop_task update_queued_message update_settings
    """,
    inert="prompt_draft_activity set_has_subscribers set_max_thinking_tokens set_prompt_suggestions_paused",
    not_emulated="""
        add_directory ask_remote_control background_tasks channel_enable check_network_request claude_authenticate
        claude_oauth_callback claude_oauth_wait_for_completion decide_held_peer_message dictate export_conversation
        get_chrome_browsers get_chrome_dialog get_context_usage get_memory_dialog get_status get_workspace_diff
        list_cloud_sessions log_host_events mcp_authenticate mcp_clear_auth mcp_oauth_callback_url notify_remote_control
        register_device_hooks reload_connectors remote_control remote_plumbing_call remote_tools_probe
        report_under_notice select_chrome_browser send_task_message set_attached_project set_chrome_browser_hints
        set_hook_idle set_message_waiting set_peer_delivery set_spend_tags submit_feedback submit_survey_feedback
        ui_attach ui_client_fault ui_client_module ui_client_press ui_close ui_detach ui_focus ui_input ui_message
        ui_pane_focus ui_pane_show ui_panes ui_press ui_prompt_autocomplete ui_prompt_edit ui_render ui_scroll ui_select
        ultrareview_launch update_cloud_session upload_device_hook_template
    """,
)
REQUESTS_TO_CLIENT = SurfaceSection(
    "control request to the client",
    emulated="can_use_tool hook_callback mcp_message elicitation",
    not_emulated="request_user_dialog",
)
INITIALIZE_FIELDS = SurfaceSection(
    "initialize field",
    emulated="""
        additionalDirectories agents appendSystemPrompt disallowedTools forwardSubagentText hooks jsonSchema
        managedSettings mcpServers perTaskStopAffordance plugins sdkMcpServers settings subtype systemPrompt title
    """,
    inert="""
        agentProgressSummaries=false agentSdkVersion appendSubagentSystemPrompt askWhenAutoModeCannotCheck=false
        excludeDynamicSections planModeInstructions promptSuggestions sdkMcpServerManifests sdkMcpServerManifestsOrigin
        supportedDialogKinds systemPromptSnapshot
    """,
    not_emulated="""
        agentProgressSummaries askWhenAutoModeCannotCheck sdkMcpServerConfigs skills toolAliases workspaceTrust
    """,
)
#: Of a definition in a file's front matter, in `--agents` or in `initialize`. They are checked when the agent is used.
AGENT_FIELDS = SurfaceSection(
    "agent field",
    emulated="""
        background description disallowedTools effort hooks initialPrompt isolation=worktree maxTurns model name
        permissionMode prompt skills tools
    """,
    inert="""
        color criticalSystemReminder_EXPERIMENTAL omitClaudeMd
    """,
    not_emulated="autoCompactWindow isolation mcpServers memory observer observerMessage",
)
SERVER_FIELDS = SurfaceSection(
    "MCP server field",
    emulated="args command env headers name type=http type=sdk type=stdio url timeout type=sse",
    inert="alwaysLoad alwaysAllow autoApprove cwd description disabled",
    not_emulated="headersHelper oauth tools type=ws",
)
#: A path is below the project's folder, unless it is absolute or starts with `~/`, which stands for claude's home.
FILES = SurfaceSection(
    "file",
    emulated="""
        .claude/agents .claude/commands .claude/output-styles .claude/rules .claude/settings.json
        .claude/settings.local.json .claude/skills .mcp.json AGENTS.md CLAUDE.local.md CLAUDE.md ~/.claude.json ~/agents
        ~/CLAUDE.md ~/commands ~/output-styles ~/rules ~/settings.json ~/skills
    """,
    inert="~/keybindings.json",
    not_emulated="""
        .claude/scheduled_tasks.json .claude/workflows ~/workflows /etc/claude-code/managed-mcp.json
        /etc/claude-code/managed-settings.d /etc/claude-code/managed-settings.json
    """,
)
#: A call of a tool that is not emulated passes hooks and rules, and then needs its step's `output`.
TOOLS = SurfaceSection(
    "tool",
    emulated="""
        Agent AskUserQuestion Bash Edit EnterPlanMode EnterWorktree ExitPlanMode ExitWorktree Glob Grep ListMcpResources
        Read ReadMcpResource Skill StructuredOutput TaskCreate TaskGet TaskList TaskStop TaskUpdate TodoWrite Write
    """,
    not_emulated="""
        Artifact CronCreate CronDelete CronList ListAgents Monitor NotebookEdit OfferChromeSetup Projects ProposeGoal
        ProposeSkills PushNotification ReadMcpResourceDir ReadNotifications RefreshMcpTools RemoteTrigger ReportFindings
        ScheduleWakeup SendMessage ShowOnboardingRolePicker ToolSearch WebFetch WebSearch Workflow
    """,
)
SURFACE = (
    *(FLAGS, SUBCOMMANDS, SLASH_COMMANDS, BUNDLED_COMMANDS, SETTINGS, VARIABLES, FILES, AGENT_FIELDS, SERVER_FIELDS),
    *(TOOLS, INPUT_LINES, MESSAGE_FIELDS, REQUESTS, REQUESTS_TO_CLIENT, INITIALIZE_FIELDS),
    *(TERMINAL_COMMANDS, ON_TERMINAL),
    *surface_hooks.SECTIONS,
)

"""All that grok knows by name, and which of it the emulator acts on."""

from emulators.engine.surface import SurfaceSection

SUBCOMMANDS = SurfaceSection(
    "subcommand",
    emulated="agent help models v version",
    not_emulated="""clone completions cursor-worker dashboard disk-usage doctor du export inspect leader login logout
        mcp memory plugin sessions setup trace update usage worktree wrap""",
)
FLAGS = SurfaceSection(
    "flag",
    emulated="""--allow --always-approve --continue --cwd --deny --disable-web-search --disallowed-tools --fork-session
        --help --json-schema --max-turns --model --output-format --permission-mode --prompt-file --prompt-json
        --reasoning-effort --resume --rules --session-id --single --system-prompt-override --tools --trust --version""",
    inert="""--debug --fullscreen --leader-socket --minimal --no-alt-screen --no-auto-update --no-leader --no-memory
        --no-plan --no-subagents --oauth --verbatim --grok-ws-origin --grok-ws-url --cli-chat-proxy-base-url
        --xai-api-base-url --sandbox=off""",
    not_emulated="""--agent --agent-profile --agents --debug-file --include-partial-messages --leader --no-ask-user
        --permission-mode=auto --plugin-dir --reauth --restore-code --sandbox --worktree --worktree-ref""",
)
VARIABLES = SurfaceSection(
    "variable",
    emulated="GROK_HOME GROK_FOLDER_TRUST GROK_DEFAULT_MODEL GROK_MAX_RETRIES",
    not_emulated="""GROK_AGENT_PROFILE GROK_CONFIG GROK_CONFIG_PATH GROK_SANDBOX GROK_SUBAGENTS GROK_WEB_FETCH
        GROK_WRITE_FILE GROK_CLAUDE_HOOKS_ENABLED GROK_CLAUDE_SKILLS_ENABLED""",
)
SETTINGS = SurfaceSection(
    "setting",
    emulated="""folder_trust.enabled hooks models.default models.default_reasoning_effort permission.allow
        permission.ask permission.deny permission.rules ui.permission_mode ui.yolo mcp_servers.*.args
        mcp_servers.*.command mcp_servers.*.enabled mcp_servers.*.env mcp_servers.*.headers mcp_servers.*.url""",
    inert="""announcements campaigns cli.auto_update cli.channel cli.installer cli.show_tips dashboard diagnostics
        endpoints features.telemetry features.title_refresh features.turn_summary hints marketplace privacy
        prompt_suggestions telemetry ui.* voice""",
    not_emulated="""agent auth auth_provider auto_mode cli.* compat cursor_worker default_auto_mode disable_web_search
        disabled_mcp_servers disabled_mcp_tools doom_loop_recovery fail_closed features.* feedback goal grok_com_config
        harness long_reasoning_reminder managed_mcps mcp mcp_servers.*.* memory memory_v2 model model_providers models.*
        path_not_found_hints paths plugins relay sandbox session shell_environment_policy skills storage subagents tools
        toolset ui.approval_mode ui.combine_queued_prompts ui.disable_bypass_permissions_mode ui.follow_up_behavior
        ui.permission_mode=auto ui.remember_tool_approvals version_overrides workflows worktree""",
)
#: In the home, and in each folder of a trusted project.
HOME_FILES = "agents commands disabled-hooks managed_config.toml plugins requirements.toml rules workflows"
PROJECT_FILES = """.cursor/hooks.json .cursor/mcp.json .cursor/rules .envrc .grok/agents .grok/commands .grok/plugins
    .grok/rules .grok/workflows .claude/commands .claude/rules .mcp.json"""
FILES = SurfaceSection(
    "file",
    emulated="config.toml hooks skills trusted_folders.toml AGENTS.md CLAUDE.md .claude/settings.json",
    not_emulated=f"{HOME_FILES} {PROJECT_FILES}",
)
HOOK_EVENTS = SurfaceSection(
    "hook event",
    emulated="""Notification PermissionDenied PostToolUse PostToolUseFailure PreToolUse SessionEnd SessionStart Stop
        StopCancelled StopFailure UserPromptSubmit""",
    not_emulated="PostCompact PreCompact SubagentStart SubagentStop",
)
HOOK_FIELDS = SurfaceSection("hook field", emulated="type=command command timeout env", not_emulated="type=http url")
HOOK_OUTPUT = SurfaceSection(
    "hook output",
    emulated="""continue decision reason stopReason hookSpecificOutput.additionalContext hookSpecificOutput.updatedInput
        hookSpecificOutput.permissionDecision hookSpecificOutput.permissionDecisionReason""",
    inert="hookSpecificOutput.hookEventName suppressOutput",
    not_emulated="systemMessage hookSpecificOutput.updatedToolOutput hookSpecificOutput.updatedMCPToolOutput",
)
TOOLS = SurfaceSection(
    "tool",
    emulated="ask_user_question read_file run_terminal_command search_replace todo_write use_tool write",
    not_emulated="""enter_plan_mode exit_plan_mode get_command_or_subagent_output grep image_edit image_gen
        image_to_video kill_command_or_subagent list_dir monitor reference_to_video scheduler_create scheduler_delete
        scheduler_list search_tool send_feedback spawn_subagent web_search workflow""",
)
METHODS = SurfaceSection(
    "method",
    emulated="""authenticate initialize session/cancel session/close session/list session/load session/new
        session/prompt session/resume session/set_config_option session/set_mode session/set_model""",
    not_emulated="_x.ai/*",
)
META = SurfaceSection(
    "_meta key",
    emulated="promptId rules systemPromptOverride yoloMode",
    inert="clientIdentifier clientType clientVersion",
    not_emulated="agentProfile autoMode",
)
SURFACE = (SUBCOMMANDS, FLAGS, VARIABLES, SETTINGS, FILES, HOOK_EVENTS, HOOK_FIELDS, HOOK_OUTPUT, TOOLS, METHODS, META)

"""What qwen acts on, and whether the emulator does."""

from emulators.engine.surface import SurfaceSection

EVENTS = "PermissionRequest PostToolUse PostToolUseFailure PreToolUse SessionEnd SessionStart Stop UserPromptSubmit"
_HOOK_KEYS = "matcher sequential hooks.type=command hooks.command hooks.timeout hooks.env hooks.name hooks.description"

FLAGS = SurfaceSection(
    "flag",
    emulated="""--acp --allowed-tools --append-system-prompt --approval-mode --continue --core-tools --exclude-tools
        --fork-session --help --include-directories --include-partial-messages --input-format --json-schema --mcp-config
        --model --output-format --prompt --resume --session-id --system-prompt --version --yolo""",
    inert="""--auth-type --channel --chat-recording --experimental-skills --insecure --max-subagent-depth
        --openai-api-key --openai-base-url --openai-logging-dir --proxy --sandbox-image --screen-reader
        --telemetry-log-prompts --telemetry-otlp-endpoint --telemetry-otlp-protocol --telemetry-target""",
    not_emulated="""--allowed-mcp-server-names --bare --debug --disabled-slash-commands --experimental-lsp --extensions
        --fallback-model --input-file --json-fd --json-file --list-extensions --max-session-turns --max-tool-calls
        --max-wall-time --no-chat-recording --openai-logging --output-style --prompt-interactive
        --restore-ask-user-question --safe-mode --sandbox --telemetry --telemetry-outfile --worktree""",
)
SETTINGS = SurfaceSection(
    "setting",
    emulated="""context.includeDirectories disableAllHooks model.name model.reasoningEffort
        model.generationConfig.maxRetries model.generationConfig.retryInitialDelayMs
        model.generationConfig.retryMaxDelayMs permissions.allow permissions.ask permissions.deny tools.allowed
        tools.approvalMode tools.core tools.exclude mcpServers.*.args mcpServers.*.command mcpServers.*.cwd
        mcpServers.*.env mcpServers.*.headers mcpServers.*.httpUrl mcpServers.*.trust """
    + " ".join(f"hooks.{event}.{key}" for event in EVENTS.split() for key in _HOOK_KEYS.split()),
    inert="""$schema $version ide outboundCorrelation privacy proxy ui.* general.enableAutoUpdate
        general.preferredEditor general.preventSystemSleep general.vimMode mcpServers.*.description
        memory.enableAutoSkill=false memory.enableManagedAutoDream=false memory.enableManagedAutoMemory=false
        model.generationConfig.customHeaders model.generationConfig.samplingParams security.auth.apiKey
        security.auth.baseUrl security.auth.selectedType security.folderTrust.enabled=false telemetry.enabled=false
        tools.shell.enableInteractiveShell=false tools.useBuiltinRipgrep tools.useRipgrep""",
    not_emulated="""hooks.InstructionsLoaded hooks.MessageDisplay hooks.Notification hooks.PermissionDenied
        hooks.PostCompact hooks.PostToolBatch hooks.PreCompact hooks.SessionDelete hooks.StopFailure hooks.SubagentStart
        hooks.SubagentStop hooks.TodoCompleted hooks.TodoCreated hooks.UserPromptExpansion advanced advisorModel
        agents artifact channels compactionModel dualOutput env experimental fastModel goals imageModel mcp
        modelFallbacks modelPricing modelProviders omni output permissions.autoMode plansDirectory policy
        providerProtocol review serve skills slashCommands stopHookBlockingCap visionBridgeTimeoutMs visionModel
        voiceModel worktree ui.enableFollowupSuggestions=true""",
)
FILES = SurfaceSection(
    "file",
    emulated="$QWEN_HOME/settings.json $QWEN_HOME/QWEN.md .qwen/settings.json AGENTS.md QWEN.md",
    not_emulated="""$QWEN_HOME/.env $QWEN_HOME/agents $QWEN_HOME/commands $QWEN_HOME/extensions $QWEN_HOME/rules
        $QWEN_HOME/skills .agents/skills .env .mcp.json .qwen/.env .qwen/QWEN.local.md .qwen/agents .qwen/commands
        .qwen/rules .qwen/skills .qwenignore /etc/qwen-code/settings.json /etc/qwen-code/system-defaults.json""",
)
VARIABLES = SurfaceSection(
    "variable",
    emulated="OPENAI_MODEL QWEN_CODE_SUPPRESS_YOLO_WARNING QWEN_HOME QWEN_MODEL",
    not_emulated="""QWEN_CODE_SAFE_MODE QWEN_CODE_SIMPLE QWEN_CODE_SYSTEM_DEFAULTS_PATH QWEN_CODE_SYSTEM_SETTINGS_PATH
        QWEN_CODE_UNATTENDED_RETRY QWEN_RUNTIME_DIR QWEN_SANDBOX QWEN_SYSTEM_MD""",
)
TOOLS = SurfaceSection(
    "tool",
    emulated="edit glob grep_search read_file run_shell_command structured_output write_file",
    not_emulated="""agent ask_user_question cron_create cron_delete cron_list enter_plan_mode enter_worktree
        exit_plan_mode exit_worktree get_goal list_agents loop_wakeup monitor notebook_edit read_mcp_resource
        record_artifact report_findings send_message skill task_stop tool_call tool_search update_goal web_fetch
        zoom_image""",
)
REQUESTS = SurfaceSection(
    "control request",
    emulated="""initialize.timeout initialize.hooks interrupt mcp_server_status set_effort set_model set_permission_mode
        initialize.mcpServers initialize.effort supported_commands""",
    not_emulated="""can_use_tool continue_last_turn get_available_models get_context_usage get_usage_info
        initialize.agents initialize.sdkMcpServers""",
)
METHODS = SurfaceSection(
    "ACP method",
    emulated="""authenticate initialize session/cancel session/list session/load session/new session/prompt
        session/resume session/set_config_option session/set_mode session/set_model""",
    not_emulated="session/fork",
)
SURFACE = (FLAGS, SETTINGS, FILES, VARIABLES, TOOLS, REQUESTS, METHODS)

"""Each flag, setting, file, hook and request of copilot, and whether the emulator acts on it."""

from emulators.engine.surface import SurfaceSection

FLAGS = SurfaceSection(
    "flag",
    emulated="""--acp --add-dir --additional-mcp-config --allow-all --allow-all-paths --allow-all-tools --allow-tool
        --available-tools --continue --deny-tool --disable-mcp-server --disallow-temp-dir --excluded-tools --headless
        --help --model --name --no-custom-instructions --output-format --prompt --reasoning-effort --resume --server
        --session-id --silent --stdio --stream --trust-folder --version --yolo -C""",
    inert="""--allow-all-urls --auth-token-env --banner --disable-builtin-mcps --disable-client-telemetry --log-level
        --mouse --no-ask-user --no-auto-login --no-auto-update --no-bash-env --no-color --no-experimental --no-mouse
        --no-eager-powershell-resolution --no-remote --no-remote-export --plain-diff --screen-reader""",
    not_emulated="""--add-github-mcp-tool --add-github-mcp-toolset --agent --allow-all-mcp-server-instructions
        --allow-url --assisted-approval --attachment --auto-tier --autopilot --bash-env --connect --context --deny-url
        --dynamic-retrieval --enable-all-github-mcp-tools --enable-mcp-server --enable-memory --environment-compute-id
        --environment-host --experimental --extension-sdk-path --fleet --interactive --log-dir --max-ai-credits
        --max-autopilot-continues --mcp-github-auth --mode --plan --plugin-dir --port --remote --remote-export
        --secret-env-vars --session-idle-timeout --share --share-gist --usage-output-file""",
)
SETTINGS = SurfaceSection(
    "setting",
    emulated="hooks model trustedFolders",
    inert="""autoUpdate banner bannerStyle beep beepOnSchedule commandHistoryMaxSize compactPaste copyOnSelect ide
        firstLaunchAt includeCoAuthoredBy inlineImageLiveWindow inlineImages keepAlive logLevel mouse notifications
        powershellFlags renderMarkdown respectGitignore screenReader scrollbar showTipsOnStartup statusLine tabs theme
        streamerMode terminalNotifications terminalProgress updateTerminalTitle""",
    not_emulated="""allowedUrls autoTier bashEnv companyAnnouncements contextTier continueOnAutoMode customAgents
        defaultMode defaultPermissionMode deniedUrls disableAllHooks experimental http memory proxyUrl
        proxyKerberosServicePrincipal stayInAutopilot stream""",
)
#: `~/` stands for its home, and the others are in the project.
FILES = SurfaceSection(
    "file",
    emulated="""~/config.json ~/copilot-instructions.md ~/hooks ~/mcp-config.json ~/settings.json ~/skills
        .agents/skills .claude/settings.json .claude/settings.local.json .claude/skills .github/hooks .github/skills
        .github/copilot-instructions.md .github/copilot/settings.json .github/copilot/settings.local.json AGENTS.md
        CLAUDE.md GEMINI.md""",
    not_emulated="""~/agents ~/extensions ~/installed-plugins ~/instructions ~/permissions-config.json ~/providers.json
        .github/agents .github/extensions .github/instructions .github/mcp.json .mcp.json""",
)
HOOKS = SurfaceSection(
    "hook",
    emulated="""agentStop permissionRequest postToolUse postToolUseFailure preToolUse sessionEnd sessionStart
        userPromptSubmitted userPromptTransformed PostToolUse PreToolUse SessionEnd SessionStart Stop
        UserPromptSubmit""",
    not_emulated="errorOccurred notification preCompact preMcpToolCall subagentStart subagentStop",
)
HOOK_FIELDS = SurfaceSection(
    "hook field",
    emulated="bash command cwd env matcher timeout timeoutSec type=command",
    inert="comment powershell",
    not_emulated="type=http type=prompt",
)
HOOK_OUTPUTS = SurfaceSection(
    "hook output",
    emulated="""additionalContext behavior decision message modifiedArgs permissionDecision permissionDecisionReason
        reason updatedInput""",
    inert="hookEventName hookSpecificOutput",
    not_emulated="interrupt modifiedPrompt modifiedResult modifiedTransformedPrompt suppressOutput",
)
SERVER_FIELDS = SurfaceSection(
    "MCP server field",
    emulated="args command cwd env headers tools type=http type=local type=stdio url",
    not_emulated="timeout type=sse",
)
TOOLS = SurfaceSection(
    "tool",
    emulated="ask_user bash create edit skill task view",
    not_emulated="""apply_patch fetch_copilot_cli_documentation glob grep list_agents list_bash read_agent read_bash rg
        session_store_sql sql stop_bash web_fetch write_agent""",
)
METHODS = SurfaceSection(
    "method",
    emulated="""auth.getStatus connect models.list ping runtime.shutdown session.abort session.create session.delete
        session.detach session.getLastId session.getMessages session.getMetadata session.list session.model.getCurrent
        session.model.switchTo session.permissions.handlePendingPermissionRequest session.resume session.send
        session.sendAndWait session.tools.handlePendingToolCall status.get""",
)
PARAMETERS = SurfaceSection(
    "parameter",
    emulated="""availableTools excludedTools hooks mcpServers mode model modelId prompt reasoningEffort responseFormat
        requestPermission requestUserInput sessionId streaming systemMessage tools workingDirectory
        includeSubAgentStreamingEvents=true requestAutoModeSwitch=false requestElicitation=false
        requestExitPlanMode=false requestMcpApps=false toolFilterPrecedence=excluded""",
    inert="clientName enableSessionTelemetry envValueMode gitHubToken provider requestHeaders traceparent tracestate",
)
ACP_METHODS = SurfaceSection(
    "ACP method",
    emulated="""authenticate initialize session/close session/list session/load session/new session/prompt
        session/set_config_option session/set_mode session/set_model""",
    not_emulated="logout",
)
HOOK_SECTIONS = (HOOKS, HOOK_FIELDS, HOOK_OUTPUTS)
SURFACE = (FLAGS, SETTINGS, FILES, *HOOK_SECTIONS, SERVER_FIELDS, TOOLS, METHODS, PARAMETERS, ACP_METHODS)

"""All that pi takes, and how much of it is emulated."""

from emulators.dialects.pi.flags import TABLE
from emulators.engine.surface import SurfaceSection

#: Every flag that `flags.TABLE` reads acts, but for those that are named again here.
FLAGS = SurfaceSection(
    "flag",
    emulated=" ".join(names.split()[0] for names in TABLE),
    inert="--no-themes --offline --theme --tui-mode --use-theme --verbose",
    not_emulated="--export --resume",
)
SUBCOMMANDS = SurfaceSection(
    "subcommand",
    emulated="auth.check list",
    not_emulated="auth config install mcp remove uninstall update",
)
SETTINGS = SurfaceSection(
    "setting",
    emulated="""
        compaction.enabled compaction.keepRecentTokens compaction.modelOverrides compaction.reserveTokens
        defaultModel defaultProjectTrust defaultProvider defaultThinkingLevel defaultTools enabledModels extensions
        followUpMode modelThinkingLevels packages.autoload packages.extensions packages.prompts packages.skills
        packages.source packages prompts queueMode retry.baseDelayMs retry.enabled retry.maxAgentDelayMs
        retry.maxRetries sessionDir shellCommandPrefix shellPath skills steeringMode
    """,
    inert="""
        $schema autocompleteMaxVisible branchSummary cacheWarming codemode collapseChangelog deviceId
        doubleEscapeAction editorPaddingX enableAnalytics enableInstallTelemetry enableSkillCommands
        extensionChangelogVersions externalEditor fullscreenCopyOnSelect fullscreenExitOutput fullscreenScrollbar
        fullscreenWheelScrollLines hideThinkingBlock httpIdleTimeoutMs images.autoResize images.blockImages
        lastChangelogVersion markdown notices npmCommand outputPad packages.themes quietStartup radiusIntroShown
        retry.maxDelayMs retry.provider.maxRetries=0 retry.provider.maxRetryDelayMs retry.provider.timeoutMs
        selfUpdateCommand sessionShareDestination showCacheMissNotices showHardwareCursor terminal theme themes
        thinkingBudgets trackingId transport treeFilterMode tuiMode warnings websocketConnectTimeoutMs websockets
    """,
    not_emulated="httpProxy retry.provider.maxRetries",
)
MODEL_SETTINGS = SurfaceSection(
    "models.json key",
    emulated="api baseUrl compat models",
    inert="apiKey authHeader headers name oauth",
    not_emulated="modelOverrides",
)
MCP_SETTINGS = SurfaceSection(
    "MCP server key",
    emulated="""
        args command cwd enabled env exposure=direct exposure=hidden headers toolExposure.*=direct
        toolExposure.*=hidden type=http type=stdio type=streamable-http url protocol=2026-07-28 timeout
    """,
    inert="description protocol=auto",
    not_emulated="auth exposure oauth protocol type",
)
#: In pi's home, or in a project's `.pi`. pi loads no others.
FILES = SurfaceSection(
    "file",
    emulated="""
        .agents/skills AGENTS.md AGENTS.override.md APPEND_SYSTEM.md CLAUDE.md SYSTEM.md bin extensions git mcp.json
        models.json npm prompts sessions settings.json skills trust.json
    """,
    inert="auth.json keybindings.json themes",
    not_emulated="commands oauth.json",
)
#: Any other is not pi's own.
VARIABLES = SurfaceSection(
    "environment variable",
    emulated="""
        AI_AGENT PI_CODING_AGENT PI_CODING_AGENT_DIR PI_CODING_AGENT_SESSION_DIR PI_MODEL PI_PROVIDER
        PI_REASONING_LEVEL PI_SESSION_FILE PI_SESSION_ID
    """,
    inert="""
        *_API_KEY ANTHROPIC_* AWS_* AZURE_OPENAI_* CLOUDFLARE_* EDITOR HTTPS_PROXY HTTP_PROXY OSC7577_TOKEN
        PI_CACHE_RETENTION PI_CLEAR_ON_SHRINK PI_CLIPBOARD_OSC52 PI_CODEMODE_MAX_WORKERS PI_HARDWARE_CURSOR
        PI_HYPERLINKS PI_IMAGE_PROTOCOL PI_OFFLINE PI_PROGRAM_STATUS PI_RADIUS_GATEWAY PI_SELF_UPDATE_COMMAND
        PI_SHARE_VIEWER_URL PI_SKIP_VERSION_CHECK PI_TRUE_COLOR PI_TUI_ESC_TIMEOUT VISUAL
    """,
    not_emulated="PI_EXPERIMENTAL PI_PACKAGE_DIR PI_STARTUP_BENCHMARK PI_TIMING",
)
TOOLS = SurfaceSection(
    "tool",
    emulated="""
        bash edit find grep ls powershell read write list_mcp_resource_templates list_mcp_resources read_mcp_resource
    """,
    not_emulated="codemode tool_search",
)
SLASH_COMMANDS = SurfaceSection("slash command", not_emulated="/llama /mcp")
RPC_COMMANDS = SurfaceSection(
    "RPC command",
    emulated="""
        abort abort_bash abort_retry bash clear_queue clone compact cycle_model cycle_thinking_level
        extension_ui_response follow_up fork get_available_models get_available_thinking_levels get_commands
        get_entries get_fork_messages get_last_assistant_text get_messages get_session_stats get_state get_tree
        new_session prompt set_auto_compaction set_auto_retry set_follow_up_mode set_model set_session_name
        set_steering_mode set_thinking_level steer switch_session
    """,
    not_emulated="export_html",
)
#: `EVENT.FIELD` is met when a handler reads that field.
EVENTS = SurfaceSection(
    "extension event",
    emulated="""
        after_provider_response agent_before_settle agent_end agent_settled agent_start before_agent_start
        before_provider_request context context_with_system input message_end message_start message_update
        model_select project_trust resources_discover session_before_compact session_before_fork
        session_before_switch session_compact session_compact_failed session_info_changed session_shutdown
        session_start thinking_level_select tool_call tool_execution_end tool_execution_start tool_execution_update
        tool_result turn_end turn_start ui_prompt_end ui_prompt_start user_bash
        before_provider_headers provider_stream_event session_before_tree session_tree
    """,
    inert="mcp_servers_change",
    not_emulated="after_provider_response.headers before_provider_request.payload cache_warming_decision",
)
#: `toolCtx` and `commandCtx` are what the `ctx` of a tool and of a command have besides; `tool` is a tool's definition.
EXTENSION_API = SurfaceSection(
    "extension API",
    emulated="""
        pi.appendEntry pi.events pi.exec pi.getActiveTools pi.getAllTools pi.getCommands pi.getFlag pi.getSessionName
        pi.getSettings pi.getThinkingLevel pi.on pi.registerCommand pi.registerFlag pi.registerTool pi.sendMessage
        pi.sendUserMessage pi.setActiveTools pi.setLabel pi.setModel pi.setSessionName pi.setThinkingLevel

        ctx.abort ctx.compact ctx.cwd ctx.getContextUsage ctx.getSystemPrompt ctx.hasPendingMessages ctx.hasUI
        ctx.isIdle ctx.isProjectTrusted ctx.mode ctx.model ctx.modelRegistry ctx.scopedModels ctx.sessionManager
        ctx.shutdown ctx.signal ctx.thinkingLevel ctx.ui
        commandCtx.fork commandCtx.getSystemPromptOptions commandCtx.newSession commandCtx.switchSession
        commandCtx.navigateTree commandCtx.reload commandCtx.waitForIdle toolCtx.executeTool

        ui.confirm ui.editor ui.input ui.notify ui.pasteToEditor ui.select ui.setEditorText ui.setStatus ui.setTitle
        ui.setWidget

        sessionManager.getBranch sessionManager.getCwd sessionManager.getEntries sessionManager.getEntry
        sessionManager.getHeader sessionManager.getLabel sessionManager.getLeafEntry sessionManager.getLeafId
        sessionManager.getSessionDir sessionManager.getSessionFile sessionManager.getSessionId
        sessionManager.getSessionName sessionManager.getTree sessionManager.buildContextEntries
        sessionManager.buildSessionProjection
        modelRegistry.find modelRegistry.getAvailable

        tool.annotations tool.constrainedSampling tool.defaultActive tool.description tool.execute tool.exposure
        tool.executionMode tool.name tool.parameters tool.prepareArguments
    """,
    inert="""
        pi.registerEntryRenderer pi.registerMarkdownTransformer pi.registerMessageRenderer pi.registerShortcut
        pi.registerToolRenderer

        ui.addAutocompleteProvider ui.custom ui.getAllThemes ui.getEditorComponent ui.getEditorText ui.getTheme
        ui.getToolsExpanded ui.onTerminalInput ui.setEditorComponent ui.setFooter ui.setHeader
        ui.setHiddenThinkingLabel ui.setTheme ui.setToolsExpanded ui.setWorkingIndicator ui.setWorkingMessage
        ui.setWorkingVisible ui.theme

        tool.label tool.namespace tool.outputSchema tool.promptGuidelines tool.promptSnippet
        tool.reachesTools tool.renderCall tool.renderResult tool.renderShell
    """,
    not_emulated="""
        pi.appendUsage pi.getMcpServers pi.getPendingNamespaces pi.registerMcpServer pi.registerPendingNamespace
        pi.registerProvider pi.registerVirtualModel pi.unregisterMcpServer pi.unregisterProvider
        pi.unregisterVirtualModel

        toolCtx.tools

        modelRegistry.classify modelRegistry.complete modelRegistry.findOfType modelRegistry.generateImages
        modelRegistry.getAll modelRegistry.getApiKeyAndHeaders modelRegistry.getApiKeyForProvider
        modelRegistry.getAvailableOfType modelRegistry.getError modelRegistry.getModelOfType
        modelRegistry.getModelsOfType modelRegistry.getProvider modelRegistry.getProviderAuth
        modelRegistry.getProviderAuthStatus modelRegistry.getProviderDisplayName
        modelRegistry.getRegisteredNativeProvider modelRegistry.getRegisteredProviderConfig
        modelRegistry.getRegisteredProviderIds modelRegistry.hasConfiguredAuth modelRegistry.isUsingOAuth
        modelRegistry.refresh modelRegistry.registerProvider modelRegistry.registerVirtualModel modelRegistry.stream
        modelRegistry.streamSimple modelRegistry.unregisterProvider modelRegistry.unregisterVirtualModel

        tool.prepareLoadout
    """,
)
#: Of pi's own package, where it is not installed beside the extension.
EXPORTS = SurfaceSection(
    "package export",
    emulated="""
        CONFIG_DIR_NAME DEFAULT_MAX_BYTES DEFAULT_MAX_LINES VERSION createBashTool createBashToolDefinition
        createCodingTools createEditTool createEditToolDefinition createFindTool createFindToolDefinition
        createGrepTool createGrepToolDefinition createLocalBashOperations createLsTool createLsToolDefinition
        createReadOnlyTools createReadTool createReadToolDefinition createWriteTool createWriteToolDefinition
        defineTool formatSize getAgentDir isBashToolResult isEditToolResult isFindToolResult isGrepToolResult
        isLsToolResult isPowerShellToolResult isReadToolResult isToolCallEventType isWriteToolResult parseFrontmatter
        stripFrontmatter truncateHead truncateLine truncateTail withFileMutationQueue convertToLlm serializeConversation
    """,
    inert="BorderedLoader CustomEditor DynamicBorder getMarkdownTheme getSelectListTheme getSettingsListTheme",
    not_emulated="""
        AgentSession AgentSessionRuntime ArminComponent AssistantMessageComponent BashExecutionComponent
        BranchSummaryMessageComponent CURRENT_SESSION_VERSION CompactionSummaryMessageComponent
        CredentialSynchronizationError CustomMessageComponent DEFAULT_COMPACTION_SETTINGS DefaultPackageManager
        DefaultResourceLoader ExtensionEditorComponent ExtensionInputComponent ExtensionRunner
        ExtensionSelectorComponent FooterComponent InteractiveMode LoginDialogComponent ModelRegistry ModelRuntime
        ModelSelectorComponent OAuthSelectorComponent ProjectTrustStore RpcClient SHELL_COMMAND_ENV_VAR
        SessionManager SessionSelectorComponent SettingsManager SettingsSelectorComponent ShowImagesSelectorComponent
        SkillInvocationMessageComponent Theme ThemeSelectorComponent ThinkingSelectorComponent ToolExecutionComponent
        TreeSelectorComponent UserMessageComponent UserMessageSelectorComponent VIRTUAL_MODEL_STATE_ENTRY
        buildContextEntries buildSessionContext buildSessionProjection calculateContextTokens
        collectEntriesForBranchSummary compact convertToPng copyToClipboard createAgentSession
        createAgentSessionFromServices createAgentSessionRuntime createAgentSessionServices createCodemodeExtension
        createEventBus createExtensionRuntime createLocalPowerShellOperations createMcpExtension createPowerShellTool
        createPowerShellToolDefinition createSyntheticSourceInfo createToolSearchExtension
        detectSupportedImageMimeTypeFromFile discoverAndLoadExtensions estimateTokens findCutPoint findTurnStartIndex
        formatDimensionNote formatReadLineRange formatSkillsForPrompt generateBranchSummary generateDiffString
        generateSummary generateSummaryWithUsage generateUnifiedPatch getDocsPath getExamplesPath getLanguageFromPath
        getLastAssistantUsage getLatestCompactionEntry getPackageDir getPowerShellConfig getReadmePath getShellConfig
        hasTrustRequiringProjectResources highlightCode initTheme keyHint keyText loadProjectContextFiles loadSkills
        loadSkillsFromDir main migrateSessionEntries parseArgs parseSessionEntries parseSkillBlock
        prepareBranchEntries rawKeyHint readStoredCredential renderDiff resizeImage resolveCliModel
        resolveModelScopeWithDiagnostics runPrintMode runRpcMode sessionEntryToContextMessages
        shouldCompact truncateToVisualLines wrapRegisteredTool wrapRegisteredTools
    """,
)
SURFACE = (
    FLAGS,
    SUBCOMMANDS,
    SETTINGS,
    MODEL_SETTINGS,
    MCP_SETTINGS,
    FILES,
    VARIABLES,
    TOOLS,
    SLASH_COMMANDS,
    RPC_COMMANDS,
    EVENTS,
    EXTENSION_API,
    EXPORTS,
)


def listed_gaps(section: SurfaceSection) -> list[str]:
    """Returns the names that are listed as not emulated, for a kind whose other names mean nothing to pi."""
    return section.gaps(list(section.names))

"""claude's settings and environment variables, and how much of them is emulated."""

from emulators.engine.surface import SurfaceSection

#: Keys that change only the terminal, the model's instructions, updates, or how the service is reached.
_INERT_SETTINGS = """
    $schema advisorModel agentPushNotifEnabled allowAllClaudeAiMcps allowClaudeInChromeWithManagedMcp
    allowedChannelPlugins allowNestedModelAccessUnderForceLogin alwaysThinkingEnabled askUserQuestionTimeout attribution
    attributionProject attributionProjectPolicy autoCompactEnabled autoContinueAtUsageLimit autoDreamEnabled
    autoScrollEnabled autoUpdatesChannel autoUploadSessions awaySummaryEnabled breakReminder channelsEnabled
    claudeMd claudeMdExcludes clawdFileProgressEnabled cleanupPeriodDays companyAnnouncements crossSessionInbound
    daemonColdStart defaultShell defaultView desktopMcpServersListScope desktopSessionCleanupPeriodDays dialogExpiry
    disableAgentView disableArtifact disableBundledSkills disableClaudeAiConnectors disableCommandPluginSources
    disableDeepLinkRegistration disableRemoteControl disableReplyCheck disableWindowsBashCommandSplit downloadsMirrorUrl
    editorMode emojiCompletionEnabled enableArtifact fastModePerSessionOptIn feedbackDrafts feedbackSurveyRate
    fileCheckpointingEnabled fileSuggestion footerLinksRegexes forceLoginGatewayUrl forceRemoteSettingsRefresh
    gatewayInternalNetworks idleCompaction includeCoAuthoredBy includeGitInstructions inferenceIdpOidc
    inputNeededNotifEnabled isolatePeerMachines keepAwakeWhileWorking keybindingFlavor language managedSourcesBehavior
    maxProseWidth minimumVersion parentSettingsBehavior pluginSuggestionMarketplaces pluginTrustMessage
    precomputeCompactionEnabled preferredNotifChannel prefersReducedMotion promptCacheTtl promptSuggestionEnabled
    prUrlTemplate quietHours remote remoteControl remoteControlAtStartup respectGitignore respondToBashCommands
    showClearContextOnPlanAccept showMessageTimestamps showThinkingSummaries showTurnDuration
    skillListingBudgetFraction skillListingMaxDescChars skipAutoPermissionPrompt skipDangerousModePermissionPrompt
    skipWebFetchPreflight skipWorkflowUsageWarning spellcheck spinnerTipsEnabled spinnerTipsOverride spinnerVerbs
    sshConfigs sshHostCommands statusLine subagentPromptCacheTtl subagentStatusLine switchModelsOnFlag
    syncClaudeAiPlugins syncClaudeAiSkills syntaxHighlightingDisabled taskOutputMaxChars teammateMode
    terminalProgressBarEnabled terminalTitleFromRename theme timeFormat timeZone todoFeatureEnabled tui
    vimInsertModeRemaps voice voiceEnabled wheelScrollAccelerationEnabled workflowKeywordTriggerEnabled
    workflowSizeGuideline wslInheritsWindowsSettings
"""
#: Keys that settings files often have, and that claude does not read there.
_UNREAD_SETTINGS = """
    additionalDirectories allow allowedTools autoUpdaterStatus autoUpdates customInstructions defaultMode deny
    description disallowedTools feedbackSurveyState ignorePatterns mcpServers name version
"""
SETTINGS = SurfaceSection(
    "setting",
    emulated="""
        agent allowedHttpHookUrls allowedMcpServers allowManagedHooksOnly allowManagedMcpServersOnly
        allowManagedPermissionRulesOnly autoMemoryEnabled deniedMcpServers disableAllHooks disableAutoMode
        disabledMcpjsonServers disableSkillShellExecution disableWorkflows effortLevel enabledPlugins enableWorkflows
        env extraKnownMarketplaces fastMode hooks httpHookAllowedEnvVars model outputStyle
        permissions.additionalDirectories permissions.allow permissions.ask
        permissions.blockReadsOutsideWorkingDirectories permissions.blockWritesOutsideWorkingDirectories
        permissions.defaultMode permissions.deny permissions.denyInsteadOfPrompting permissions.disableAutoMode
        permissions.disableBypassPermissionsMode pluginConfigs verbose viewMode worktree.baseRef
        worktree.symlinkDirectories plansDirectory
    """,
    # Without a terminal, every server of `.mcp.json` starts unless it is disabled. The sandbox's keys need `enabled`.
    inert=f"""
        {_INERT_SETTINGS} {_UNREAD_SETTINGS} enableAllProjectMcpServers enabledMcpjsonServers sandbox.enabled=false
        sandbox.* bashEditDiffEnabled=false enforceAvailableModels=false
        permissions.blockFileToolReadsOutsideWorkingDirectories=false ultracode=false
    """,
    not_emulated="""
        additionalMarketplaces allowedMarketplaces allowedProviders apiKeyHelper appendPlugins autoCompactWindow
        autoMemoryDirectory autoMode availableModels availableModelsMatch awsAuthRefresh awsCredentialExport
        bashEditDiffEnabled bashOutputMaxChars blockedMarketplaces customHeadersHelper deniedModels
        disableLocalMcpServers disableSideloadFlags enforceAvailableModels fallbackModel forceLoginMethod
        forceLoginOrgUUID gcpAuthRefresh lockedEffortLevel managedMcpServers maxEffortLevel modelOverrides modelPicker
        modelPricing modelSettings otelHeadersHelper permissions.blockFileToolReadsOutsideWorkingDirectories
        permissions.blockReadsExemptPaths permissions.webFetchAllowRulesSkipAsk permissions.workingDirectoriesAsGiven
        permissions.workingDirectoriesExclude pluginRedirects policyHelper prependPlugins processWrapper
        proxyAuthHelper requiredMaximumVersion requiredMinimumVersion sandbox.enabled=true skillOverrides
        strictKnownMarketplaces strictPluginOnlyCustomization ultracode useAutoModeDuringPlan worktree.sparsePaths
    """,
)

#: The settings and variables that count only on a terminal, and their classes there.
ON_TERMINAL = SurfaceSection(
    "terminal setting",
    emulated="""
        CLAUDE_CODE_DISABLE_TERMINAL_TITLE CLAUDE_CODE_NO_FLICKER=1 editorMode=normal enableAllProjectMcpServers
        enabledMcpjsonServers showTurnDuration=true skipDangerousModePermissionPrompt statusLine.command
        statusLine.padding statusLine.refreshInterval statusLine.type tui=fullscreen viewMode=default
    """,
    not_emulated="""
        askUserQuestionTimeout autoContinueAtUsageLimit CLAUDE_CODE_DISABLE_ALTERNATE_SCREEN CLAUDE_CODE_NO_FLICKER
        companyAnnouncements defaultView dialogExpiry editorMode fileSuggestion keybindingFlavor maxProseWidth
        preferredNotifChannel prefersReducedMotion showClearContextOnPlanAccept showMessageTimestamps
        showThinkingSummaries showTurnDuration spinnerVerbs subagentStatusLine terminalTitleFromRename timeFormat
        timeZone tui viewMode
    """,
)

#: A variable is claude's own if it starts with one of these, or is listed.
VARIABLE_PREFIXES = ("CLAUDE_CODE_", "CLAUDE_AGENT_SDK_")
#: What claude sets for the commands that it runs, and so for a test that it has started.
_INHERITED = """
    CLAUDE_CODE_CHILD_NOTES_DIR CLAUDE_CODE_CHILD_SESSION CLAUDE_CODE_EXECPATH CLAUDE_CODE_MESSAGING_SOCKET
    CLAUDE_CODE_MESSAGING_TOKEN CLAUDE_CODE_PERSONS_COREDUMP_FILTER CLAUDE_CODE_SESSION_ATTENDED CLAUDE_CODE_SESSION_ID
    CLAUDE_CODE_SSE_PORT CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS
"""
VARIABLES = SurfaceSection(
    "environment variable",
    emulated="""
        ANTHROPIC_DEFAULT_FABLE_MODEL ANTHROPIC_DEFAULT_HAIKU_MODEL ANTHROPIC_DEFAULT_OPUS_MODEL
        ANTHROPIC_DEFAULT_SONNET_MODEL ANTHROPIC_MODEL BASH_DEFAULT_TIMEOUT_MS BASH_MAX_TIMEOUT_MS
        CLAUDE_AGENT_SDK_DISABLE_BUILTIN_AGENTS CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR
        CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD CLAUDE_CODE_DISABLE_AUTO_MEMORY
        CLAUDE_CODE_DISABLE_BACKGROUND_TASKS CLAUDE_CODE_DISABLE_CLAUDE_MDS CLAUDE_CODE_DISABLE_CRON
        CLAUDE_CODE_DISABLE_EXPLORE_PLAN_AGENTS CLAUDE_CODE_DISABLE_WEB_FETCH CLAUDE_CODE_DISABLE_WORKFLOWS
        CLAUDE_CODE_EFFORT_LEVEL CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS CLAUDE_CODE_ENABLE_SDK_FILE_CHECKPOINTING
        CLAUDE_CODE_ENABLE_TASKS CLAUDE_CODE_ENABLE_TODO_TOOLS CLAUDE_CODE_ENTRYPOINT CLAUDE_CODE_MAX_OUTPUT_TOKENS
        CLAUDE_CODE_MAX_RETRIES CLAUDE_CODE_SAFE_MODE CLAUDE_CODE_SDK_READS_SESSION_STATE CLAUDE_CODE_SIMPLE
        CLAUDE_CODE_STARTUP_FAILURE_RESULTS CLAUDE_CODE_STOP_HOOK_BLOCK_CAP CLAUDE_CODE_SUBAGENT_MODEL
        CLAUDE_CODE_TASK_LIST_ID CLAUDE_CODE_TMPDIR CLAUDE_CONFIG_DIR CLAUDE_ENV_FILE ENABLE_TOOL_SEARCH IS_SANDBOX
        MCP_TIMEOUT MCP_TOOL_TIMEOUT
    """,
    inert=f"""
        ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN ANTHROPIC_BASE_URL ANTHROPIC_SMALL_FAST_MODEL API_TIMEOUT_MS
        CLAUDE_AGENT_SDK_CLIENT_APP CLAUDE_AGENT_SDK_DERIVED_CLIENT_APP CLAUDE_AGENT_SDK_SKIP_VERSION_CHECK
        CLAUDE_AGENT_SDK_VERSION CLAUDE_CODE_API_KEY_HELPER_TTL_MS CLAUDE_CODE_ATTRIBUTION_HEADER
        CLAUDE_CODE_AUTO_CONNECT_IDE CLAUDE_CODE_BG_TASKS_REPORT_RUNNING CLAUDE_CODE_DISABLE_ADAPTIVE_THINKING
        CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS CLAUDE_CODE_DISABLE_FEEDBACK_SURVEY CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS
        CLAUDE_CODE_DISABLE_MOUSE CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC CLAUDE_CODE_DISABLE_TERMINAL_TITLE
        CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL
        CLAUDE_CODE_DISABLE_THINKING CLAUDE_CODE_ENABLE_TELEMETRY CLAUDE_CODE_EXECUTABLE CLAUDE_CODE_GIT_BASH_PATH
        CLAUDE_CODE_IDE_SKIP_AUTO_INSTALL CLAUDE_CODE_NO_FLICKER CLAUDE_CODE_OAUTH_TOKEN
        CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS CLAUDE_CODE_STREAM_CLOSE_TIMEOUT CLAUDE_CODE_VERSION DISABLE_AUTOUPDATER
        DISABLE_ERROR_REPORTING DISABLE_PROMPT_CACHING DISABLE_TELEMETRY MAX_THINKING_TOKENS {_INHERITED}
    """,
    not_emulated="""
        BASH_MAX_OUTPUT_LENGTH CLAUDE_AGENT_SDK_MCP_NO_PREFIX CLAUDE_AUTO_BACKGROUND_TASKS
        CLAUDE_AUTOCOMPACT_PCT_OVERRIDE CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS CLAUDE_CODE_SHELL CLAUDE_CODE_SHELL_PREFIX
        CLAUDE_CODE_SUBPROCESS_ENV_SCRUB CLAUDE_CODE_USE_BEDROCK CLAUDE_CODE_USE_FOUNDRY CLAUDE_CODE_USE_VERTEX
        DISABLE_COMPACT MAX_MCP_OUTPUT_TOKENS MAX_STRUCTURED_OUTPUT_RETRIES
    """,
)

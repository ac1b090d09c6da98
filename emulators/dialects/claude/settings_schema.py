"""The shapes that the values of settings must have. claude drops a whole file for one that has another shape.

A key that is not listed may hold anything: claude does not know it, or falls back to its default.
"""

from emulators.hints import Json
from emulators.protocols.notation import schema


def _each(names: str, shape: object) -> Json:
    return dict.fromkeys(names.split(), shape)


_POSITIVE = schema(int, exclusiveMinimum=0)
_CLOCK = schema(str, pattern=r"^([01]?\d|2[0-3]):[0-5]\d$")
_COMMAND = {"type": ("command",), "command": str}
_OPTIONS = {"*": schema(object, anyOf=[schema(kind) for kind in (str, float, bool, [str])])}
MARKETPLACE_SOURCES = (
    *("url", "github", "git", "npm", "file", "directory"),
    *("skills-dir", "hostPattern", "pathPattern", "settings"),
)
_PERMISSIONS = {
    **_each("allow? deny? ask?", list),
    "defaultMode?": ("acceptEdits", "auto", "bypassPermissions", "default", "dontAsk", "plan", "manual"),
    **_each("disableBypassPermissionsMode? disableAutoMode?", ("disable",)),
    **_each("blockReadsOutsideWorkingDirectories? blockFileToolReadsOutsideWorkingDirectories?", bool),
    **_each("blockWritesOutsideWorkingDirectories? denyInsteadOfPrompting? webFetchAllowRulesSkipAsk?", bool),
    "additionalDirectories?": [str],
}
_SANDBOX = {
    **_each("enabled? failIfUnavailable? autoAllowBashIfSandboxed? allowUnsandboxedCommands?", bool),
    **_each("enableWeakerNestedSandbox? enableWeakerNetworkIsolation? allowNestedUserNamespaces?", bool),
    **_each("allowNewRepositories? allowAppleEvents? allowManagedExcludedCommandsOnly?", bool),
    "network?": {
        **_each("allowedDomains? deniedDomains? trustGitOverSsh? allowUnixSockets? allowMachLookup?", [str]),
        **_each("strictAllowlist? allowManagedDomainsOnly? allowAllUnixSockets? allowLocalBinding?", bool),
        **_each("httpProxyPort? socksProxyPort?", float),
        "allowLocalPorts?": [schema(int, minimum=1, maximum=65535)],
        "tlsTerminate?": dict,
    },
    "filesystem?": {
        **_each("allowWrite? denyWrite? denyRead? allowRead?", [str]),
        **_each("allowManagedReadPathsOnly? disabled?", bool),
        "deny?": [schema({"path": object}, type=["string", "object"])],
    },
    "credentials?": {
        "preset?": ("standard", "none"),
        "files?": [{"path": str, "mode": ("deny", "mask")}],
        "envVars?": [{"name": str, "mode": ("deny", "mask")}],
    },
    "ignoreViolations?": {"*": [str]},
    "excludedCommands?": [str],
    "ripgrep?": {"command": str, "args?": [str]},
}
_SWITCHES = """
    agentPushNotifEnabled allowAllClaudeAiMcps allowClaudeInChromeWithManagedMcp allowManagedHooksOnly
    allowManagedMcpServersOnly allowManagedPermissionRulesOnly allowNestedModelAccessUnderForceLogin
    alwaysThinkingEnabled autoCompactEnabled autoContinueAtUsageLimit autoDreamEnabled autoMemoryEnabled
    autoScrollEnabled autoUploadSessions awaySummaryEnabled bashEditDiffEnabled channelsEnabled clawdFileProgressEnabled
    disableAgentView disableAllHooks disableArtifact disableBundledSkills disableClaudeAiConnectors
    disableCommandPluginSources disableLocalMcpServers disableRemoteControl disableReplyCheck disableSideloadFlags
    disableSkillShellExecution disableWindowsBashCommandSplit disableWorkflows doneMeansMerged emojiCompletionEnabled
    enableAllProjectMcpServers enableArtifact enableWorkflows enforceAvailableModels fastMode fastModePerSessionOptIn
    fileCheckpointingEnabled forceRemoteSettingsRefresh idleCompaction includeCoAuthoredBy includeGitInstructions
    inputNeededNotifEnabled isolatePeerMachines keepAwakeWhileWorking precomputeCompactionEnabled prefersReducedMotion
    promptSuggestionEnabled remoteControlAtStartup respectGitignore respondToBashCommands responseComparisonEnabled
    sessionTitleUpdatesEnabled showClearContextOnPlanAccept showMessageTimestamps showThinkingSummaries showTurnDuration
    skipAutoPermissionPrompt skipDangerousModePermissionPrompt skipWebFetchPreflight skipWorkflowUsageWarning
    spinnerTipsEnabled switchModelsOnFlag syncClaudeAiPlugins syncClaudeAiSkills syntaxHighlightingDisabled
    terminalProgressBarEnabled terminalTitleFromRename todoFeatureEnabled totalTokensReminderAfterUserTurn
    useAutoModeDuringPlan verbose voiceEnabled wheelScrollAccelerationEnabled workflowKeywordTriggerEnabled
    wslInheritsWindowsSettings
"""
_TEXTS = """
    $schema advisorModel agent apiKeyHelper attributionProject autoMemoryDirectory awsAuthRefresh awsCredentialExport
    claudeMd customHeadersHelper downloadsMirrorUrl gcpAuthRefresh language minimumVersion model modelCatalogPublicKey
    modelCatalogUrl otelHeadersHelper outputStyle plansDirectory pluginTrustMessage prUrlTemplate processWrapper
    proxyAuthHelper requiredMaximumVersion requiredMinimumVersion timeFormat timeZone
"""
_LISTS = """
    allowedHttpHookUrls availableModels claudeMdExcludes companyAnnouncements disabledMcpjsonServers
    enabledMcpjsonServers fallbackModel httpHookAllowedEnvVars pluginSuggestionMarketplaces
"""
SHAPES: Json = {
    **_each(_SWITCHES, bool),
    **_each(_TEXTS, str),
    **_each(_LISTS, [str]),
    **_each("cleanupPeriodDays skillListingMaxDescChars totalTokensReminderBudget", _POSITIVE),
    **_each("parentSettingsBehavior managedSourcesBehavior", ("first-wins", "merge")),
    **_each("strictKnownMarketplaces allowedMarketplaces blockedMarketplaces", [{"source": MARKETPLACE_SOURCES}]),
    "allowedChannelPlugins": [{"marketplace": str, "plugin": str}],
    "attribution": schema({"commit?": str, "pr?": str, "sessionUrl?": bool}, type=["boolean", "object"]),
    "autoMode": {**_each("allow? soft_deny? hard_deny? environment?", [str]), "classifyAllShell?": bool},
    "autoUpdatesChannel": ("latest", "stable", "rc"),
    "breakReminder": {"enabled?": bool, "message?": str, **_each("intervalMinutes? breakThresholdMinutes?", _POSITIVE)},
    "daemonColdStart": ("transient", "ask"),
    "defaultShell": ("bash", "powershell"),
    "defaultView": ("chat", "transcript"),
    "desktopSessionCleanupPeriodDays": schema(int, minimum=0),
    "disableAutoMode": ("disable",),
    "disableDeepLinkRegistration": ("disable", True, False),
    "enabledPlugins": {"*": schema([str], type=["boolean", "array"])},
    "env": dict,
    "feedbackDrafts": ("notify", "quiet", "off"),
    "feedbackSurveyRate": schema(float, minimum=0, maximum=1),
    "fileSuggestion": _COMMAND,
    "forceLoginOrgUUID": schema([str], type=["string", "array"]),
    "modelOverrides": {"*": str},
    "permissions": _PERMISSIONS,
    "pluginConfigs": {"*": {"mcpServers?": {"*": _OPTIONS}, "options?": _OPTIONS}},
    "quietHours": {"enabled?": bool, "start?": _CLOCK, "end?": _CLOCK},
    "remote": {"defaultEnvironmentId?": str},
    "remoteTools": {"allowUnattendedServing?": bool, "chatTools?": [str], "allowWithoutSandbox?": bool},
    "sandbox": _SANDBOX,
    "skillListingBudgetFraction": schema(float, exclusiveMinimum=0, maximum=1),
    "skillOverrides": {"*": ("on", "name-only", "user-invocable-only", "off")},
    "spinnerVerbs": {"mode": ("append", "replace"), "verbs": [str]},
    "sshConfigs": [{**_each("id name sshHost sshIdentityFile? startDirectory?", str), "sshPort?": int}],
    "statusLine": {**_COMMAND, "padding?": float, "hideVimModeIndicator?": bool},
    "totalTokensReminder": ("off", "infinite", "fixed", "countdown", "padded-countdown"),
    "tui": ("default", "fullscreen"),
    "voice": {"enabled?": bool, "mode?": ("hold", "tap"), "autoSubmit?": bool},
    "workflowSizeGuideline": ("unrestricted", "small", "medium", "large"),
    "worktree": {"symlinkDirectories?": [str], "sparsePaths?": [str], "baseRef?": ("fresh", "head")},
}
#: A value of another shape is skipped with a warning, and the rest of its file counts.
SKIPPED_SHAPES: Json = {
    **_each("allowedMcpServers deniedMcpServers", list),
    **_each("extraKnownMarketplaces additionalMarketplaces modelPricing remoteControl", dict),
    "crossSessionInbound": ("accept", "hold", "refuse"),
    "modelPicker": {"options": list},
    "teammateMode": ("auto", "tmux", "iterm2", "in-process"),
}
#: An entry of `allowedMcpServers` or `deniedMcpServers` has just one of these keys.
SERVER_ENTRY: Json = {"serverName?": str, "serverCommand?": schema([str], minItems=1), "serverUrl?": str}
#: Outside managed settings, these are skipped with a warning.
MANAGED_ONLY = (
    "attributionProjectPolicy availableModelsMatch deniedModels isolation lockedEffortLevel managedMcpServers"
)
#: For these, null counts as not set.
NULLABLE = """
    allowManagedHooksOnly allowManagedMcpServersOnly allowManagedPermissionRulesOnly allowedMarketplaces
    additionalMarketplaces autoContinueAtUsageLimit autoUploadSessions blockedMarketplaces channelsEnabled
    disableAgentView disableArtifact disableAutoMode disableBundledSkills disableClaudeAiConnectors
    disableCommandPluginSources disableDeepLinkRegistration disableLocalMcpServers disableRemoteControl
    disableSideloadFlags disableSkillShellExecution disableWindowsBashCommandSplit disableWorkflows
    enableAllProjectMcpServers enableArtifact enableWorkflows enforceAvailableModels fastModePerSessionOptIn
    feedbackDrafts fileCheckpointingEnabled isolatePeerMachines remoteControlAtStartup responseComparisonEnabled
    skipAutoPermissionPrompt skipDangerousModePermissionPrompt skipWebFetchPreflight skipWorkflowUsageWarning
    strictKnownMarketplaces syncClaudeAiPlugins syncClaudeAiSkills useAutoModeDuringPlan
"""

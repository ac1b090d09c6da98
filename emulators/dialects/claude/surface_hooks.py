"""The part of claude's surface that is about hooks, and the skills and plugins that bring them."""

from emulators.engine.surface import SurfaceSection

EVENTS = SurfaceSection(
    "hook event",
    emulated="""
        ConfigChange CwdChanged DirectoryAdded Elicitation ElicitationResult FileChanged InstructionsLoaded Interrupt
        MessageDisplay Notification PermissionRequest PostCompact PostModelSwitch PostToolBatch PostToolUse
        PostToolUseFailure PreCompact PreModelSwitch PreSkillShellCommand PreToolUse SessionEnd SessionStart Setup Stop
        StopFailure SubagentStart SubagentStop TaskCompleted TaskCreated UserPromptExpansion UserPromptSubmit
        WorktreeCreate WorktreeRemove
    """,
    inert="TeammateIdle",
    not_emulated="PermissionDenied",
)
FIELDS = SurfaceSection(
    "hook field",
    emulated="""
        allowedEnvVars args async asyncRewake command continueOnBlock headers if input once onFailure prompt server
        shell timeout tool type url
    """,
    inert="comment description holdsTools=false model name rewakeMessage rewakeSummary statusMessage cloud",
    not_emulated="holdsTools startsIn",
)
_SPECIFIC = "hookSpecificOutput"
OUTPUT = SurfaceSection(
    "hook output",
    emulated=f"""
        async continue decision reason stopReason systemMessage {_SPECIFIC} {_SPECIFIC}.action
        {_SPECIFIC}.additionalContext {_SPECIFIC}.content {_SPECIFIC}.decision {_SPECIFIC}.displayContent
        {_SPECIFIC}.hookEventName {_SPECIFIC}.initialUserMessage {_SPECIFIC}.permissionDecision
        {_SPECIFIC}.permissionDecisionReason {_SPECIFIC}.reloadSkills {_SPECIFIC}.sessionTitle
        {_SPECIFIC}.suppressOriginalPrompt {_SPECIFIC}.updatedInput {_SPECIFIC}.updatedMCPToolOutput
        {_SPECIFIC}.updatedToolOutput {_SPECIFIC}.watchPaths {_SPECIFIC}.worktreePath
    """,
    inert=f"suppressOutput terminalSequence {_SPECIFIC}.classifierContext",
    not_emulated=f"asyncTimeout {_SPECIFIC}.retry",
)
SKILL_FIELDS = SurfaceSection(
    "skill field",
    emulated="""
        agent allowed-tools argument-hint arguments context description disable-model-invocation disallowed-tools effort
        hooks model name paths user-invocable
    """,
    inert="background compatibility license metadata shell version when_to_use",
)
#: The keys of a manifest, and the files and folders of a plugin.
PLUGIN_PARTS = SurfaceSection(
    "plugin part",
    emulated="""
        .mcp.json agents bin commands hooks mcpServers name output-styles outputStyles settings settings.json skills
        userConfig version
    """,
    inert="author description homepage keywords license repository themes",
    not_emulated="channels dependencies .lsp.json lspServers monitors workflows",
)
SECTIONS = (EVENTS, FIELDS, OUTPUT, SKILL_FIELDS, PLUGIN_PARTS)

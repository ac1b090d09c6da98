"""The part of claude's surface that is about hooks: their events, the fields of a handler, and those of its output."""

from emulators.engine.surface import SurfaceSection

EVENTS = SurfaceSection(
    "hook event",
    emulated="""
        CwdChanged Interrupt Notification PermissionRequest PostCompact PostToolBatch PostToolUse PostToolUseFailure
        PreCompact PreToolUse SessionEnd SessionStart Setup Stop StopFailure SubagentStart SubagentStop
        UserPromptExpansion UserPromptSubmit
    """,
    inert="TeammateIdle",
    not_emulated="""
        ConfigChange DirectoryAdded Elicitation ElicitationResult FileChanged InstructionsLoaded MessageDisplay
        PermissionDenied PostModelSwitch PreModelSwitch PreSkillShellCommand TaskCompleted TaskCreated WorktreeCreate
        WorktreeRemove
    """,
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
        async continue decision reason stopReason systemMessage {_SPECIFIC} {_SPECIFIC}.additionalContext
        {_SPECIFIC}.decision {_SPECIFIC}.hookEventName {_SPECIFIC}.initialUserMessage {_SPECIFIC}.permissionDecision
        {_SPECIFIC}.permissionDecisionReason {_SPECIFIC}.reloadSkills {_SPECIFIC}.sessionTitle
        {_SPECIFIC}.suppressOriginalPrompt {_SPECIFIC}.updatedInput {_SPECIFIC}.updatedMCPToolOutput
        {_SPECIFIC}.updatedToolOutput
    """,
    inert=f"suppressOutput terminalSequence {_SPECIFIC}.classifierContext",
    not_emulated=f"""
        asyncTimeout {_SPECIFIC}.action {_SPECIFIC}.content {_SPECIFIC}.displayContent {_SPECIFIC}.retry
        {_SPECIFIC}.watchPaths {_SPECIFIC}.worktreePath
    """,
)
SECTIONS = (EVENTS, FIELDS, OUTPUT)

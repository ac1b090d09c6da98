"""The part of codex's surface that concerns hooks."""

from emulators.engine.surface import SurfaceSection

HOOK_EVENTS = SurfaceSection(
    "hook event",
    # In the order that codex numbers their hooks, after those that are not emulated.
    emulated="""
        PreToolUse PermissionRequest PostToolUse PreCompact PostCompact SessionStart SessionEnd UserPromptSubmit
        SubagentStart SubagentStop Stop Interrupt
    """,
    not_emulated="PreModelRequest PostModelRequest",
)
#: codex skips `prompt` and `agent` handlers with a warning, and ignores fields that it does not know.
HOOK_HANDLER = SurfaceSection(
    "hook handler field",
    emulated="type=command type=prompt type=agent command timeout async onFailure statusMessage",
    inert="commandWindows command_windows additionalContextLimit",
    not_emulated="type=mcp_tool server tool input",
)
#: Where codex refuses a field, or any that is not listed, the hook fails here too.
HOOK_OUTPUT = SurfaceSection(
    "hook output field",
    emulated="""
        continue stopReason suppressOutput systemMessage decision reason hookSpecificOutput.hookEventName
        hookSpecificOutput.additionalContext hookSpecificOutput.permissionDecision
        hookSpecificOutput.permissionDecisionReason hookSpecificOutput.updatedInput
        hookSpecificOutput.updatedMCPToolOutput hookSpecificOutput.decision.behavior
        hookSpecificOutput.decision.message hookSpecificOutput.decision.interrupt
        hookSpecificOutput.decision.updatedInput hookSpecificOutput.decision.updatedPermissions
    """,
)

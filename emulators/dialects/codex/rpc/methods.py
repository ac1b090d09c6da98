"""The table of requests: each one's handler, and its parameters as far as the emulator reads them."""

from emulators.dialects.codex.flags import SANDBOXES
from emulators.dialects.codex.rpc import account, goals, threads, turns
from emulators.dialects.codex.settings_schema import approval_policy
from emulators.dialects.codex.validation import I64, struct
from emulators.protocols.notation import schema, tagged

#: The fields that only a client with the `experimentalApi` capability may send.
EXPERIMENTAL = (
    *("collaborationMode", "dynamicTools", "environments", "experimentalRawEvents", "history", "permissions"),
    *("runtimeWorkspaceRoots", "beforeTurnId"),
)

_INPUT = tagged(
    null_optionals=True,
    text={"text": str, "text_elements?": list},
    image={"url?": str},
    localImage={"path": str},
    audio={"url?": str},
    localAudio={"path": str},
    skill={"name": str, "path": str},
    mention={"name": str, "path": str},
)
_NETWORK = {"networkAccess?": bool}
_SANDBOX_POLICY = tagged(
    null_optionals=True,
    dangerFullAccess={},
    readOnly=_NETWORK,
    externalSandbox={"networkAccess?": ("restricted", "enabled")},
    workspaceWrite={"writableRoots?": [str], **_NETWORK, "excludeTmpdirEnvVar?": bool, "excludeSlashTmp?": bool},
)
_SETTINGS = {
    "model?": str,
    "cwd?": str,
    "serviceTier?": str,
    "approvalPolicy?": approval_policy(),
    "permissions?": str,
    "approvalsReviewer?": ("user", "auto_review", "guardian_subagent"),
}
_OPENING = _SETTINGS | {
    "sandbox?": SANDBOXES,
    "runtimeWorkspaceRoots?": [str],
    "config?": dict,
    "modelProvider?": str,
    "baseInstructions?": str,
    "developerInstructions?": str,
    "threadSource?": str,
    "ephemeral?": bool,
    "excludeTurns?": bool,
    "dynamicTools?": [struct("DynamicToolSpec", {"name": str})],
}
_THREAD = {"threadId": str}
_PAGE = {"cursor?": str, "limit?": I64, "sortDirection?": ("asc", "desc")}
_PROMPT = _THREAD | {"input": [schema(_INPUT, title="internally tagged enum UserInput")], "clientUserMessageId?": str}
_MODE = {"mode": ("plan", "default"), "settings": struct("Settings", {"model": str, "reasoning_effort?": str})}
_TURN = {
    "effort?": str,
    "sandboxPolicy?": schema(_SANDBOX_POLICY, title="internally tagged enum SandboxPolicyDeserialize"),
    "collaborationMode?": struct("CollaborationMode", _MODE),
}
_INITIALIZE = {
    "clientInfo": struct("ClientInfo", {"name": str, "version": str, "title?": str}),
    "capabilities?": struct("InitializeCapabilities", {"experimentalApi?": bool, "optOutNotificationMethods?": [str]}),
}
_FILTERS = {"archived?": bool, "searchTerm?": str, "sourceKinds?": [str]}
_VIEW = {"itemsView?": ("notLoaded", "summary", "full")}
_STATUSES = ("active", "paused", "blocked", "usageLimited", "budgetLimited", "complete")
_GOAL = {"objective?": str, "status?": _STATUSES, "tokenBudget?": I64}
_FORK_POINT = {"lastTurnId?": str, "beforeTurnId?": str}

#: A request that needs no parameters has no schema.
METHODS = {
    "initialize": (account.initialize, struct("InitializeParams", _INITIALIZE)),
    "thread/start": (threads.start, struct("ThreadStartParams", _OPENING)),
    "thread/resume": (threads.resume, struct("ThreadResumeParams", _THREAD | _OPENING)),
    "thread/fork": (threads.fork, struct("ThreadForkParams", _THREAD | _OPENING | _FORK_POINT)),
    "thread/read": (threads.read, struct("ThreadReadParams", _THREAD | {"includeTurns?": bool})),
    "thread/list": (threads.list_threads, struct("ThreadListParams", _PAGE | _FILTERS)),
    "thread/loaded/list": (threads.list_loaded, struct("ThreadLoadedListParams", _PAGE)),
    "thread/turns/list": (threads.list_turns, struct("ThreadTurnsListParams", _THREAD | _PAGE | _VIEW)),
    "thread/name/set": (threads.set_name, struct("ThreadSetNameParams", _THREAD | {"name": str})),
    "thread/unsubscribe": (threads.unsubscribe, struct("ThreadUnsubscribeParams", _THREAD)),
    "thread/archive": (threads.archive, struct("ThreadArchiveParams", _THREAD)),
    "thread/unarchive": (threads.unarchive, struct("ThreadUnarchiveParams", _THREAD)),
    "thread/compact/start": (turns.compact, struct("ThreadCompactStartParams", _THREAD)),
    "thread/goal/set": (goals.set_goal, struct("ThreadGoalSetParams", _THREAD | _GOAL)),
    "thread/goal/get": (goals.get_goal, struct("ThreadGoalGetParams", _THREAD)),
    "thread/goal/clear": (goals.clear_goal, struct("ThreadGoalClearParams", _THREAD)),
    "turn/start": (turns.start, struct("TurnStartParams", _PROMPT | _SETTINGS | _TURN)),
    "turn/steer": (turns.steer, struct("TurnSteerParams", _PROMPT | {"expectedTurnId": str})),
    "turn/interrupt": (turns.interrupt, struct("TurnInterruptParams", _THREAD | {"turnId": str})),
    "model/list": (account.list_models, struct("ModelListParams", _PAGE | {"includeHidden?": bool})),
    "account/read": (account.read_account, struct("GetAccountParams", {})),
    "account/login/start": (account.log_in, struct("LoginAccountParams", {"type": str})),
    "account/logout": (account.log_out, None),
    "account/rateLimits/read": (account.read_rate_limits, None),
    "getAuthStatus": (account.auth_status, struct("GetAuthStatusParams", {})),
    "config/read": (account.read_config, struct("ConfigReadParams", {})),
    "configRequirements/read": (account.read_requirements, None),
}
#: Every request that the real app server knows, to tell one that is not emulated from a client's mistake.
REAL_METHODS = """
    initialize server/diagnostics userVerification/status userVerification/enroll userVerification/delete
    userVerification/verify userVerification/cancel thread/start thread/resume thread/fork thread/sample
    thread/sample/cancel thread/archive thread/delete thread/unsubscribe thread/increment_elicitation
    thread/decrement_elicitation thread/name/set thread/prediction/request thread/goal/set thread/goal/get
    thread/goal/clear thread/queue/add thread/queue/list thread/queue/update thread/queue/delete thread/queue/reorder
    thread/queue/start thread/metadata/update thread/attachment/add thread/attachment/list thread/attachmentOwner/list
    thread/attachment/remove thread/section/move thread/environment/attach thread/settings/update
    thread/memoryMode/set thread/memory/read memory/status memory/reset rollout/compress thread/unarchive
    thread/compact/start thread/shellCommand thread/approveGuardianDeniedAction thread/backgroundTerminals/clean
    thread/backgroundTerminals/list thread/backgroundTerminals/terminate thread/revert thread/list project/list
    project/read project/create project/import project/update project/move project/delete threadSection/list
    threadSection/create threadSection/update threadSection/delete thread/search thread/search/stream
    thread/search/cancel thread/search/stream/cancel thread/searchOccurrences thread/loaded/list thread/read
    thread/readState/update thread/turns/list thread/metadata/list thread/items/list thread/items/read
    thread/guardianReview thread/inject_items thread/prepareApprovedPlan skills/list skills/extraRoots/set hooks/list
    marketplace/add marketplace/remove marketplace/upgrade plugin/list plugin/search plugin/installed plugin/reconcile
    plugin/read plugin/skill/read plugin/share/save plugin/share/updateTargets plugin/share/list plugin/share/checkout
    plugin/share/delete app/read app/list app/installed fs/readFile fs/writeFile fs/createDirectory
    fs/createUniqueDirectory fs/getMetadata fs/readDirectory fs/remove fs/copy fs/watch fs/unwatch skills/config/write
    plugin/install plugin/uninstall turn/start turn/settings/update turn/steer turn/interrupt thread/realtime/start
    thread/realtime/appendAudio thread/realtime/appendText thread/realtime/appendSpeech thread/realtime/stop
    thread/timeline/list thread/realtime/list thread/realtime/listVoices review/start model/list
    account/gatewayOAuth/read account/gatewayOAuth/login account/gatewayOAuth/cancel modelProvider/list
    modelProvider/config/write modelProvider/default/set modelProvider/capabilities/read experimentalFeature/list
    permissionProfile/list experimentalFeature/enablement/set remoteControl/enable remoteControl/disable
    remoteControl/status/read remoteControl/pairing/start remoteControl/pairing/status remoteControl/client/list
    remoteControl/client/revoke collaborationMode/list mock/experimentalMethod environment/add environment/info
    environment/status mcpServer/oauth/login config/mcpServer/reload mcpServerStatus/list mcpServer/resource/read
    mcpServer/event/stream/start mcpServer/event/stream/stop mcpServer/tool/call windowsSandbox/setupStart
    windowsSandbox/readiness account/login/start account/bedrock/discover account/bedrock/setup account/gcp/setup
    account/bedrock/checkGovCloudRequirements account/login/cancel accountSession/list accountSession/switch
    account/logout account/securitySetup/read account/rateLimits/read account/rateLimitResetCredit/consume
    account/usage/read account/voiceSettings/read account/voiceSettings/write account/workspaceMessages/read
    account/sendAddCreditsNudgeEmail feedback/upload feedback/save command/exec command/exec/write
    command/exec/terminate command/exec/resize process/spawn process/writeStdin process/kill process/resizePty
    config/read externalAgentConfig/detect externalAgentConfig/import externalAgentConfig/import/recordHistory
    externalAgentConfig/import/readHistories config/value/write config/batchWrite configRequirements/read account/read
    fuzzyFileSearch fuzzyFileSearch/sessionStart fuzzyFileSearch/sessionUpdate fuzzyFileSearch/sessionStop
    getAuthStatus getConversationSummary gitDiffToRemote
"""

"""The table of requests: each one's handler, and its parameters as far as the emulator reads them."""

from emulators.dialects.codex.flags import SANDBOXES
from emulators.dialects.codex.rpc import account, goals, listings, threads, turns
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
    "sessionStartSource?": ("startup", "clear"),
    "ephemeral?": bool,
    "excludeTurns?": bool,
    "dynamicTools?": [struct("DynamicToolSpec", {"name": str})],
}
_THREAD = {"threadId": str}
_ANY_THREAD = {"threadId?": str}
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
_FILTERS = {"archived?": bool, "searchTerm?": str, "sourceKinds?": [str], "modelProviders?": [str]}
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
    "thread/items/list": (threads.list_items, struct("ThreadItemsListParams", _THREAD | _PAGE | {"turnId?": str})),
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
    "config/read": (account.read_config, struct("ConfigReadParams", {"cwd?": str})),
    "hooks/list": (listings.list_hooks, struct("HooksListParams", _ANY_THREAD | {"cwds?": [str]})),
    "skills/list": (listings.list_skills, struct("SkillsListParams", {"cwds?": [str]})),
    "experimentalFeature/list": (listings.list_features, struct("ExperimentalFeatureListParams", _PAGE | _ANY_THREAD)),
    "permissionProfile/list": (listings.list_profiles, struct("PermissionProfileListParams", _PAGE | {"cwd?": str})),
    "configRequirements/read": (account.read_requirements, None),
}

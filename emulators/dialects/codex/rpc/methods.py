"""The table of requests: each one's handler, and its parameters as far as the emulator reads them."""

from emulators.dialects.codex.flags import SANDBOXES
from emulators.dialects.codex.rpc import account, threads, turns
from emulators.dialects.codex.rpc.params import PAGE, SANDBOX_POLICY, THREAD
from emulators.dialects.codex.settings_schema import approval_policy
from emulators.dialects.codex.validation import struct
from emulators.hints import Any
from emulators.protocols.notation import schema, tagged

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
}
_PERSONALITY = {"personality?": ("none", "friendly", "pragmatic")}
_NEW = {"threadSource?": str, "ephemeral?": bool}
_START = {"sessionStartSource?": ("startup", "clear"), "dynamicTools?": [struct("DynamicToolSpec", {"name": str})]}
_STORED = THREAD | _OPENING | {"excludeTurns?": bool}
_PROMPT: dict[str, Any] = THREAD | {
    "input": [schema(_INPUT, title="internally tagged enum UserInput")],
    "clientUserMessageId?": str,
}
_PROMPT["additionalContext?"] = {"*": struct("AdditionalContextEntry", {"value": str, "kind": str})}
_ORIGIN = dict.fromkeys(("turnTrigger?", "parentTurnId?", "rootTurnId?"), str)
_MODE = {"mode": ("plan", "default"), "settings": struct("Settings", {"model": str, "reasoning_effort?": str})}
_TURN = {
    "effort?": str,
    "summary?": ("auto", "concise", "detailed", "none"),
    **_PERSONALITY,
    "sandboxPolicy?": SANDBOX_POLICY,
    "collaborationMode?": struct("CollaborationMode", _MODE),
}
_INITIALIZE = {
    "clientInfo": struct("ClientInfo", {"name": str, "version": str, "title?": str}),
    "capabilities?": struct("InitializeCapabilities", {"experimentalApi?": bool, "optOutNotificationMethods?": [str]}),
}
_FORK_POINT = {"lastTurnId?": str, "beforeTurnId?": str}

#: A request that needs no parameters has no schema.
METHODS: dict[str, Any] = {
    "initialize": (account.initialize, struct("InitializeParams", _INITIALIZE)),
    "thread/start": (threads.start, struct("ThreadStartParams", _OPENING | _PERSONALITY | _NEW | _START)),
    "thread/resume": (threads.resume, struct("ThreadResumeParams", _STORED | _PERSONALITY)),
    "thread/fork": (threads.fork, struct("ThreadForkParams", _STORED | _NEW | _FORK_POINT)),
    "thread/compact/start": (turns.compact, struct("ThreadCompactStartParams", THREAD)),
    "turn/start": (turns.start, struct("TurnStartParams", _PROMPT | _SETTINGS | _TURN | _ORIGIN)),
    "thread/settings/update": (turns.update_settings, struct("ThreadSettingsUpdateParams", THREAD | _SETTINGS | _TURN)),
    "turn/steer": (turns.steer, struct("TurnSteerParams", _PROMPT | {"expectedTurnId": str})),
    "turn/interrupt": (turns.interrupt, struct("TurnInterruptParams", THREAD | {"turnId": str})),
    "model/list": (account.list_models, struct("ModelListParams", PAGE | {"includeHidden?": bool})),
    "account/read": (account.read_account, struct("GetAccountParams", {})),
    "account/login/start": (account.log_in, struct("LoginAccountParams", {"type": str})),
    "account/login/cancel": (account.cancel_login, struct("CancelLoginAccountParams", {"loginId": str})),
    "account/logout": (account.log_out, None),
    "account/rateLimits/read": (account.read_rate_limits, None),
    "getAuthStatus": (account.auth_status, struct("GetAuthStatusParams", {})),
}
#: The modules that have the other requests in their own `METHODS`, by how those start. Each is loaded when needed.
MODULES = {
    "goals": "thread/goal/",
    "stored_threads": "thread/list thread/loaded/ thread/read thread/name/ thread/metadata/",
    "pages": "thread/turns/ thread/items/",
    "lifecycle": "thread/un thread/archive thread/delete thread/revert thread/inject_items thread/approveGuardian",
    "sections": "threadSection/ thread/section/",
    "attachments": "thread/attachment",
    "listings": "hooks/ skills/list skills/extraRoots/ experimentalFeature/list permissionProfile/",
    "config": "config/read configRequirements/ experimentalFeature/enablement/",
    "providers": "modelProvider/ collaborationMode/",
    "config_writes": "config/value/ config/batchWrite skills/config/",
    "mcp_servers": "mcpServer config/mcpServer/",
    "commands": "command/",
    "user_shell": "thread/shellCommand",
    "review": "review/",
    "file_search": "fuzzyFileSearch",
    "terminals": "thread/backgroundTerminals/",
    "files": "fs/",
    "watches": "fs/watch fs/unwatch",
}


def find(method: str) -> Any:
    """The request's handler and schema, or None."""
    if method not in METHODS:
        for name, starts in MODULES.items():
            if method.startswith(tuple(starts.split())):
                METHODS.update(__import__(f"{__package__}.{name}", fromlist=["METHODS"]).METHODS)
    return METHODS.get(method)

"""The shapes of the app server's requests, as far as the emulator reads them."""

from __future__ import annotations

from emulators.dialects.codex.flags import SANDBOXES
from emulators.dialects.codex.settings import APPROVALS
from emulators.dialects.codex.shapes import Struct, Tagged

#: The fields that only a client with the `experimentalApi` capability may send.
EXPERIMENTAL = (
    *("collaborationMode", "dynamicTools", "environments", "experimentalRawEvents", "history", "permissions"),
    *("runtimeWorkspaceRoots", "beforeTurnId"),
)

INPUT = Tagged(
    "UserInput",
    Struct("text", "text", text=str, text_elements=list),
    Struct("image", url=str),
    Struct("localImage", "path", path=str),
    Struct("audio", url=str),
    Struct("localAudio", "path", path=str),
    Struct("skill", "name path", name=str, path=str),
    Struct("mention", "name path", name=str, path=str),
)
SANDBOX_POLICY = Tagged(
    "SandboxPolicyDeserialize",
    Struct("dangerFullAccess"),
    Struct("readOnly", networkAccess=bool),
    Struct("externalSandbox", networkAccess=("restricted", "enabled")),
    Struct("workspaceWrite", writableRoots=[str], networkAccess=bool, excludeTmpdirEnvVar=bool, excludeSlashTmp=bool),
)
_SETTINGS: dict[str, object] = {
    "model": str,
    "cwd": str,
    "serviceTier": str,
    "approvalPolicy": APPROVALS,
    "approvalsReviewer": ("user", "auto_review", "guardian_subagent"),
}
_OPENING = _SETTINGS | {
    "sandbox": SANDBOXES,
    "config": dict,
    "modelProvider": str,
    "baseInstructions": str,
    "developerInstructions": str,
    "threadSource": str,
    "ephemeral": bool,
    "excludeTurns": bool,
}
_PAGE: dict[str, object] = {"cursor": str, "limit": int, "sortDirection": ("asc", "desc")}


def about_thread(name: str, required: str = "", /, **fields: object) -> Struct:
    return Struct(name, f"threadId {required}", threadId=str, **fields)


INITIALIZE = Struct(
    "InitializeParams",
    "clientInfo",
    clientInfo=Struct("ClientInfo", "name version", name=str, version=str, title=str),
    capabilities=Struct("InitializeCapabilities", experimentalApi=bool, optOutNotificationMethods=[str]),
)
THREAD_START = Struct("ThreadStartParams", dynamicTools=[Struct("DynamicToolSpec", "name", name=str)], **_OPENING)
THREAD_RESUME = about_thread("ThreadResumeParams", **_OPENING)
THREAD_FORK = about_thread("ThreadForkParams", lastTurnId=str, beforeTurnId=str, **_OPENING)
THREAD_READ = about_thread("ThreadReadParams", includeTurns=bool)
THREAD_LIST = Struct("ThreadListParams", archived=bool, searchTerm=str, sourceKinds=[str], **_PAGE)
TURNS_LIST = about_thread("ThreadTurnsListParams", itemsView=("notLoaded", "summary", "full"), **_PAGE)
THREAD_NAME = about_thread("ThreadSetNameParams", "name", name=str)
THREAD = about_thread("ThreadParams")
GOAL_SET = about_thread(
    "ThreadGoalSetParams",
    objective=str,
    status=("active", "paused", "blocked", "usageLimited", "budgetLimited", "complete"),
    tokenBudget=int,
)
TURN_START = about_thread(
    "TurnStartParams",
    "input",
    input=[INPUT],
    clientUserMessageId=str,
    effort=str,
    sandboxPolicy=SANDBOX_POLICY,
    collaborationMode=Struct(
        "CollaborationMode",
        "mode settings",
        mode=("plan", "default"),
        settings=Struct("Settings", "model", model=str, reasoning_effort=str),
    ),
    **_SETTINGS,
)
TURN_STEER = about_thread(
    "TurnSteerParams", "input expectedTurnId", input=[INPUT], expectedTurnId=str, clientUserMessageId=str
)
TURN_INTERRUPT = about_thread("TurnInterruptParams", "turnId", turnId=str)
MODEL_LIST = Struct("ModelListParams", includeHidden=bool, **_PAGE)
LOGIN = Struct("LoginAccountParams", "type", type=str)
ANYTHING = Struct("Params")

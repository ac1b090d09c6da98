"""The app server's shapes."""

from __future__ import annotations

from emulators import files, jsontext
from emulators.dialects.codex import project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.codex.session import CodexSession
    from emulators.engine.events import Usage
    from emulators.types import Json

#: The counts of tokens, by their names on the app server and in `exec` and rollouts.
TOKENS = {
    "totalTokens": "total_tokens",
    "inputTokens": "input_tokens",
    "cachedInputTokens": "cached_input_tokens",
    "cacheWriteInputTokens": "cache_write_input_tokens",
    "outputTokens": "output_tokens",
    "reasoningOutputTokens": "reasoning_output_tokens",
}
NO_TOKENS = dict.fromkeys(TOKENS, 0)
RATE_LIMITS = {
    "rateLimits": {
        "limitId": "codex",
        "limitName": None,
        "normalModelSlug": None,
        "primary": None,
        "secondary": None,
        "credits": None,
        "individualLimit": None,
        "spendControlReached": None,
        "planType": None,
        "rateLimitReachedType": None,
    }
}
IDLE: Json = {"type": "idle"}


def active(*flags: str) -> Json:
    return {"type": "active", "activeFlags": list(flags)}


def tokens(usage: Usage) -> dict[str, int]:
    """Input counts both cached kinds."""
    counts = (usage.total, usage.total - usage.output, usage.cache_read, usage.cache_write, usage.output, 0)
    return dict(zip(TOKENS, counts, strict=True))


def turn(id: str, root: str | None = None) -> Json:
    return {
        "id": id,
        "clientTurnId": None,
        "rootTurnId": root or id,
        "items": [],
        "itemsView": "notLoaded",
        "status": "inProgress",
        "error": None,
        "startedAt": None,
        "completedAt": None,
        "durationMs": None,
    }


def error(message: str, info: object, details: str | None = None) -> Json:
    return {"message": message, "codexErrorInfo": info, "additionalDetails": details, "misalignment": None}


def user_input(part: Json) -> Json:
    """A part of a prompt as codex repeats it."""
    if part["type"] == "text":
        return {"type": "text", "text": part["text"], "text_elements": part.get("text_elements") or []}
    return {"detail": None} | part if part["type"] in ("image", "localImage") else part


def user_message(id: str, content: list[Json], client_id: str | None) -> Json:
    return {"type": "userMessage", "id": id, "clientId": client_id, "content": content}


def agent_message(id: str, text: str, phase: str | None) -> Json:
    return {
        "type": "agentMessage",
        "moderation": None,
        "id": id,
        "text": text,
        "phase": phase,
        "memoryCitation": None,
        "delivery": None,
        "questions": None,
    }


def command_execution(id: str, command: str, cwd: str, actions: list[Json]) -> Json:
    return {
        "type": "commandExecution",
        "id": id,
        "pluginId": None,
        "scriptPath": None,
        "command": command,
        "cwd": cwd,
        "processId": None,
        "source": "agent",
        "status": "inProgress",
        "commandActions": actions,
        "aggregatedOutput": None,
        "exitCode": None,
        "durationMs": None,
    }


def mcp_tool_call(id: str, server: str, tool: str, arguments: object, read_only: object) -> Json:
    return {
        "type": "mcpToolCall",
        "id": id,
        "server": server,
        "environmentId": None,
        "tool": tool,
        "status": "inProgress",
        "arguments": arguments,
        "appContext": None,
        "mcpAppUi": None,
        "pluginId": None,
        "readOnlyHint": read_only,
        "result": None,
        "error": None,
        "durationMs": None,
    }


def mcp_result(result: Json) -> Json:
    return {key: result.get(key) for key in ("content", "structuredContent", "_meta")}


def collab_call(id: str, tool: str, sender: str, receivers: list[str]) -> Json:
    return {
        "type": "collabAgentToolCall",
        "id": id,
        "tool": tool,
        "status": "inProgress",
        "senderThreadId": sender,
        "receiverThreadIds": receivers,
        "prompt": None,
        "model": None,
        "reasoningEffort": None,
        "agentsStates": {},
    }


def stored_thread(meta: Json, path: str | None, *, preview: str, created: int, updated: int) -> Json:
    """A thread that is not loaded. `meta` is its rollout's first row."""
    git, source = meta.get("git"), meta.get("source", "vscode")
    return {
        "id": meta["id"],
        "environments": None,
        "extra": None,
        "sessionId": meta.get("session_id", meta["id"]),
        "forkedFromId": meta.get("forked_from_id"),
        "attachedToThreadId": None,
        "parentThreadId": meta.get("parent_thread_id"),
        "preview": preview,
        "ephemeral": path is None,
        "section": None,
        "sectionEnteredAt": None,
        "projectId": None,
        "historyMode": "paginated",
        "modelProvider": meta.get("model_provider", "openai"),
        "model": None,
        "reasoningEffort": None,
        "createdAt": created,
        "updatedAt": updated,
        "recencyAt": updated,
        "status": {"type": "notLoaded"},
        "path": path,
        "cwd": meta["cwd"],
        "cliVersion": meta.get("cli_version", ""),
        "originator": meta.get("originator"),
        "source": {"subAgent": source["subagent"]} if isinstance(source, dict) else source,
        "canAcceptDirectInput": None,
        "threadSource": meta.get("thread_source"),
        "agentNickname": meta.get("agent_nickname"),
        "agentRole": None,
        "gitInfo": {"sha": git.get("commit_hash"), "branch": git.get("branch"), "originUrl": None} if git else None,
        "name": None,
        "daybreakEnabled": None,
        "daybreakProgramPropagationEnrolled": None,
        "turns": [],
    }


def thread(session: CodexSession) -> Json:
    store, cwd = session.store, session.cwd
    stored = stored_thread(store.meta, store.path, preview=store.preview, created=store.created, updated=store.updated)
    return stored | {
        "environments": [{"environmentId": "local", "cwd": cwd, "runtimeWorkspaceRoots": [cwd]}],
        "model": session.model,
        "reasoningEffort": session.chosen_effort,
        "status": session.status,
        "cwd": cwd,
        "canAcceptDirectInput": True,
        "gitInfo": stored["gitInfo"] if store.preview else None,
        "name": store.notes().get("name"),
        "daybreakProgramPropagationEnrolled": False,
    }


def opened(session: CodexSession, turns: list[Json] | None = None) -> Json:
    """The result of starting, resuming or forking a thread."""
    policy = session.policy
    return {
        "thread": thread(session) | {"turns": turns or []},
        "model": session.model,
        "modelProvider": session.config.get("model_provider", "openai"),
        "serviceTier": session.tier,
        "disabledPluginIds": [],
        "cwd": session.cwd,
        "runtimeWorkspaceRoots": [session.cwd, *policy.sandbox.get("writableRoots", ())],
        "instructionSources": project.instructions(session.client.home, session.cwd),
        "approvalPolicy": policy.approval,
        "approvalsReviewer": policy.reviewer,
        "sandbox": policy.sandbox,
        "activePermissionProfile": policy.profile and {"id": policy.profile, "extends": None},
        "reasoningEffort": session.chosen_effort,
        "multiAgentMode": "explicitRequestOnly",
    }


def read_state(first_turn: str | None, last_turn: str) -> Json:
    """Nothing marks a thread as read here, and each turn makes a new revision."""
    return {"firstUnread": first_turn and {"type": "turn", "turnId": first_turn}, "revision": derived_id(last_turn)}


def derived_id(text: str) -> str:
    """A UUID that is always the same for this text."""
    digits = files.digest(jsontext.encode(text))
    return f"{digits[:8]}-{digits[8:12]}-4{digits[13:16]}-a{digits[17:20]}-{digits[20:]}"


def thread_settings(session: CodexSession) -> Json:
    whole = opened(session)
    same = ("disabledPluginIds", "cwd", "approvalPolicy", "approvalsReviewer", "activePermissionProfile", "model")
    return {key: whole[key] for key in (*same, "modelProvider", "serviceTier", "multiAgentMode")} | {
        "environments": whole["thread"]["environments"],
        "sandboxPolicy": whole["sandbox"],
        "effort": session.chosen_effort,
        "summary": None,
        "collaborationMode": collaboration_mode(session),
        "personality": None,
    }


def collaboration_mode(session: CodexSession) -> Json:
    told = "Plan, and change nothing." if session.mode == "plan" else None
    chosen = {"model": session.model, "reasoning_effort": session.chosen_effort, "developer_instructions": told}
    return {"mode": session.mode, "settings": chosen}

"""How the app server describes a thread in its results."""

from emulators import jsontext
from emulators.dialects.codex import frames, store
from emulators.dialects.codex.history import ThreadHistory
from emulators.dialects.codex.thread import CodexThread
from emulators.hints import Json

#: The kind of a cursor among items.
ITEMS = "itemsByCreatedAtOrdinal"


def _thread(home: str, rollout: store.Rollout | ThreadHistory, model: str | None, effort: str | None) -> Json:
    meta = rollout.meta
    git, source = meta.get("git"), meta.get("source", "vscode")
    notes = store.read_notes(home, meta["id"])
    section = store.sections(home).get(notes["section"]) if notes.get("section") else None
    known = {"sha": git.get("commit_hash"), "branch": git.get("branch"), "originUrl": None} if git else None
    return {
        "id": meta["id"],
        "environments": None,
        "extra": None,
        "sessionId": meta.get("session_id", meta["id"]),
        "forkedFromId": meta.get("forked_from_id"),
        "attachedToThreadId": None,
        "parentThreadId": meta.get("parent_thread_id"),
        "preview": notes.get("preview") or rollout.preview,
        "ephemeral": rollout.path is None,
        "section": section,
        "sectionEnteredAt": section and notes["sectionEnteredAt"],
        "projectId": None,
        "historyMode": "paginated",
        "modelProvider": meta.get("model_provider", "openai"),
        "model": model,
        "reasoningEffort": effort,
        "createdAt": rollout.created,
        "updatedAt": rollout.updated,
        "recencyAt": rollout.updated,
        "status": frames.NOT_LOADED,
        "path": rollout.path,
        "cwd": meta["cwd"],
        "cliVersion": meta.get("cli_version", ""),
        "originator": meta.get("originator"),
        "source": {"subAgent": source["subagent"]} if isinstance(source, dict) else source,
        "canAcceptDirectInput": None,
        "threadSource": meta.get("thread_source"),
        "agentNickname": meta.get("agent_nickname"),
        "agentRole": meta.get("agent_role"),
        "gitInfo": notes.get("gitInfo", known if isinstance(rollout, ThreadHistory) or rollout.written else None),
        "name": notes.get("name"),
        "daybreakEnabled": None,
        "daybreakProgramPropagationEnrolled": None,
        "turns": [],
    }


def stored_thread(home: str, past: ThreadHistory) -> Json:
    return _thread(home, past, past.settings.get("model"), past.effort)


def loaded_thread(thread: CodexThread) -> Json:
    cwd = thread.settings.cwd
    stored = _thread(thread.client.home, thread.rollout, thread.settings.model, thread.settings.effort)
    return stored | {
        "environments": [{"environmentId": "local", "cwd": cwd, "runtimeWorkspaceRoots": [cwd]}],
        "status": thread.status,
        "cwd": cwd,
        "canAcceptDirectInput": True,
        "daybreakProgramPropagationEnrolled": False,
    }


def opened(thread: CodexThread, turns: list[Json] | None = None) -> Json:
    """The result of starting, resuming or forking a thread."""
    settings, policy = thread.settings, thread.settings.policy
    return {
        "thread": loaded_thread(thread) | {"turns": turns or []},
        "model": settings.model,
        "modelProvider": settings.provider,
        "serviceTier": settings.tier,
        "disabledPluginIds": [],
        "cwd": settings.cwd,
        "runtimeWorkspaceRoots": [settings.cwd, *policy.roots],
        "instructionSources": thread.instructions.paths if thread.instructions else [],
        "approvalPolicy": policy.approval,
        "approvalsReviewer": policy.reviewer,
        "sandbox": policy.sandbox,
        "activePermissionProfile": policy.profile and {"id": policy.profile, "extends": policy.extends},
        "reasoningEffort": settings.effort,
        "multiAgentMode": "explicitRequestOnly",
    }


def cursor(id: str, kind: str, ordinal: int, included: bool = True) -> str:
    """A place among a thread's turns or items: the ordinal of a row of its rollout."""
    place = {"requestedThreadId": id, "rolloutOrdinal": ordinal, "includeAnchor": included, "scope": {"kind": kind}}
    return jsontext.dumps(place)


def last_cursors(past: ThreadHistory) -> Json:
    id = past.meta["id"]
    return {
        "turnsBackwardsCursor": cursor(id, "turns", past.starts[-1]) if past.starts else None,
        "itemsBackwardsCursor": cursor(id, ITEMS, max(past.items)) if past.items else None,
    }


def thread_settings(thread: CodexThread) -> Json:
    whole = opened(thread)
    same = ("disabledPluginIds", "cwd", "approvalPolicy", "approvalsReviewer", "activePermissionProfile", "model")
    return {key: whole[key] for key in (*same, "modelProvider", "serviceTier", "multiAgentMode")} | {
        "environments": whole["thread"]["environments"],
        "sandboxPolicy": whole["sandbox"],
        "effort": thread.settings.effort,
        "summary": None,
        "collaborationMode": thread.settings.collaboration_mode,
        "personality": None,
    }

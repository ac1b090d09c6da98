"""The payloads of a rollout's rows. `history` reads them back."""

from emulators import jsontext
from emulators.dialects.codex import frames, store
from emulators.dialects.codex.client import CodexClient
from emulators.dialects.codex.thread import CodexThread, ThreadSettings
from emulators.engine.events import Block, Call
from emulators.hints import Json
from emulators.toolkit.config import git_head, git_root

RATE_LIMITS = {frames.snake(key): value for key, value in frames.RATE_LIMITS.items() if key != "normalModelSlug"}


def new_rollout(
    client: CodexClient, settings: ThreadSettings, params: Json, lineage: Json | None = None, ordinal: int = 0
) -> store.Rollout:
    """Starts a new thread's rollout with its `session_meta` row, to which `lineage` is added."""
    ids = client.process.ids
    id, timestamp = ids.uuid7(), ids.iso()
    tools = [{"type": "function", "outputSchema": None} | tool for tool in params.get("dynamicTools") or ()]
    meta = {
        "account_scoped": True,
        "session_id": id,
        "id": id,
        "timestamp": timestamp,
        "cwd": settings.cwd,
        "runtime_workspace_roots": [settings.cwd],
        "originator": client.originator,
        "cli_version": client.version,
        "source": client.source,
        **({"thread_source": params["threadSource"]} if params.get("threadSource") else {}),
        "model_provider": settings.provider,
        "base_instructions": {"text": params.get("baseInstructions") or ""},
        **({"dynamic_tools": tools} if tools else {}),
        "history_mode": "paginated",
        "context_window": {"window_id": ids.uuid7()},
    }
    branch, commit = git_head(top) if (top := git_root(settings.cwd)) else ("", "")
    if branch or commit:
        meta["git"] = {"commit_hash": commit, **({"branch": branch} if branch else {})} if commit else {}
    meta |= lineage or {}
    path = None if params.get("ephemeral") else store.path_for(client.home, id, timestamp)
    if path:
        store.lock(client.home, id)
    rollout = store.Rollout(ids, meta, path, ordinal)
    rollout.add("session_meta", meta)
    return rollout


def tokens(counts: Json) -> Json:
    return {stored: counts[name] for name, stored in frames.TOKENS.items()}


def token_count(usage: Json, estimated: bool) -> Json:
    info = {
        "total_token_usage": tokens(usage["total"]),
        "last_token_usage": tokens(usage["last"]),
        "last_usage_includes_reasoning": estimated,
        "model_context_window": usage["modelContextWindow"],
    }
    return {"type": "token_count", "info": info, "rate_limits": RATE_LIMITS}


def settings_applied(thread: CodexThread) -> Json:
    settings, policy = thread.settings, thread.settings.policy
    applied = {
        "model": settings.model,
        "model_provider_id": settings.provider,
        **({"service_tier": settings.tier} if settings.tier else {}),
        "approval_policy": policy.approval,
        "approvals_reviewer": policy.reviewer,
        "requested_approvals_reviewer": policy.reviewer,
        "guardian_retention": {"assistant_record_bytes": 3600, "user_record_bytes": 3600},
        "permission_profile": _profile(settings),
        **({"active_permission_profile": {"id": policy.profile}} if policy.profile else {}),
        "cwd": settings.cwd,
        "runtime_workspace_roots": [settings.cwd],
        "collaboration_mode": settings.collaboration_mode,
        "disabled_plugin_ids": [],
    }
    return {"type": "thread_settings_applied", "thread_id": thread.id, "thread_settings": applied}


def turn_context(settings: ThreadSettings) -> Json:
    """The `turn_context` row, without the turn's ids."""
    policy, model = settings.policy, settings.model_info
    sandbox = frames.recased(policy.sandbox, frames.snake) | {"type": policy.mode}
    keeps_false = policy.mode != "read-only"
    return {
        "disabled_plugin_ids": [],
        "cwd": settings.cwd,
        "approval_policy": policy.approval,
        "approvals_reviewer": policy.reviewer,
        "permission_profile": _profile(settings),
        "model": settings.model,
        **({"comp_hash": model.family} if model.family else {}),
        "multi_agent_version": model.agents or "v1",
        "realtime_active": False,
        **({"effort": settings.effort} if settings.effort else {}),
        "summary": "none",
        "sandbox_policy": {key: value for key, value in sandbox.items() if value or (value is False and keeps_false)},
    }


def _profile(settings: ThreadSettings) -> Json:
    policy, cwd = settings.policy, settings.cwd
    if not policy.sandboxed:
        network = policy.sandbox.get("networkAccess")
        return {"type": "external", "network": network} if network else {"type": "disabled"}
    entries = [{"path": _stored_path(path), "access": access} for path, access in policy.entries(cwd)]
    network = "enabled" if policy.network else "restricted"
    return {"type": "managed", "file_system": {"type": "restricted", "entries": entries}, "network": network}


def _stored_path(path: str) -> Json:
    return {"type": "special", "value": {"kind": path[1:]}} if path[0] == ":" else {"type": "path", "path": path}


def task_started(thread: CodexThread) -> Json:
    turn = thread.turn
    return {
        "type": "task_started",
        "turn_attribution": {
            "turn_id": turn["id"],
            "turn_trigger": thread.trigger,
            "parent_turn_id": thread.parent and thread.parent.turn["id"],
            "initiating_agent_path": None,
            "root_turn_id": turn["rootTurnId"],
            **thread.attribution,
        },
        "turn_id": turn["id"],
        "root_turn_id": turn["rootTurnId"],
        "started_at": turn["startedAt"],
        "model_context_window": thread.settings.context_window,
        "collaboration_mode_kind": thread.settings.mode,
    }


def task_ended(turn: Json, has_output: bool) -> Json:
    if turn["status"] == "interrupted":
        ending: Json = {"type": "turn_aborted", "reason": "interrupted"}
    else:
        ending = {"type": "task_complete", "last_agent_message": turn["items"][0]["text"] if turn["items"] else None}
        ending |= {"time_to_first_token_ms": 0} if has_output else {}
    if error := turn["error"]:
        info = frames.recased(error["codexErrorInfo"], frames.snake)
        ending["error"] = {"message": error["message"], "codex_error_info": info}
    return ending | {
        "root_turn_id": turn["rootTurnId"],
        "turn_id": turn["id"],
        "started_at": turn["startedAt"],
        "completed_at": turn["completedAt"],
        "duration_ms": turn["durationMs"],
    }


def block_item(id: str, block: Block, complete: bool) -> Json:
    """A block of a model message as an item. It has its text only once it is complete."""
    if block.kind == "reasoning":
        return {"type": "Reasoning", "id": id, "summary_text": [block.text] if complete else [], "raw_content": []}
    content = [{"type": "Text", "text": block.text if complete else ""}]
    phase = "final_answer" if block.final else "commentary"
    return {"type": "AgentMessage", "id": id, "content": content, "phase": phase}


def block_response(shown: Json) -> Json:
    """A completed block's item as the model sent it."""
    id = shown["id"]
    if shown["type"] == "reasoning":
        summary = [{"type": "summary_text", "text": text} for text in shown["summary"]]
        return {"type": "reasoning", "id": id, "summary": summary, "content": None, "encrypted_content": "opaque"}
    content = [{"type": "output_text", "text": shown["text"]}]
    return {"type": "message", "id": id, "role": "assistant", "content": content, "phase": shown["phase"]}


def tool_call(id: str, call: Call, namespace: str | None) -> Json:
    common = {"status": "completed", "id": id, "call_id": call.id}
    if call.name == "apply_patch":
        return {"type": "custom_tool_call", **common, "name": call.name, "input": str(call.input.get("input", ""))}
    named = {"name": call.name.removeprefix(f"{namespace}__")} | ({"namespace": namespace} if namespace else {})
    return {"type": "function_call", **common, **named, "arguments": jsontext.dumps(call.input)}


def tool_output(id: str, call: Call, output: object) -> Json:
    kind, prefix = ("custom_tool_call", "ctco") if call.name == "apply_patch" else ("function_call", "fco")
    return {"type": f"{kind}_output", "id": f"{prefix}_{id}", "call_id": call.id, "output": output}

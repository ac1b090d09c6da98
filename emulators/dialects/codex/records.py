"""The payloads of a rollout's rows. `history` reads them back."""

from __future__ import annotations

from emulators import jsontext
from emulators.dialects.codex import frames

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from emulators.dialects.codex.permissions import Policy
    from emulators.dialects.codex.session import CodexSession
    from emulators.engine.events import Call
    from emulators.types import Json

RATE_LIMITS = {
    "limit_id": "codex",
    **dict.fromkeys(("limit_name", "primary", "secondary", "credits", "individual_limit")),
    **dict.fromkeys(("spend_control_reached", "plan_type", "rate_limit_reached_type")),
}


def snake(name: str) -> str:
    return "".join([f"_{letter.lower()}" if letter.isupper() else letter for letter in name])


def snaked(value: Any) -> Any:
    """A name, or a map and the maps in it, in a rollout's spelling."""
    if isinstance(value, dict):
        return {snake(key): snaked(inner) if isinstance(inner, dict) else inner for key, inner in value.items()}
    return snake(value)


def tokens(counts: Json) -> Json:
    return {stored: counts[name] for name, stored in frames.TOKENS.items()}


def token_count(usage: Json) -> Json:
    info = {
        "total_token_usage": tokens(usage["total"]),
        "last_token_usage": tokens(usage["last"]),
        "last_usage_includes_reasoning": False,
        "model_context_window": usage["modelContextWindow"],
    }
    return {"type": "token_count", "info": info, "rate_limits": RATE_LIMITS}


def thread_settings(session: CodexSession) -> Json:
    policy = session.policy
    return {
        "model": session.model,
        "model_provider_id": session.config.get("model_provider", "openai"),
        **({"service_tier": session.tier} if session.tier else {}),
        "approval_policy": policy.approval,
        "approvals_reviewer": policy.reviewer,
        "requested_approvals_reviewer": policy.reviewer,
        "guardian_retention": {"assistant_record_bytes": 3600, "user_record_bytes": 3600},
        "permission_profile": _profile(policy, session.cwd),
        **({"active_permission_profile": {"id": policy.profile}} if policy.profile else {}),
        "cwd": session.cwd,
        "runtime_workspace_roots": [session.cwd],
        "collaboration_mode": frames.collaboration_mode(session),
        "disabled_plugin_ids": [],
    }


def turn_context(session: CodexSession) -> Json:
    """But for the turn's ids."""
    policy = session.policy
    sandbox = snaked(policy.sandbox) | {"type": policy.mode}
    return {
        "disabled_plugin_ids": [],
        "cwd": session.cwd,
        "approval_policy": policy.approval,
        "approvals_reviewer": policy.reviewer,
        "permission_profile": _profile(policy, session.cwd),
        "model": session.model,
        **({"comp_hash": session.known_model.family} if session.known_model.family else {}),
        "multi_agent_version": session.known_model.agents or "v1",
        "realtime_active": False,
        **({"effort": session.chosen_effort} if session.chosen_effort else {}),
        "summary": "none",
        "sandbox_policy": {
            key: value for key, value in sandbox.items() if value or (value is False and policy.mode != "read-only")
        },
    }


def _profile(policy: Policy, cwd: str) -> Json:
    if not policy.confined:
        network = policy.sandbox.get("networkAccess")
        return {"type": "external", "network": network} if network else {"type": "disabled"}
    entries = [{"path": {"type": "special", "value": {"kind": "root"}}, "access": "read"}]
    entries += [{"path": {"type": "path", "path": path}, "access": "write"} for path in policy.writable(cwd)]
    network = "enabled" if policy.sandbox["networkAccess"] else "restricted"
    return {"type": "managed", "file_system": {"type": "restricted", "entries": entries}, "network": network}


def task_started(session: CodexSession) -> Json:
    turn = session.shown_turn
    return {
        "type": "task_started",
        "turn_attribution": {
            "turn_id": turn["id"],
            "turn_trigger": session.trigger,
            "parent_turn_id": session.parent and session.parent.shown_turn["id"],
            "initiating_agent_path": None,
            "root_turn_id": turn["rootTurnId"],
        },
        "turn_id": turn["id"],
        "root_turn_id": turn["rootTurnId"],
        "started_at": turn["startedAt"],
        "model_context_window": session.meter.window,
        "collaboration_mode_kind": session.mode,
    }


def task_ended(turn: Json) -> Json:
    if turn["status"] == "interrupted":
        ending: Json = {"type": "turn_aborted", "reason": "interrupted"}
    else:
        ending = {"type": "task_complete", "last_agent_message": turn["items"][0]["text"] if turn["items"] else None}
        ending |= {"time_to_first_token_ms": 0} if turn["items"] else {}
    if error := turn["error"]:
        ending["error"] = {"message": error["message"], "codex_error_info": snaked(error["codexErrorInfo"])}
    return ending | {
        "root_turn_id": turn["rootTurnId"],
        "turn_id": turn["id"],
        "started_at": turn["startedAt"],
        "completed_at": turn["completedAt"],
        "duration_ms": turn["durationMs"],
    }


def said(id: str, text: str) -> Json:
    return {"type": "message", "id": id, "role": "user", "content": [{"type": "input_text", "text": text}]}


def spoken(item: Json) -> tuple[Json, Json]:
    """A block of a model message: as an item, and as the model gave it."""
    id = item["id"]
    if item["type"] == "reasoning":
        summary = [{"type": "summary_text", "text": text} for text in item["summary"]]
        return (
            {"type": "Reasoning", "id": id, "summary_text": item["summary"], "raw_content": []},
            {"type": "reasoning", "id": id, "summary": summary, "content": None, "encrypted_content": "opaque"},
        )
    text, phase = item["text"], item["phase"]
    content = [{"type": "output_text", "text": text}]
    return (
        {"type": "AgentMessage", "id": id, "content": [{"type": "Text", "text": text}], "phase": phase},
        {"type": "message", "id": id, "role": "assistant", "content": content, "phase": phase},
    )


def called(id: str, call: Call, namespace: str | None) -> Json:
    common = {"status": "completed", "id": id, "call_id": call.id}
    if call.name == "apply_patch":
        return {"type": "custom_tool_call", **common, "name": call.name, "input": str(call.input.get("input", ""))}
    named = {"name": call.name.removeprefix(f"{namespace}__")} | ({"namespace": namespace} if namespace else {})
    return {"type": "function_call", **common, **named, "arguments": jsontext.dumps(call.input)}


def returned(id: str, call: Call, output: object) -> Json:
    kind, prefix = ("custom_tool_call", "ctco") if call.name == "apply_patch" else ("function_call", "fco")
    return {"type": f"{kind}_output", "id": f"{prefix}_{id}", "call_id": call.id, "output": output}


def duration(milliseconds: int) -> Json:
    return {"secs": milliseconds // 1000, "nanos": milliseconds % 1000 * 1_000_000}

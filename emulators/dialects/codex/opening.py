"""Starts, resumes and forks threads, from the parameters of the app server's requests."""

from __future__ import annotations

import os

from emulators.dialects.codex import records, settings, store
from emulators.dialects.codex.client import CodexClient, InvalidRequest
from emulators.dialects.codex.layers import CodexConfig
from emulators.dialects.codex.permissions import BUILT_IN
from emulators.dialects.codex.session import CodexSession, prompt_of
from emulators.dialects.codex.thread import CodexThread, ThreadSettings
from emulators.hints import TYPE_CHECKING, Json

if TYPE_CHECKING:
    from emulators.dialects.codex.history import ThreadHistory

SANDBOX_KEYS = {"sandbox_mode", "default_permissions"}


def start(client: CodexClient, params: Json) -> CodexSession:
    own = _settings(client, params)
    writable = own.policy.mode != "read-only"
    if client.source == "vscode" and params.get("cwd") and writable and own.config.trust.level is None:
        client.settings.trust(own.config)
        own = _settings(client, params)
    session = CodexSession(CodexThread(client, records.new_rollout(client, own, params), own))
    session.thread.origin = params.get("sessionStartSource") or "startup"
    own.dynamic_tools = params.get("dynamicTools") or []
    _apply(session, params)
    session.announce()
    return session


def resume(client: CodexClient, past: ThreadHistory, params: Json) -> CodexSession:
    id, own = past.meta["id"], _settings(client, params, past)
    if not store.lock(client.home, id):
        raise InvalidRequest(f"thread {id} already has an active writer")
    rollout = store.Rollout(client.process.ids, past.meta, past.path, past.ordinal)
    rollout.written, rollout.created, own.tier = True, past.created, past.settings.get("service_tier")
    if not params.get("model"):
        own.model, own.effort = past.settings.get("model", own.model), past.effort or own.effort
    session = _continue(CodexThread(client, rollout, own), past, "resume")
    _apply(session, params)
    session.announce(resumed=True)
    return session


def fork(client: CodexClient, past: ThreadHistory, params: Json) -> CodexSession:
    parent, own = past.meta["id"], _settings(client, params, past)
    base = history_base(past)
    lineage = {"forked_from_id": parent, "forked_from_ordinal_exclusive": past.ordinal, "history_base": base}
    rollout = records.new_rollout(client, own, params, lineage, past.ordinal)
    session = _continue(CodexThread(client, rollout, own), past, "fork")
    _apply(session, params)
    rollout.add("event_msg", records.settings_applied(session.thread))
    rollout.flush()
    session.announce(forked_from=parent)
    return session


def history_base(past: ThreadHistory) -> Json:
    """How a new rollout names the part of an earlier one that it goes on from."""
    end = {"end_ordinal_exclusive": past.ordinal, "end_byte_offset": os.path.getsize(past.path)}
    return {"thread_id": store.rollout_id(past.path), **end}


def restore(session: CodexSession, past: ThreadHistory) -> None:
    """Takes up what a thread has counted and remembered in these turns."""
    thread, notifies = session.thread, session.thread.settings.config.get("notify")
    thread.usage, thread.first_turn_id = past.usage, past.turns[0]["id"] if past.turns else None
    thread.history = past.responses
    session.prompts, session.tokens.family = past.prompts, past.family
    prompts = (item for turn in past.turns for item in turn["items"] if item["type"] == "userMessage")
    thread.user_messages = [prompt_of(item["content"]).text for item in prompts] if notifies else []
    if past.turns:
        session.tokens.overflowed = (past.turns[-1]["error"] or {}).get("codexErrorInfo") == "contextWindowExceeded"


def warn_of_new_model(session: CodexSession, earlier: str | None) -> None:
    if earlier not in (None, model := session.model):
        session.thread.warn(f"This session was recorded with model `{earlier}` but is resuming with `{model}`.")


def load_hooks(session: CodexSession, config: CodexConfig) -> None:
    from emulators.dialects.codex.hook_config import HookDiscovery
    from emulators.dialects.codex.hooks import CodexHooks

    found = HookDiscovery(session.process, config)
    session.hooks = session.hooks or CodexHooks(session, session.thread, [])
    session.hooks.configured, session.hook_warnings = found.active(), found.warnings


def finish(session: CodexSession) -> None:
    """Once the client knows of the thread: warns about its settings, and starts its MCP servers."""
    thread, config = session.thread, session.thread.settings.config
    for warning in thread.settings.policy.warnings:
        thread.warn(warning)
    later: list[str] = []
    if config.get("features"):
        from emulators.dialects.codex import settings_check

        for notice in settings_check.deprecations(config):
            thread.client.notify("deprecationNotice", notice)
        later = settings_check.unstable_features(config)
    if thread.instructions:
        later = [*thread.instructions.warnings, *later]
    for warning in (*settings.warnings(config), *later, *session.hook_warnings):
        thread.warn(warning)
    if session.mcp:
        session.mcp.begin()


def _settings(client: CodexClient, params: Json, past: ThreadHistory | None = None) -> ThreadSettings:
    earlier = past and past.cwd
    cwd, overrides = os.path.abspath(str(params.get("cwd") or earlier or ".")), dict(params.get("config") or {})
    for key, name in (("model_provider", "modelProvider"), ("developer_instructions", "developerInstructions")):
        if params.get(name):
            overrides[key] = params[name]
    config = client.configuration(cwd, overrides)
    if problem := settings.unusable(config):
        raise InvalidRequest(f"failed to load configuration: {problem}")
    if params.get("permissions") and params.get("sandbox"):
        raise InvalidRequest("`permissions` cannot be combined with `sandbox`", violation=True)
    stored = past and past.settings.get("active_permission_profile", {}).get("id")
    named = params.get("sandbox") or params.get("permissions") or config.layers[-1].values.keys() & SANDBOX_KEYS
    if stored and not named and (stored in BUILT_IN or stored in config.get("permissions", ())):
        params = params | {"permissions": stored}
    try:
        return ThreadSettings(config, cwd, client.models, client.permissions(config, cwd, params))
    except settings.CodexConfigError as error:
        raise InvalidRequest(f"failed to load configuration: {error.reason}") from None


def _continue(thread: CodexThread, past: ThreadHistory, origin: str) -> CodexSession:
    """Restores a history's state. Of the stored sandboxes only full access and read-only come back."""
    session, config, policy = CodexSession(thread), thread.settings.config, thread.settings.policy
    thread.origin, thread.rollout.preview = origin, past.preview
    restore(session, past)
    if "approval_policy" not in config:
        policy.approval = past.settings.get("approval_policy", policy.approval)
    if not policy.chosen:
        profile = past.settings.get("permission_profile", {})
        if profile.get("type") == "disabled":
            policy.set_sandbox({"type": "dangerFullAccess"})
        elif len(profile.get("file_system", {}).get("entries", ())) == 1:
            policy.set_sandbox({"type": "readOnly", "networkAccess": profile.get("network") == "enabled"})
    return session


def _apply(session: CodexSession, params: Json) -> None:
    thread, config = session.thread, session.thread.settings.config
    base = config.get("instructions")
    if "model_instructions_file" in config:
        from emulators.dialects.codex.instructions import base_prompt

        base = base_prompt(config)[0]
    base = params.get("baseInstructions") or base
    session.system = "\n".join(filter(None, (base, config.get("developer_instructions"))))
    thread.settings.policy.reviewer = config.get("approvals_reviewer", "user")
    session.configure(params)
    for warning in (*thread.settings.policy.warnings, *settings.warnings(config)):
        if warning not in thread.client.first_warnings:
            thread.client.notify("configWarning", {"summary": warning, "details": None})
    if any(config.instruction_paths(home := thread.client.settings.home, thread.settings.cwd)):
        from emulators.dialects.codex.instructions import InstructionFiles

        thread.instructions = InstructionFiles(config, home, thread.settings.cwd)
    if config.has_hooks:
        load_hooks(session, config)
    if config.get("mcp_servers"):
        from emulators.dialects.codex.mcp import CodexMcpPool

        session.mcp = CodexMcpPool(thread)
        if failure := session.mcp.start_required():
            session.rollout.close()
            store.lock(thread.client.home, thread.id, release=True)
            verb = {"resume": "resuming", "fork": "forking"}.get(thread.origin, "creating")
            raise InvalidRequest(
                f"error {verb} thread: Fatal error: Failed to initialize session: {failure}", code=-32603
            )

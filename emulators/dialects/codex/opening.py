"""Starts, resumes and forks threads, from the parameters of the app server's requests."""

from __future__ import annotations

import os

from emulators.dialects.codex import project, settings, store
from emulators.dialects.codex.client import Rejected
from emulators.dialects.codex.session import CodexSession

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.codex.client import Client
    from emulators.dialects.codex.history import History
    from emulators.types import Json

HOOK_TRUST = "`--dangerously-bypass-hook-trust` is enabled. Enabled hooks may run without review for this invocation."
LEGACY_LANDLOCK = {
    "summary": "`[features].use_legacy_landlock` is deprecated and will be removed soon.",
    "details": "Remove this setting to stop opting into the legacy Linux sandbox behavior.",
}


def start(client: Client, params: Json) -> CodexSession:
    cwd = os.path.abspath(params.get("cwd") or ".")
    config = _configuration(client, cwd, params)
    session = CodexSession(client, new_store(client, config, cwd, params), config, cwd)
    _apply(session, params)
    if client.interactive and params.get("cwd") and session.policy.mode != "read-only":
        client.settings.trust(config, cwd)
    return _register(session)


def resume(client: Client, past: History, params: Json) -> CodexSession:
    id, cwd = past.meta["id"], _folder(past, params)
    config = _configuration(client, cwd, params)
    if not store.claim(client.home, id):
        raise Rejected(f"thread {id} already has an active writer")
    kept = store.Store(client.process.ids, client.home, past.meta, past.path, past.ordinal)
    kept.created = past.created
    session = CodexSession(client, kept, config, cwd)
    _inherit(session, past, params)
    if not params.get("model"):
        session.model = past.settings.get("model", session.model)
        session.chosen_effort = past.effort or session.chosen_effort
    session.tier, session.origin = past.settings.get("service_tier"), "resume"
    _apply(session, params)
    return _register(session, resumed=True)


def fork(client: Client, past: History, params: Json) -> CodexSession:
    parent, cwd = past.meta["id"], _folder(past, params)
    config = _configuration(client, cwd, params)
    base = {"thread_id": parent, "end_ordinal_exclusive": past.ordinal, "end_byte_offset": os.path.getsize(past.path)}
    lineage = {"forked_from_id": parent, "forked_from_ordinal_exclusive": past.ordinal, "history_base": base}
    session = CodexSession(client, new_store(client, config, cwd, params, lineage, past.ordinal), config, cwd)
    _inherit(session, past, params)
    session.origin = "fork"
    _apply(session, params)
    session.store_settings()
    session.store.flush()
    return _register(session, forked_from=parent)


def stored(client: Client, id: str, before: int | None = None) -> History:
    from emulators.dialects.codex.history import History

    if past := History.load(client.home, store.find(client.home, id), before):
        return past
    raise Rejected(f"no rollout found for thread id {id}")


def new_store(
    client: Client, config: Json, cwd: str, params: Json, lineage: Json | None = None, ordinal: int = 0
) -> store.Store:
    ids = client.process.ids
    id, timestamp, git = ids.uuid7(), ids.iso(), project.git(cwd)
    meta = {
        "account_scoped": True,
        "session_id": id,
        "id": id,
        "timestamp": timestamp,
        "cwd": cwd,
        "runtime_workspace_roots": [cwd],
        "originator": client.originator,
        "cli_version": client.version,
        "source": client.source,
        **({"thread_source": params["threadSource"]} if params.get("threadSource") else {}),
        "model_provider": config.get("model_provider", "openai"),
        "base_instructions": {"text": params.get("baseInstructions") or ""},
        "history_mode": "paginated",
        "context_window": {"window_id": ids.uuid7()},
        **({} if git is None else {"git": git}),
        **(lineage or {}),
    }
    path = None if params.get("ephemeral") else store.path_for(client.home, id, timestamp)
    if path:
        store.claim(client.home, id)
    kept = store.Store(ids, client.home, meta, path, ordinal)
    kept.add("session_meta", meta)
    return kept


def greet(session: CodexSession) -> None:
    """What follows the news of a thread: warnings about its settings, and the start of its MCP servers."""
    config = session.config
    if settings.feature(config, "use_legacy_landlock", False):
        session.client.notify("deprecationNotice", LEGACY_LANDLOCK)
    if config.get("bypass_hook_trust"):
        session.warn(HOOK_TRUST)
    if config.get("features") and not config.get("suppress_unstable_features_warning"):
        from emulators.dialects.codex.features import FEATURES

        on = [name for name, value in config["features"].items() if value is True and name in FEATURES]
        if unstable := sorted(name for name in on if FEATURES[name][0] == "under development"):
            session.warn(f"Under-development features enabled: {', '.join(unstable)}.")
    if config.get("mcp_servers"):
        from emulators.dialects.codex.servers import Servers

        session.servers = Servers(session)


def _folder(past: History, params: Json) -> str:
    return os.path.abspath(str(params.get("cwd") or past.settings.get("cwd") or past.meta["cwd"]))


def _configuration(client: Client, cwd: str, params: Json) -> Json:
    named = {
        "model_provider": params.get("modelProvider"),
        "developer_instructions": params.get("developerInstructions"),
    }
    config = client.configuration(cwd, (params.get("config") or {}) | {key: one for key, one in named.items() if one})
    if missing := settings.missing_provider(config):
        raise Rejected(f"failed to load configuration: {missing}")
    return config


def _inherit(session: CodexSession, past: History, params: Json) -> None:
    """Of the stored sandboxes only full access and read-only come back; the others give way to the default."""
    session.prompts, session.store.preview = past.prompts, past.preview
    session.meter.shown, session.meter.family = past.usage, past.family
    if past.turns:
        session.first_turn = past.turns[0]["id"]
        session.meter.overflowed = (past.turns[-1]["error"] or {}).get("codexErrorInfo") == "contextWindowExceeded"
    policy, profile = session.policy, past.settings.get("permission_profile", {})
    if "approval_policy" not in session.config:
        policy.approval = past.settings.get("approval_policy", policy.approval)
    if "sandbox_mode" in session.config or "active_permission_profile" in past.settings:
        return
    if profile.get("type") == "disabled":
        policy.set_sandbox({"type": "dangerFullAccess"})
    elif len(profile.get("file_system", {}).get("entries", ())) == 1:
        policy.set_sandbox({"type": "readOnly", "networkAccess": profile.get("network") == "enabled"})


def _apply(session: CodexSession, params: Json) -> None:
    config = session.config
    if params.get("sandbox"):
        session.policy.set_mode(params["sandbox"], config, session.cwd)
    told = (params.get("baseInstructions") or config.get("instructions"), config.get("developer_instructions"))
    session.system = "\n".join(filter(None, told))
    session.client_tools = params.get("dynamicTools") or []
    session.configure(params)


def _register(session: CodexSession, resumed: bool = False, forked_from: str | None = None) -> CodexSession:
    session.client.threads[session.id] = session
    session.announce(resumed=resumed, forked_from=forked_from)
    if session.config.get("bypass_hook_trust"):
        from emulators.dialects.codex import hooks

        session.hooks = hooks.load(session)
    return session

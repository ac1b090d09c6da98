"""The requests that leave, archive and delete threads, and that change their history."""

import contextlib
import os

from emulators.dialects.codex import frames, history, opening, records, settings, store
from emulators.dialects.codex.client import InvalidRequest
from emulators.dialects.codex.history import ThreadHistory
from emulators.dialects.codex.rpc import results
from emulators.dialects.codex.rpc.connection import AppServer, thread_id
from emulators.dialects.codex.rpc.params import THREAD
from emulators.dialects.codex.session import CodexSession
from emulators.dialects.codex.validation import first_error, struct
from emulators.hints import Json
from emulators.protocols.jsonrpc import RpcRequest

#: What an injected item of each type must have. One of any other type is accepted and dropped.
RESPONSE_ITEMS: dict[str, Json] = {
    "message": {"role": str, "content": [{"type": str}]},
    "reasoning": {"summary": list},
    "function_call": {"name": str, "arguments": str, "call_id": str},
    "function_call_output": {"output": object},
    "custom_tool_call": {"call_id": str, "name": str, "input": str},
    "custom_tool_call_output": {"call_id": str, "output": object},
}


def unsubscribe(app: AppServer, request: RpcRequest) -> None:
    """Stops most of a thread's notifications until it is resumed. It stays loaded."""
    if app.loaded(id := thread_id(request)):
        request.reply({"status": "notSubscribed" if id in app.unsubscribed else "unsubscribed"})
        app.unsubscribed.add(id)
    else:
        request.reply({"status": "notLoaded"})


def archive(app: AppServer, request: RpcRequest) -> None:
    """Archives the thread, and those of its subagents."""
    app.persist(id := thread_id(request, "session"))
    history.by_id(app.home, id)
    ids = [id, *(one for one in history.descendants(app.home, id)[::-1] if store.find(app.home, one))]
    for one in ids:
        app.unload(one)
        for path in _files(app, one):
            _move(path, os.path.join(app.home, store.ARCHIVE))
    request.reply()
    for one in ids:
        app.notify("thread/archived", {"threadId": one})


def unarchive(app: AppServer, request: RpcRequest) -> None:
    id = thread_id(request, "session")
    if not history.load(app.home, store.find(app.home, id, store.ARCHIVE)):
        raise InvalidRequest(f"no archived rollout found for thread id {id}")
    ids = [id, *(one for one in history.descendants(app.home, id) if store.find(app.home, one, store.ARCHIVE))]
    for path in (path for one in ids for path in _files(app, one)):
        _move(path, os.path.dirname(store.path_for(app.home, id, os.path.basename(path).removeprefix("rollout-"))))
    request.reply({"thread": results.stored_thread(app.home, history.by_id(app.home, id))})
    for one in ids:
        app.notify("thread/unarchived", {"threadId": one})


def delete(app: AppServer, request: RpcRequest) -> None:
    """Deletes the thread, and those of its subagents."""
    session = app.sessions.get(id := thread_id(request))
    if session and session.rollout.path is None:
        raise InvalidRequest(f"thread is not persisted and cannot be deleted: {id}")
    if not (session or _files(app, id)):
        raise InvalidRequest(f"no rollout found for thread id {id}")
    ids = [*history.descendants(app.home, id)[::-1], id]
    for one in ids[::-1]:
        app.unload(one)
    if not store.lock(app.home, id):
        raise InvalidRequest(f"thread {id} already has an active writer")
    store.lock(app.home, id, release=True)
    paths = [path for one in ids for path in _files(app, one)]
    bases = {history.base_of(history.meta_of(path)) for path in store.every(app.home) if path not in paths}
    if bases.intersection(map(store.rollout_id, paths)):
        raise InvalidRequest(f"cannot delete thread {id}: forked history still references it")
    for path in (*paths, *(store.notes_path(app.home, one) for one in ids)):
        with contextlib.suppress(FileNotFoundError):
            os.remove(path)
    request.reply()
    for one in ids:
        app.notify("thread/deleted", {"threadId": one})


def revert(app: AppServer, request: RpcRequest) -> None:
    """Drops a turn and all after it from the history. Files that they have changed stay as they are."""
    session, turn = app.session(request), request.params["beforeTurnId"]
    if session.rollout.path is None:
        raise InvalidRequest("ephemeral threads do not support thread/revert")
    session.interrupt_and_join()
    if session.hooks:
        session.hooks.on_close()
        session.hooks.starts = ["resume"]
        if any(hook.event == "SessionEnd" for hook in session.hooks.configured):
            app.process.unemulated("notifications about the SessionEnd hooks of a revert", request.method)
    if session.mcp:
        app.process.unemulated("restart of a thread's MCP servers", request.method)
    session.thread.set_status(frames.NOT_LOADED)
    past = history.by_id(app.home, session.id)
    start = {one["id"]: ordinal for one, ordinal in zip(past.turns, past.starts, strict=True)}.get(turn)
    if start is not None:
        _start_new_rollout(app, session, past := history.by_id(app.home, session.id, start))
    if app.experimental:
        session.thread.notify("thread/settings/updated", threadSettings=results.thread_settings(session.thread))
    session.thread.set_status(frames.IDLE)
    if start is None:
        raise InvalidRequest(f"turn not found: {turn}")
    request.reply({"thread": results.loaded_thread(session.thread), **results.last_cursors(past)})
    session.thread.notify("thread/reverted")
    for warning in settings.warnings(session.thread.settings.config):
        session.thread.warn(warning)


def _start_new_rollout(app: AppServer, session: CodexSession, past: ThreadHistory) -> None:
    """Gives the thread a new rollout, whose base is this part of the last one."""
    ids, thread, old = app.process.ids, session.thread, session.rollout
    old.close()
    meta: Json = old.meta | {"timestamp": ids.iso(), "history_base": opening.history_base(past)}
    path = store.path_for(app.home, f"{thread.id}_{ids.uuid7()}", meta["timestamp"])
    rollout = session.rollout = thread.rollout = store.Rollout(ids, meta, path, past.ordinal)
    rollout.created, rollout.preview = old.created, old.preview
    rollout.add("session_meta", meta)
    rollout.add("event_msg", records.settings_applied(thread))
    rollout.flush()
    store.write_notes(app.home, thread.id, preview=old.preview)
    prompts = session.prompts
    opening.restore(session, past)
    session.prompts = prompts  # `when.turn` counts on, as it does under `--real`


def inject_items(app: AppServer, request: RpcRequest) -> None:
    """Adds to what the model has been told. No turn starts, and no item is shown."""
    session, given = app.session(request), request.params["items"]
    if not given:
        raise InvalidRequest("items must not be empty", violation=True)
    for number, item in enumerate(given):
        error = first_error(item, struct("WrappedItem", {"type": str}))
        if error := error or first_error(item, struct("WrappedItem", RESPONSE_ITEMS.get(item["type"], {}))):
            raise InvalidRequest(f"items[{number}] is not a valid response item: {error}", violation=True)
    with session.lock:
        for item in (item for item in given if item["type"] in RESPONSE_ITEMS):
            named = {"id": f"msg_{app.process.ids.uuid7()}"} if item["type"] == "message" else {}
            session.rollout.add("response_item", named | item)
            session.thread.history += [item] if named else []
        session.rollout.flush()
    request.reply()


def approve_denied_action(app: AppServer, request: RpcRequest) -> None:
    """codex only tells its model, which no script can notice."""
    event = struct("GuardianAssessmentEvent", {"id": str, "status": str, "action": dict})
    if error := first_error(request.params["event"], event):
        raise InvalidRequest(f"invalid Guardian denial event: {error}", violation=True)
    app.session(request)
    request.reply()


def _files(app: AppServer, id: str) -> list[str]:
    return [path for path in store.every(app.home) if store.owner(path) == id]


def _move(path: str, folder: str) -> None:
    os.makedirs(folder, exist_ok=True)
    os.replace(path, os.path.join(folder, os.path.basename(path)))


_APPROVAL = struct("ThreadApproveGuardianDeniedActionParams", THREAD | {"event": object})
METHODS = {
    "thread/unsubscribe": (unsubscribe, struct("ThreadUnsubscribeParams", THREAD)),
    "thread/archive": (archive, struct("ThreadArchiveParams", THREAD)),
    "thread/unarchive": (unarchive, struct("ThreadUnarchiveParams", THREAD)),
    "thread/delete": (delete, struct("ThreadDeleteParams", THREAD)),
    "thread/revert": (revert, struct("ThreadRevertParams", THREAD | {"beforeTurnId": str})),
    "thread/inject_items": (inject_items, struct("ThreadInjectItemsParams", THREAD | {"items": list})),
    "thread/approveGuardianDeniedAction": (approve_denied_action, _APPROVAL),
}

"""The requests that list, read and label threads."""

import os
from datetime import UTC, datetime

from emulators.dialects.codex import frames, history, store
from emulators.dialects.codex.client import InvalidRequest
from emulators.dialects.codex.history import ThreadHistory
from emulators.dialects.codex.rpc import results
from emulators.dialects.codex.rpc.connection import AppServer, bad_params, first_page, parsed_id, thread_id
from emulators.dialects.codex.rpc.params import PAGE, SORTED_PAGE, THREAD
from emulators.dialects.codex.rpc.threads import HYDRATION
from emulators.dialects.codex.validation import struct
from emulators.hints import Json
from emulators.protocols.jsonrpc import INVALID_PARAMS, RpcRequest
from emulators.protocols.notation import Schema, schema

NO_METADATA = "ephemeral thread does not support metadata updates: {}"
MAX_IDS = 100
GIT_FIELDS = ("sha", "branch", "originUrl")


def read(app: AppServer, request: RpcRequest) -> None:
    past = app.stored(id := thread_id(request))
    if not (past or app.loaded(id)):
        raise InvalidRequest(f"thread not loaded: {id}")
    thread = _shown(app, id, past)
    if request.params.get("includeTurns"):
        app.refuse_ephemeral(id, "ephemeral threads do not support includeTurns")
        app.persist(id)
        app.notify("deprecationNotice", {"summary": f"{HYDRATION}; omit `includeTurns`.", "details": None})
        thread["turns"] = app.turns_of(past) if past else []
    request.reply({"thread": thread, "readState": _read_state(past)})


def list_threads(app: AppServer, request: RpcRequest) -> None:
    params, key = request.params, request.params.get("sortKey") or "created_at"
    by_position = key == "section_position"
    if by_position and not params.get("sectionId"):
        raise InvalidRequest("section-position sorting requires a section filter")
    ascending = (params.get("sortDirection") or ("asc" if by_position else "desc")) == "asc"
    found = {(_sort_value(app, past, key), past.meta["id"]): past for past in _matching(app, params)}
    places = sorted(found, reverse=not ascending)
    if cursor := params.get("cursor"):
        text, _, id = cursor.partition("|")
        try:
            value = int(text) if by_position else _milliseconds(text)
        except ValueError:
            raise InvalidRequest(f"invalid cursor: {cursor}", violation=True) from None
        # A cursor with no id skips every thread that has its value.
        places = [at for at in places if _follows(at, (value, id or at[1]), ascending)]
    spell = str if by_position else app.process.ids.iso
    result = first_page(request, places, lambda at: f"{spell(at[0])}|{at[1]}")
    shown, back = result["data"], None
    if shown:
        value, id = shown[0]
        back = f"{value + 1}|{id}" if by_position else spell(value + 1 if ascending else value - 1)
    result["data"] = [_listed(app, at[1], found[at]) for at in shown]
    states = {at[1]: _read_state(found[at]) for at in shown if not found[at].meta.get("parent_thread_id")}
    request.reply(result | {"readStates": states, "backwardsCursor": back})


def _follows(place: tuple[int, str], cursor: tuple[int, str], ascending: bool) -> bool:
    return place > cursor if ascending else place < cursor


def _listed(app: AppServer, id: str, past: ThreadHistory) -> Json:
    thread = _shown(app, id, past)
    return thread | (
        {"sessionId": id, "threadSource": None} if thread["parentThreadId"] else {"canAcceptDirectInput": None}
    )


def _matching(app: AppServer, params: Json) -> list[ThreadHistory]:
    if params.get("originators"):
        raise bad_params("originator filtering is not supported by the local app-server")
    paths = store.current(app.home, store.ARCHIVE if params.get("archived") else store.SESSIONS)
    ids = paths.keys() - _ids(params, "excluded")
    if params.get("includedThreadIds") is not None:
        ids &= _ids(params, "included")
    parent, ancestor = params.get("parentThreadId"), params.get("ancestorThreadId")
    if parent and ancestor:
        raise InvalidRequest("parentThreadId and ancestorThreadId are mutually exclusive", violation=True)
    if ancestor:
        ids &= set(history.descendants(app.home, ancestor))
    providers, related = params.get("modelProviders"), parent or ancestor
    if providers is None and not related:
        providers = [app.configuration(os.getcwd()).get("model_provider", "openai")]
    kinds = set(params.get("sourceKinds") or (SOURCE_KINDS if related else ("cli", "vscode")))
    cwd = params.get("cwd")
    folders = [os.path.abspath(one) for one in ([cwd] if isinstance(cwd, str) else cwd or ())]

    def matches(thread: Json) -> bool:
        return (
            bool(thread["preview"] or related or params.get("sectionId"))
            and not kinds.isdisjoint(_kinds(thread["source"]))
            and (not providers or thread["modelProvider"] in providers)
            and (cwd is None or thread["cwd"] in folders)
            and parent in (None, thread["parentThreadId"])
            and params.get("sectionId", section := (thread["section"] or {}).get("id")) == section
            and any((params.get("searchTerm") or "") in text for text in (thread["name"] or "", thread["preview"]))
        )

    loaded = (history.load(app.home, paths[id]) for id in ids)
    return [past for past in loaded if past and matches(results.stored_thread(app.home, past))]


def _ids(params: Json, which: str) -> set[str]:
    if len(given := params.get(f"{which}ThreadIds") or ()) > MAX_IDS:
        raise bad_params(f"{which}ThreadIds accepts at most {MAX_IDS} entries")
    return {parsed_id(id, f"{which} thread", INVALID_PARAMS) for id in given}


def _kinds(source: str | Json) -> list[str]:
    if isinstance(source, str):
        return [source]
    own = source["subAgent"]
    return ["subAgent", frames.camel(f"sub_agent_{own if isinstance(own, str) else next(iter(own), '')}")]


def _sort_value(app: AppServer, past: ThreadHistory, key: str) -> int:
    if key == "section_position":
        return int(store.read_notes(app.home, past.meta["id"])["sectionPosition"])
    if key == "created_at":
        return int(past.meta["id"][:13].replace("-", ""), 16)
    try:
        return _milliseconds(past.used_at if key == "recency_at" else past.written_at)
    except ValueError:
        return past.updated * 1000


def _milliseconds(text: str) -> int:
    moment = datetime.fromisoformat(text)
    return round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000)


def list_loaded(app: AppServer, request: RpcRequest) -> None:
    after = request.params.get("cursor") if app.sessions else None
    try:
        after = parsed_id(after, "thread") if after else ""
    except InvalidRequest:
        raise InvalidRequest(f"invalid cursor: {after}", violation=True) from None
    later = sorted(id for id in app.sessions.keys() | app.subthreads.keys() if id > after)
    request.reply(first_page(request, later, str, len(later)))


def set_name(app: AppServer, request: RpcRequest) -> None:
    id, name = thread_id(request), request.params["name"].strip()
    if not name:
        raise InvalidRequest("thread name must not be empty")
    app.refuse_ephemeral(id, NO_METADATA.format(id))
    app.persist(id)
    history.by_id(app.home, id)
    store.write_notes(app.home, id, name=name)
    request.reply()
    app.notify("thread/name/updated", {"threadId": id, "threadName": name})


def update_metadata(app: AppServer, request: RpcRequest) -> None:
    id, params = thread_id(request), request.params
    if all(params.get(key) is None for key in ("gitInfo", "projectId", "daybreakEnabled")):
        raise InvalidRequest("thread metadata update must include at least one field")
    changes = {
        key: value and value.strip() for key, value in (params.get("gitInfo") or {}).items() if key in GIT_FIELDS
    }
    if params.get("gitInfo") is not None and not changes:
        raise InvalidRequest("gitInfo must include at least one field")
    if empty := next((key for key in GIT_FIELDS if changes.get(key) == ""), None):
        raise InvalidRequest(f"gitInfo.{empty} must not be empty")
    app.refuse_ephemeral(id, NO_METADATA.format(id))
    past = None if id in app.sessions else history.anywhere(app.home, id) or history.by_id(app.home, id)
    git = (_shown(app, id, past)["gitInfo"] or dict.fromkeys(GIT_FIELDS)) | changes
    store.write_notes(app.home, id, gitInfo=git if any(git.values()) else None)
    request.reply({"thread": _shown(app, id, past) | {"canAcceptDirectInput": None}})


def _shown(app: AppServer, id: str, past: ThreadHistory | None) -> Json:
    if thread := app.loaded(id):
        return results.loaded_thread(thread)
    return results.stored_thread(app.home, past or history.by_id(app.home, id))


def _read_state(past: ThreadHistory | None) -> Json | None:
    if not (past and past.turns) or "parent_thread_id" in past.meta:
        return None
    return frames.read_state(past.turns[0]["id"], past.turns[-1]["id"])


SOURCE_KINDS = (
    *("cli", "vscode", "exec", "appServer", "subAgent", "subAgentReview", "subAgentCompact", "subAgentThreadSpawn"),
    *("subAgentOther", "unknown"),
)
_FILTERS = {
    "sortKey?": ("created_at", "updated_at", "recency_at", "section_position"),
    "archived?": bool,
    "sourceKinds?": [SOURCE_KINDS],
    "cwd?": Schema({"if": schema(str), "else": schema([str])}),
    **dict.fromkeys(("searchTerm?", "sectionId?", "parentThreadId?", "ancestorThreadId?"), str),
    **{f"{name}?": [str] for name in ("modelProviders", "originators", "includedThreadIds", "excludedThreadIds")},
}
_GIT = {"gitInfo?": struct("ThreadMetadataGitInfoUpdateParams", {f"{name}?": str for name in GIT_FIELDS})}
METHODS = {
    "thread/read": (read, struct("ThreadReadParams", THREAD | {"includeTurns?": bool})),
    "thread/list": (list_threads, struct("ThreadListParams", SORTED_PAGE | _FILTERS)),
    "thread/loaded/list": (list_loaded, struct("ThreadLoadedListParams", PAGE)),
    "thread/name/set": (set_name, struct("ThreadSetNameParams", THREAD | {"name": str})),
    "thread/metadata/update": (update_metadata, struct("ThreadMetadataUpdateParams", THREAD | _GIT)),
}

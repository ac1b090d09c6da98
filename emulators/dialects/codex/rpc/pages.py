"""The requests that page through a thread's turns and items."""

from emulators import jsontext
from emulators.dialects.codex.client import InvalidRequest
from emulators.dialects.codex.rpc import results
from emulators.dialects.codex.rpc.connection import AppServer, bad_params, first_page, thread_id
from emulators.dialects.codex.rpc.params import SORTED_PAGE, THREAD
from emulators.dialects.codex.validation import struct
from emulators.hints import Json
from emulators.protocols.jsonrpc import METHOD_NOT_FOUND, RpcRequest
from emulators.protocols.notation import Schema, schema, tagged


def list_turns(app: AppServer, request: RpcRequest) -> None:
    app.refuse_ephemeral(id := thread_id(request), "ephemeral threads do not support thread/turns/list")
    if not (past := app.stored(id)):
        early = f"thread {id} is not materialized yet; thread/turns/list is unavailable before first user message"
        raise InvalidRequest(early if id in app.sessions else f"thread not loaded: {id}")
    view, data = request.params.get("itemsView") or "summary", {}
    for ordinal, turn in zip(past.starts, app.turns_of(past), strict=True):
        data[ordinal] = turn | {"items": _viewed(turn["items"], view), "itemsView": view, "metadata": None}
    request.reply(_page_of_rows(request, "turns", data, request.params.get("sortDirection") != "asc"))


def list_items(app: AppServer, request: RpcRequest) -> None:
    params = request.params
    if not (past := app.stored(thread_id(request))):
        raise InvalidRequest("thread/items/list is not supported yet", code=METHOD_NOT_FOUND)
    data = {
        ordinal: {"turnId": turn, "item": item, **{key: item[key] for key in ("startedAtMs", "completedAtMs")}}
        for ordinal, (turn, item) in past.items.items()
        if params.get("turnId") in (None, turn)
    }
    if isinstance(anchor := params.get("cursor"), dict):
        if not params.get("turnId"):
            raise bad_params("turnId is required when cursor is an item anchor")
        if not (found := [ordinal for ordinal, entry in data.items() if entry["item"]["id"] == anchor["itemId"]]):
            raise bad_params("cursor.itemId does not identify an item in the requested history scope")
        params["cursor"] = results.cursor(thread_id(request), results.ITEMS, found[0], included=False)
    request.reply(_page_of_rows(request, results.ITEMS, data, params.get("sortDirection") == "desc"))


def _page_of_rows(request: RpcRequest, kind: str, entries: dict[int, Json], descending: bool) -> Json:
    """The entries are keyed, as a cursor is, by the ordinal of a rollout's row."""
    id, ordinals = thread_id(request), sorted(entries, reverse=descending)
    if text := request.params.get("cursor"):
        try:
            cursor = jsontext.loads(text)
            anchor, skipped = int(cursor["rolloutOrdinal"]), not cursor["includeAnchor"]
            if (cursor["requestedThreadId"], cursor["scope"]["kind"]) != (id, kind):
                raise ValueError
        except (ValueError, KeyError, TypeError):
            raise InvalidRequest(f"invalid cursor: {text}", violation=True) from None
        ordinals = [one for one in ordinals if (anchor - one if descending else one - anchor) >= skipped]
    result = first_page(request, ordinals, lambda last: results.cursor(id, kind, last, included=False))
    back = results.cursor(id, kind, ordinals[0]) if ordinals else None
    return result | {"data": [entries[ordinal] for ordinal in result["data"]], "backwardsCursor": back}


def _viewed(items: list[Json], view: str) -> list[Json]:
    """The items of a turn that a view shows. A summary is the first prompt and the last answer."""
    if view != "summary":
        return items if view == "full" else []
    prompts, answers = ([item for item in items if item["type"] == kind] for kind in ("userMessage", "agentMessage"))
    return prompts[:1] + answers[-1:]


_VIEW = {"itemsView?": ("notLoaded", "summary", "full")}
_ITEMS = {"turnId?": str, "cursor?": Schema({"if": schema(str), "else": tagged(item={"itemId": str})})}
METHODS = {
    "thread/turns/list": (list_turns, struct("ThreadTurnsListParams", THREAD | SORTED_PAGE | _VIEW)),
    "thread/items/list": (list_items, struct("ThreadItemsListParams", THREAD | SORTED_PAGE | _ITEMS)),
}

"""The requests about the sections that a client sorts its threads into."""

from emulators import jsontext
from emulators.dialects.codex import history, store
from emulators.dialects.codex.client import InvalidRequest
from emulators.dialects.codex.rpc.connection import AppServer, bad_params, first_page, parsed_id, thread_id
from emulators.dialects.codex.rpc.params import PAGE, THREAD
from emulators.dialects.codex.validation import struct
from emulators.hints import Json
from emulators.protocols.jsonrpc import RpcRequest
from emulators.protocols.notation import schema

MAX_APPEARANCE_BYTES = 64
#: The distance between the positions of threads that are added at a section's end.
POSITION_STEP = 1_000_000


def list_sections(app: AppServer, request: RpcRequest) -> None:
    after = request.params.get("cursor") or ""
    later = [section for id, section in sorted(store.sections(app.home).items()) if id > after]
    request.reply(first_page(request, later, lambda section: section["id"]))


def create(app: AppServer, request: RpcRequest) -> None:
    _save(app, request, {"id": app.process.ids.uuid7(), "appearance": None})


def update(app: AppServer, request: RpcRequest) -> None:
    _save(app, request, _own_section(app, request, "renamed"))


def delete(app: AppServer, request: RpcRequest) -> None:
    store.write_notes(app.home, "sections", **{_own_section(app, request, "deleted")["id"]: None})
    request.reply()


def _own_section(app: AppServer, request: RpcRequest, change: str) -> Json:
    if not (id := request.params["sectionId"]).strip():
        raise bad_params("sectionId must not be empty")
    if id == store.PINNED:
        raise bad_params(f"the built-in pinned section cannot be {change}")
    if not (section := store.sections(app.home).get(id)):
        raise bad_params(f"thread section not found: {id}")
    return section


def _save(app: AppServer, request: RpcRequest, section: Json) -> None:
    if not (name := request.params["name"].strip()):
        raise bad_params("section name must not be empty")
    given = request.params.get("appearance", section["appearance"])
    appearance = None if given is None else {key: given.get(key) for key in ("icon", "color")}
    for key, value in (appearance or {}).items():
        if len(jsontext.encode(value or "")) > MAX_APPEARANCE_BYTES:
            raise bad_params(f"section appearance {key} must not exceed {MAX_APPEARANCE_BYTES} bytes")
    section = {"id": section["id"], "name": name, "appearance": appearance}
    store.write_notes(app.home, "sections", **{section["id"]: section})
    request.reply({"section": section})


def move(app: AppServer, request: RpcRequest) -> None:
    id, section, before = thread_id(request), request.params["sectionId"], request.params.get("beforeThreadId")
    if before and not section:
        raise InvalidRequest("beforeThreadId requires a non-null sectionId", violation=True)
    app.refuse_ephemeral(id, f"ephemeral thread does not support section moves: {id}")
    app.persist(id)
    if not history.anywhere(app.home, id):
        raise InvalidRequest(f"thread not found: {id}")
    if section is not None and section not in store.sections(app.home):
        raise InvalidRequest(f"section {section} does not exist")
    position = section and _position(app, id, section, before and parsed_id(before, "before thread"))
    notes = store.read_notes(app.home, id)
    entered = notes.get("sectionEnteredAt") if notes.get("section") == section else app.process.ids.now() // 1000
    store.write_notes(app.home, id, section=section, sectionPosition=position, sectionEnteredAt=entered)
    request.reply()
    app.notify("thread/section/changed", {"threadId": id, "sectionId": section})


def _position(app: AppServer, id: str, section: str, before: str | None) -> int:
    if before == id:
        raise InvalidRequest(f"thread {id} cannot be moved before itself")
    notes = {one: store.read_notes(app.home, one) for one in map(store.owner, store.every(app.home)) if one != id}
    taken: dict[str, int] = {one: own["sectionPosition"] for one, own in notes.items() if own.get("section") == section}
    if not before:
        return max(taken.values(), default=0) + POSITION_STEP
    if before not in taken:
        raise InvalidRequest(f"before thread {before} is not in section {section}")
    lower = max((at for at in taken.values() if at < taken[before]), default=0)
    if taken[before] - lower > 1:
        return (lower + taken[before]) // 2
    for rank, one in enumerate(sorted(taken, key=taken.__getitem__), 1):  # no room is left between the two
        store.write_notes(app.home, one, sectionPosition=rank * POSITION_STEP)
    return _position(app, id, section, before)


_SECTION = {"name": str, "appearance?": struct("ThreadSectionAppearance", {"icon?": str, "color?": str})}
_MOVE = {"sectionId": schema(str, nullable=True), "beforeThreadId?": str}
METHODS = {
    "threadSection/list": (list_sections, struct("ThreadSectionListParams", PAGE)),
    "threadSection/create": (create, struct("ThreadSectionCreateParams", _SECTION)),
    "threadSection/update": (update, struct("ThreadSectionUpdateParams", {"sectionId": str, **_SECTION})),
    "threadSection/delete": (delete, struct("ThreadSectionDeleteParams", {"sectionId": str})),
    "thread/section/move": (move, struct("ThreadSectionMoveParams", THREAD | _MOVE)),
}

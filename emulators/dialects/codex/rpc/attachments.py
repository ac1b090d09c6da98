"""The requests about attachments: values that a client keeps with a thread, each under a type and a key."""

from emulators import jsontext
from emulators.dialects.codex import store
from emulators.dialects.codex.rpc.connection import AppServer, bad_params, first_page, thread_id
from emulators.dialects.codex.rpc.params import PAGE, THREAD
from emulators.dialects.codex.validation import struct
from emulators.hints import Json
from emulators.protocols.jsonrpc import RpcRequest

MAX_KEY_BYTES = 256
MAX_PAYLOAD_BYTES = 64 << 10
PAGE_SIZE = 50
BAD_CURSOR = "invalid pagination cursor"


def add(app: AppServer, request: RpcRequest) -> None:
    identity, payload, ids = _identity(request), request.params["payload"], app.process.ids
    if len(jsontext.encode(jsontext.dumps(payload))) > MAX_PAYLOAD_BYTES:
        raise bad_params(f"attachment payload must not exceed {MAX_PAYLOAD_BYTES} bytes")
    attached = _attached(app, id := _stored_id(app, request))
    if existing := _find(attached, identity):
        request.reply({"outcome": "existing", "attachment": existing})
        return
    new = {"id": ids.uuid7(), **identity, "payload": payload, "createdAt": ids.now() // 1000}
    store.write_notes(app.home, id, attachments=[*attached, new])
    request.reply({"outcome": "created", "attachment": new})
    app.notify(
        "thread/attachment/updated", {"threadId": id, **identity, "attachmentId": new["id"], "operation": "created"}
    )


def remove(app: AppServer, request: RpcRequest) -> None:
    identity = _identity(request)
    attached = _attached(app, id := _stored_id(app, request))
    if old := _find(attached, identity):
        store.write_notes(app.home, id, attachments=[one for one in attached if one is not old])
    request.reply()
    if old:
        change = {"attachmentId": old["id"], "operation": "deleted"}
        app.notify("thread/attachment/updated", {"threadId": id, **identity, **change})


def list_attachments(app: AppServer, request: RpcRequest) -> None:
    id, after = thread_id(request), request.params.get("cursor") or ""

    def cursor_of(attachment: Json) -> str:
        return f"{id}|{attachment['createdAt']}|{attachment['id']}"

    if after and not after.startswith(f"{id}|"):
        raise bad_params(BAD_CURSOR)
    later = sorted((one for one in _attached(app, id) if cursor_of(one) > after), key=cursor_of)
    request.reply(first_page(request, later, cursor_of, PAGE_SIZE))


def list_owners(app: AppServer, request: RpcRequest) -> None:
    identity, archived, after = _identity(request), request.params.get("archived"), request.params.get("cursor") or ""
    query = {
        "attachment_type": identity["attachmentType"],
        "identity_key": identity["identityKey"],
        "archived": archived,
    }

    def cursor_of(owner: Json) -> str:
        return jsontext.dumps(query | {"thread_id": owner["threadId"]})

    if after and not after.startswith(jsontext.dumps(query)[:-1]):
        raise bad_params(BAD_CURSOR)
    owners = [
        {"threadId": id, "archived": folder == store.ARCHIVE}
        for folder in (store.SESSIONS, store.ARCHIVE)
        for id in store.current(app.home, folder)
        if archived in (None, folder == store.ARCHIVE) and _find(_attached(app, id), identity)
    ]
    later = sorted((one for one in owners if cursor_of(one) > after), key=cursor_of)
    request.reply(first_page(request, later, cursor_of, PAGE_SIZE))


def _identity(request: RpcRequest) -> dict[str, str]:
    identity = {key: request.params[key] for key in _IDENTITY}
    for key, value in identity.items():
        if not value.strip():
            raise bad_params(f"{key} must not be empty")
        if len(jsontext.encode(value)) > MAX_KEY_BYTES:
            raise bad_params(f"{key} must not exceed {MAX_KEY_BYTES} bytes")
    return identity


def _stored_id(app: AppServer, request: RpcRequest) -> str:
    if (id := thread_id(request)) not in map(store.owner, store.every(app.home)):
        raise bad_params(f"thread not found: {id}")
    return id


def _attached(app: AppServer, id: str) -> list[Json]:
    return list(store.read_notes(app.home, id).get("attachments", ()))


def _find(attached: list[Json], identity: dict[str, str]) -> Json | None:
    return next((one for one in attached if one | identity == one), None)


_IDENTITY = {"attachmentType": str, "identityKey": str}
_OWNERS = _IDENTITY | PAGE | {"archived?": bool}
METHODS = {
    "thread/attachment/add": (add, struct("ThreadAttachmentAddParams", THREAD | _IDENTITY | {"payload": object})),
    "thread/attachment/remove": (remove, struct("ThreadAttachmentRemoveParams", THREAD | _IDENTITY)),
    "thread/attachment/list": (list_attachments, struct("ThreadAttachmentListParams", THREAD | PAGE)),
    "thread/attachmentOwner/list": (list_owners, struct("ThreadAttachmentOwnerListParams", _OWNERS)),
}

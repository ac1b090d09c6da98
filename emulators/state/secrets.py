"""Masks the environment's secrets in what we store or print, and puts them back for a reader that has them too.

    dumps, loads   a JSON object that is stored and read again
    pack, unpack   the same for a text in a database column
    hidden         a value that is printed, or stored and never read again

A secret is replaced by its variable's name in brackets. A stored object lists under `MASKS` where that was done,
with a short checksum of the secret, so that a reader restores neither a look-alike text nor another value.

Secrets are compared without quotes and backslashes, so one is found however JSON or a shell has quoted it.
"""

import os
from _json import encode_basestring_ascii
from _thread import allocate_lock

from emulators import files, jsontext
from emulators.hints import Any, Callable, Iterable, Iterator, Json
from emulators.state.secret_rules import MORE_SIGNS, SHORTEST, SIGNS, is_ordinary, is_path, names_a_secret, passwords_in

#: Where a secret starts in a text, the secret, and the start and end of the part of it that stands there.
Found = tuple[int, str, int, int]
MASKS = "agentemu_masks"
#: In a live state folder: how to recognise each secret of the driver, as `fingerprint` gives it.
FINGERPRINTS = "fingerprints.jsonl"
#: There too: where the driver receives the secrets that an emulator has masked, so that it can put them back.
SOCKET = "secrets.sock"

#: The shortest piece of a secret that is masked beside an ellipsis, and at the end of a line.
SHORTEST_PIECE, SHORTEST_UNMARKED_PIECE = 4, 6
#: No text that is shorter is cut without an ellipsis.
SHORTEST_CUT_TEXT = 400
QUOTING = "\\\"'"

#: The keys whose texts identify something, and are never masked. So are those that end as `STRUCTURAL_ENDINGS`.
STRUCTURAL = frozenset(
    {"event", "cli", "session", "parent", "forked_from", "kind", "step", "outcome", "failure", "decision", "hook"}
    | {"entry", "use", "plan", "digest", "do", "fault", "id", "uuid", "type", "subtype", "role", "status", "timestamp"}
    | {"model", "provider", "effort", "agent", "mode", "version", "tool", "toolName", "gitBranch", "parentSession"}
)
STRUCTURAL_ENDINGS = ("Id", "ID", "_id", "Uuid", "UUID")
PATHS = frozenset({"cwd", "path", "file_path", "filePath", "directory", "root", "worktree", "workdir"})
#: Below these keys, a tool or a script chooses the keys, so that they say nothing about the texts.
FREE_FORM = frozenset(
    {"input", "arguments", "value", "answer", "result", "details", "metadata", "toolUseResult"}
    | {"structuredContent", "structured_output", "structured"}
)

#: What replaces each secret. They are kept without `QUOTING`.
_labels: dict[str, str] = {}
#: The secrets, by `checksum`.
_checksums: dict[str, str] = {}
#: Of the driver's secrets that this process has not met: label, first two characters, length, salt and digest.
_fingerprints: list[tuple[str, str, int, str, str]] = []
_fingerprint_file = -1
_reading = allocate_lock()
_driver_socket = ""
#: The secrets that the driver has.
_shared: set[str] = set()
#: In a driver, the descriptor of each run's `SOCKET`.
inboxes: set[int] = set()
#: The variables that the first release masked wherever they stood, and whose masks stored snapshots have.
formerly_masked: dict[str, str] = {}


# The secrets of this process


def add_variables(variables: Iterable[tuple[str, str]]) -> None:
    """Masks the secrets of these variables from now on."""
    for name, value in variables:
        if len(value) < SHORTEST:
            continue
        padded = f"{name.upper()}_"
        if any(map(padded.__contains__, SIGNS + MORE_SIGNS)):
            if any(sign in padded for sign in SIGNS) and not value.isdigit() and not value.startswith("/"):
                formerly_masked[name] = value
            if names_a_secret(name.upper()) and not is_path(value):
                _add_value(name, value.strip(), f"{name}=", "")
        if "@" in value or "=" in value:
            for before, password, after in passwords_in(value):
                _add_value(name, password, before, after)


def reset() -> None:
    """Forgets all secrets but those that the environment has now."""
    for known in (_labels, _checksums, formerly_masked):
        known.clear()
    add_variables(os.environ.items())


def unmasked() -> dict[str, int]:
    """The length of each variable that was formerly masked and is no secret."""
    return {name: len(value) for name, value in formerly_masked.items() if unquoted(value) not in _labels}


def _add_value(name: str, value: str, before: str, after: str) -> None:
    """A value that any text might have is a secret only between `before` and `after`."""
    if len(value) < SHORTEST or is_ordinary(value):
        _add(f"{before}{value}{after}", f"{before}[{name}]{after}")
        return
    # A tool may number the lines of a private key, or show only some.
    lines = [line.strip() for line in value.splitlines() if len(line) > 2 * SHORTEST and "-----" not in line]
    escaped = jsontext.dumps(value), encode_basestring_ascii(value)
    for spelling in dict.fromkeys((value, *escaped, " ".join(value.split()), *lines)):
        _add(spelling, f"[{name}]")


def _add(spelling: str, label: str) -> None:
    secret = unquoted(spelling)
    if len(secret) >= SHORTEST_PIECE and secret not in _labels:
        _checksums[checksum(secret)] = secret
        _labels[secret] = label


def unquoted(text: str) -> str:
    return text.replace("\\", "").replace('"', "").replace("'", "")


def checksum(secret: str) -> str:
    """Tells two secrets apart. It is too short to confirm a guess with."""
    return f"{len(secret)}:{_digest('', secret)[:4]}"


def _digest(salt: str, secret: str) -> str:
    return files.digest(jsontext.encode(salt + secret))[:8]


# The secrets that only the driver has


def known() -> list[str]:
    return list(_labels)


def fingerprint(secret: str) -> bytes:
    """A line for `FINGERPRINTS`, by which an emulator recognises the secret when it meets it."""
    salt = os.urandom(8).hex()
    return jsontext.line([_labels[secret], secret[:2], len(secret), salt, _digest(salt, secret)])


def follow_driver(state: str) -> None:
    """Also masks the secrets whose fingerprints a driver has put in this state folder, or will put there."""
    global _fingerprint_file, _driver_socket
    _driver_socket = os.path.join(state, SOCKET)
    try:
        _fingerprint_file = os.open(os.path.join(state, FINGERPRINTS), os.O_RDONLY)
    except OSError:
        return  # there is no driver
    os.register_at_fork(after_in_child=_stop_following)


def _stop_following() -> None:
    """A forked child may close the file, and must not read what its parent has yet to."""
    global _fingerprint_file
    _fingerprint_file = -1


def notice(text: str) -> None:
    """Looks for the driver's secrets in a text. Call it before cutting one, since only a whole secret is recognised."""
    if _fingerprint_file >= 0:
        _read_fingerprints()
    if _fingerprints:
        text = unquoted(text)
        for label, start, length, salt, digest in _fingerprints:
            for candidate in {text[at : at + length] for at in _occurrences(text, start)}:
                if _digest(salt, candidate) == digest:
                    _add(candidate, label)


def _read_fingerprints() -> None:
    with _reading:
        data = b""
        while more := os.read(_fingerprint_file, 1 << 16):
            data += more
        for line in data.splitlines():
            try:
                label, start, length, salt, digest = jsontext.loads(line)
            except (ValueError, TypeError):
                continue  # cut by a full disk
            shared = {secret for secret in known() if len(secret) == length and _digest(salt, secret) == digest}
            _shared.update(shared)
            if not shared:
                _fingerprints.append((label, start, length, salt, digest))


def _send_to_driver(secret: str) -> None:
    """The driver may lack a secret that its client has loaded. It gets it through a socket, so it is on no disk."""
    if _driver_socket and secret not in _shared:
        import socket

        _shared.add(secret)
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender:
            sender.setblocking(False)
            try:
                sender.sendto(jsontext.line([secret, _labels[secret]]), _driver_socket)
            except OSError:
                pass  # no driver is listening


def _receive(inbox: int) -> None:
    """Takes all that `_send_to_driver` has sent."""
    try:
        while True:
            _add(*jsontext.loads(os.read(inbox, 1 << 18)))
    except OSError:
        pass  # there is no more


# Finding secrets in a text


def _occurrences(text: str, part: str, step: int = 1) -> Iterator[int]:
    at = text.find(part)
    while at >= 0:
        yield at
        at = text.find(part, at + step)


def _may_hold_secret(text: str) -> bool:
    notice(text)
    if _labels:
        text = unquoted(text)
        for secret in known():
            if secret[:SHORTEST_PIECE] in text or secret[-SHORTEST_PIECE:] in text:
                return True
    return False


def _find(text: str, secret: str) -> Iterator[Found]:
    """Where the secret stands whole, and where a cut has left its start or its end."""
    size = len(secret)
    for at in _occurrences(text, secret, size):
        yield at, secret, 0, size
    if _labels.get(secret, "").startswith("["):
        for at, length in _cut_starts(text, secret):
            yield at, secret, 0, length
        if secret[-SHORTEST_PIECE:] in text:
            for at, length in _cut_starts(text[::-1], secret[::-1]):
                yield len(text) - at - length, secret, size - length, size


def _cut_starts(text: str, secret: str) -> Iterator[tuple[int, int]]:
    """The offset and length of each start of the secret that an ellipsis or the end of a line follows."""
    at = text.find(secret[:SHORTEST_PIECE])
    cuts = text.replace("...", "\n\n\n").replace("…", "\n") + "\n" if at >= 0 else ""
    while at >= 0:
        length = len(os.path.commonprefix([secret, text[at : at + len(secret)]]))
        if text.startswith(("...", "…"), at + length):
            yield at, length
        elif cuts[at + length] == "\n" and length >= SHORTEST_UNMARKED_PIECE:
            piece = secret[:length]
            if len(text) >= SHORTEST_CUT_TEXT or not (is_ordinary(piece) or is_ordinary(piece[::-1])):
                yield at, length
        at = text.find(secret[:SHORTEST_PIECE], max(at + 1, cuts.find("\n", at) - len(secret)))


def _masked(text: str) -> tuple[str, list[list[Any]]]:
    """The masked text, and its masks: offset, label, checksum, the piece's start and end, and the quoting in it."""
    bare = unquoted(text)
    found = sorted((one for secret in known() for one in _find(bare, secret)), key=lambda one: (one[0], -one[3]))
    if not found:
        return text, []
    places = [at for at, character in enumerate(text) if character not in QUOTING]
    pieces, masks = [], []
    done = copied = length = 0
    for at, secret, start, end in found:
        overlap = max(0, done - at)
        if start + overlap >= end:
            continue
        done = at + end - start
        first, last = places[at + overlap], places[done - 1] + 1
        quoting = [[offset, character] for offset, character in enumerate(text[first:last]) if character in QUOTING]
        _send_to_driver(secret)
        label = _labels.get(secret, "")
        pieces += [text[copied:first], label]
        masks.append([length + first - copied, label, checksum(secret), start + overlap, end, quoting])
        length += first - copied + len(label)
        copied = last
    return "".join(pieces) + text[copied:], masks


def _restored(text: str, masks: list[list[Any]]) -> str:
    pieces, copied = [], 0
    for at, label, check, start, end, quoting in masks:
        if check in _checksums:
            characters = list(_checksums[check][start:end])
            for offset, character in quoting:
                characters.insert(offset, character)
            pieces += [text[copied:at], *characters]
            copied = at + len(label)
    return "".join(pieces) + text[copied:]


def _map_texts(value: Any, change: Callable[[str, list[Any]], str], place: list[Any], free: bool = False) -> Any:
    """The value with each text changed that is not structural. `change` also gets the keys that lead to the text."""
    if isinstance(value, str):
        return change(value, place)
    if isinstance(value, list | tuple):
        return [_map_texts(inner, change, [*place, at], free) for at, inner in enumerate(value)]
    if not isinstance(value, dict):
        return value
    return {
        key: inner
        if isinstance(inner, str) and _is_structural(str(key), value, inner, free)
        else _map_texts(inner, change, [*place, key], free or key in FREE_FORM)
        for key, inner in value.items()
    }


def _is_structural(key: str, holder: Json, text: str, free: bool) -> bool:
    if free:
        return key in PATHS and is_path(text)
    if key == "name":  # a tool's is, and a session's is not
        return not holder.keys().isdisjoint(("event", "input", "arguments"))
    return key in STRUCTURAL or key in PATHS or key.endswith(STRUCTURAL_ENDINGS)


# Storing and printing


def hidden(value: Any) -> Any:
    """A text or a JSON value with its secrets masked for good."""
    if not _may_hold_secret(value if isinstance(value, str) else jsontext.dumps(value)):
        return value
    return _map_texts(value, lambda text, _: _masked(text)[0], [])


def dumps(row: Any) -> str:
    """The object as JSON that is safe to store. Read it with `loads`."""
    text = jsontext.dumps(row)
    if not _may_hold_secret(text):
        return text
    listed = []

    def mask(text: str, place: list[Any]) -> str:
        text, masks = _masked(text)
        if masks:
            listed.append([place, masks])
        return text

    masked = _map_texts(row, mask, [])
    return jsontext.dumps(masked | {MASKS: listed} if listed and isinstance(masked, dict) else masked)


def loads(text: str | bytes) -> Any:
    """As `jsontext.loads`, with the secrets put back that this process has."""
    value = jsontext.loads(text)
    if isinstance(value, dict):
        reveal(value)
    return value


def reveal(row: Json) -> list[list[Any]]:
    """Puts the secrets back into an object that `dumps` wrote. Returns the masks of those that this process lacks."""
    left = []
    for inbox in tuple(inboxes) if MASKS in row else ():
        _receive(inbox)
    try:
        for (*outer, key), masks in row.pop(MASKS, ()):
            holder: Any = row
            for step in outer:
                holder = holder[step]
            holder[key] = _restored(holder[key], masks)
            left += [mask for mask in masks if mask[2] not in _checksums]
    except (LookupError, TypeError, ValueError):
        pass  # another program has edited the row, so it stays masked
    return left


def pack(text: str) -> str:
    """The text, safe to store. If it has masks, their list follows it after a NUL."""
    masked, masks = _masked(text) if _may_hold_secret(text) else (text, [])
    return f"{masked}\0{MASKS}{jsontext.dumps(masks)}" if masks else text


def unpack(stored: str) -> str:
    text, _, masks = stored.partition(f"\0{MASKS}")
    try:
        return _restored(text, jsontext.loads(masks)) if masks else stored
    except (TypeError, ValueError):
        return stored


reset()

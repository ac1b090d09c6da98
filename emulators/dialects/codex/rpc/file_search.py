"""`fuzzyFileSearch`: the paths that hold a query's letters in order, scored as codex scores them."""

import os
from collections.abc import Iterator

from emulators.dialects.codex.rpc.connection import AppServer
from emulators.dialects.codex.validation import struct
from emulators.hints import Json
from emulators.protocols.jsonrpc import RpcRequest
from emulators.runtime import waiting
from emulators.toolkit.commands import Command

MAX_RESULTS = 50
MATCH, GAP_START, GAP = 16, 3, 1
#: What a letter adds for its place.
AFTER_SLASH, AFTER_OTHER, CAMEL_CASE, IN_A_RUN = 9, 8, 5, 4
#: The weight of how well the last part of the path fits.
NAME_RANK = 1 << 16
#: A way to match: its score, the bonus that its last run of letters has, and the letters' places.
FuzzyMatch = tuple[int, int, tuple[int, ...]]


def search(app: AppServer, request: RpcRequest) -> None:
    words, roots = request.params["query"].lower().split(), request.params["roots"]

    def answer() -> None:
        found = [one for root in roots if words for path in _paths(root) if (one := _result(root, path, words))]
        request.reply({"files": sorted(found, key=lambda one: (-one["score"], one["path"]))[:MAX_RESULTS]})

    waiting.spawn(answer)


def _paths(root: str) -> Iterator[str]:
    """The files and folders that git does not ignore. Hidden ones count."""
    if not os.path.isdir(root):
        return
    argv = ["git", "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]
    ignored = {path.rstrip("/") for path in Command(argv, root, merge=False).finish(waiting.wait).out.text.split("\0")}
    for folder, folders, names in os.walk(root):
        paths = {name: os.path.relpath(os.path.join(folder, name), root) for name in (*folders, *names)}
        folders[:] = [name for name in folders if paths[name] not in ignored]
        yield from (path for path in paths.values() if path not in ignored)


def _result(root: str, path: str, words: list[str]) -> Json | None:
    if not all(_holds(path, word) for word in words):
        return None
    name = os.path.basename(path)
    is_folder = os.path.isdir(os.path.join(root, path))
    if name.lower() == " ".join(words):
        rank = 2 if is_folder else 3
    else:
        rank = not is_folder and all(_holds(name, word) for word in words)
    matches, offset = [_best(name if rank else path, word) for word in words], len(path) - len(name) if rank else 0
    return {
        "root": root,
        "path": path,
        "match_type": "directory" if is_folder else "file",
        "file_name": name,
        "score": rank * NAME_RANK + sum(score for score, _, _ in matches),
        "indices": sorted({offset + place for _, _, places in matches for place in places}),
    }


def _holds(text: str, word: str) -> bool:
    letters = map(str.lower, text)
    return all(letter in letters for letter in word)


def _best(text: str, word: str) -> FuzzyMatch:
    """For each letter in turn, keeps the best match that ends at each of its places."""
    matches: list[FuzzyMatch] = [(0, 0, ())]
    for letter in word:
        places = [at for at, char in enumerate(text) if char.lower() == letter]
        ways = ([_extended(one, at, _bonus(text, at)) for one in matches if one[2][-1:] < (at,)] for at in places)
        matches = [max(found) for found in ways if found]
    return max(matches, key=lambda match: match[0])


def _extended(match: FuzzyMatch, at: int, bonus: int) -> FuzzyMatch:
    score, run, places = match
    if not places:
        score += bonus
    elif gap := at - places[-1] - 1:
        score = max(0, score - GAP_START - GAP * (gap - 1))
    else:
        run = max(run, IN_A_RUN, bonus if bonus >= AFTER_OTHER else 0)
        return score + MATCH + max(run, bonus), run, (*places, at)
    return score + MATCH + bonus, bonus, (*places, at)


def _bonus(text: str, at: int) -> int:
    before, char = text[at - 1] if at else "/", text[at]
    if not char.isalnum():
        return 0 if char == "/" else AFTER_OTHER
    if not before.isalnum():
        return AFTER_SLASH if before == "/" else AFTER_OTHER
    return CAMEL_CASE if (before.islower() and char.isupper()) or (char.isdigit() and not before.isdigit()) else 0


METHODS = {"fuzzyFileSearch": (search, struct("FuzzyFileSearchParams", {"query": str, "roots": [str]}))}

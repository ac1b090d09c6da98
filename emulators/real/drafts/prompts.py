"""Picks the piece of each recorded prompt that its entry waits for."""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import chain

from emulators.real.drafts.redact import Redactor

#: The most characters of a piece, and how much of a prompt's start is cut into pieces.
LONGEST, SEARCHED = 60, 12_000
PIECE = re.compile(rf"\S.{{0,{LONGEST - 1}}}(?<=\S)(?=\s|\Z)|\S{{1,{LONGEST}}}")
#: What one CLI puts before a prompt, and another does not.
PREFIX = re.compile(r'Stop hook feedback:\n(?:\[.*?\]: )?|/goal |"(?=[^"]*"\s*\Z)|')
#: The rest of a word that is a path or a mask.
LOCAL_WORD = re.compile(r"[/~\[](?:(?<!\[)|[A-Z\d_]+\])\S*")
#: A slash command's name, as against a path.
COMMAND = re.compile(r"/[\w:-]+(?=\s|\Z)")
#: Among more prompts than this, a few pieces of each are looked for in its most similar ones, so that cost is linear.
FEW_PROMPTS, PIECES_TRIED, NEIGHBOURS = 200, 8, 4


def choose(folders: Mapping[str, str]) -> dict[str, str | None]:
    """For each prompt, given with its working folder: its first piece that no other prompt has, or else its first."""
    pieces = {prompt: _pieces(prompt, cwd) for prompt, cwd in folders.items()}
    counts = Counter(chain.from_iterable(map(set, pieces.values())))
    neighbours = _neighbours(list(pieces)) if len(pieces) > FEW_PROMPTS else {}
    chosen = {}
    for prompt, own in pieces.items():
        others = [other for other in neighbours.get(prompt, pieces) if other is not prompt]
        rare = [piece for piece in own if counts[piece] == 1][: PIECES_TRIED if neighbours else None]
        unique = (piece for piece in rare if not any(piece in other for other in others))
        usable = (piece for piece in chain(unique, own) if piece in prompt and re.search(r"\w", piece))
        chosen[prompt] = next(usable, None)
    return chosen


def whole(prompt: str, cwd: str) -> str | None:
    """A regex for a short prompt, unless it has a secret or something of this machine in it."""
    text = prompt.strip()
    return re.escape(text) if len(text) <= LONGEST and Redactor(cwd, Counter()).text(text) == text else None


def _pieces(prompt: str, cwd: str) -> list[str]:
    """Runs of whole words with no secret and nothing of this machine in them."""
    text = Redactor(cwd, Counter()).text(PREFIX.sub("", prompt, count=1)).rstrip().removesuffix('"')
    command = found[0] if (found := COMMAND.match(text)) else ""
    *cut, last = LOCAL_WORD.split(text[len(command) : SEARCHED])
    stretches = [one if one[-1:].isspace() else "".join(one.rsplit(maxsplit=1)[:-1]) for one in cut]
    return PIECE.findall(command + "\n".join([*stretches, last]))


def _neighbours(prompts: list[str]) -> dict[str, list[str]]:
    """For each prompt, those that share the longest start or the longest end with it."""
    found: dict[str, list[str]] = {prompt: [] for prompt in prompts}
    for ordered in (sorted(prompts), sorted(prompts, key=lambda prompt: prompt[::-1])):
        for at, prompt in enumerate(ordered):
            found[prompt] += ordered[max(0, at - NEIGHBOURS) : at + NEIGHBOURS + 1]
    return found

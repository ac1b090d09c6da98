"""Explains a prompt that no entry answers."""

import os
import re
from contextlib import suppress
from typing import Any

from emulators import jsontext
from emulators.script.match import PatternTimeout, PromptRequest, failing, search, texts
from emulators.script.plan import Plan, label
from emulators.types import Entry, Json

QUOTED = 60
LONGEST_SEARCHED = 200_000
#: Clients classify a failure by such words, and retry or wait if it looks like an outage of the service.
SERVICE_WORDS = (
    r"\d|quota|billing|credit|balance|payment|subscri|\brate|limit|too many|throttl|overload|capacity|exhaust|"
    r"usage|auth|api.?key|token|credential|permission|forbid|denied|\blog(ged)?.?(in|out)|sign(ed)?.?in|expired|"
    r"model|not.?found|no such|time.?out|timed|deadline|connect|socket|network|fetch|stream|pipe|gateway|"
    r"unavailable|server|service|internal|retry|try again|database|lock|busy|sandbox|context|too long|kill|"
    r"terminat|error|too quickly|namespace|bwrap|landlock|seccomp|seatbelt|not supported|not a host|not exist|"
    r"local copy|memory|\boom|heap|segmentation|premature|refresh|sig(segv|abrt|bus)|eai_again"
)


def message(prompt: str) -> str:
    """What the client is told."""
    return f'agentemu: no script entry matches the prompt "{harmless_start(prompt)}" (see `agentemu log`)'


def harmless_start(text: str) -> str:
    """The start of the text, up to anything that a client would take for a passing service error."""
    text = " ".join(text[: QUOTED * 8].split())
    sign = re.search(SERVICE_WORDS, text, re.IGNORECASE)
    start = text[: min(sign.start() if sign else QUOTED, QUOTED)].rstrip()
    return start if start == text else f"{start}..."


def nearest(plan: Plan, request: PromptRequest) -> Json | None:
    """The entry that came closest and why it did not answer, as the journal keeps it."""
    if not plan.turns:
        return None
    tried = list(zip(plan.turns, failing(plan.turns, request), strict=True))
    # Of several that are used up, the last is the one that the script's author ran out at.
    used_up = [(entry, keys) for entry, keys in reversed(tried) if not keys]
    entry, keys = min(used_up + tried, key=lambda one: _distance(one[0], one[1], request))
    why = "; ".join(_explained(key, entry["when"].get(key), request) for key in keys) or "used up"
    return {"entry": entry["index"], "label": label(entry), "line": entry["line"], "keys": keys, "why": why}


def _distance(entry: Entry, keys: list[str], request: PromptRequest) -> float:
    when = entry.get("when", {})
    if not keys:  # used up: the more it said about this prompt, the more surely it was meant for it
        return 0.0 if "prompt" in when or "regex" in when else 0.45
    distance = 0.0
    for key in keys:
        if key in ("prompt", "regex"):
            wanted = " ".join(texts(when["prompt"])) if key == "prompt" else when["regex"]["pattern"]
            distance += 1.05 - _likeness(wanted, request.prompt)
        else:
            distance += 0.4
    return distance


def _likeness(wanted: str, prompt: str) -> float:
    """The share of the wanted text's letter triples that the prompt has."""
    wanted, prompt = (" ".join(text.lower().split()) for text in (wanted[:200], prompt[:20_000]))
    triples = [wanted[at : at + 3] for at in range(max(1, len(wanted) - 2))]
    return sum(triple in prompt for triple in triples) / len(triples)


def _explained(key: str, wanted: Any, request: PromptRequest) -> str:
    if key == "prompt":
        absent = next(text for text in texts(wanted) if text not in request.prompt)
        return f"when.prompt: the prompt does not contain {_lacking(absent, request.prompt)}"
    if key == "system":
        return f"when.system: the client's instructions do not contain {_lacking(wanted, request.system)}"
    if key == "context":
        return f"when.context: no file, hook or skill has given the model {_lacking(wanted, request.context())}"
    if key == "argv":
        return f"when.argv: the arguments do not contain {_lacking(wanted, ' '.join(request.argv))}"
    if key == "regex":
        return f"when.regex: the prompt does not match /{wanted['pattern']}/{_looser_match(wanted['pattern'], request)}"
    if key == "not":
        return f"when.not: {' and '.join(wanted)} {'hold' if len(wanted) > 1 else 'holds'}"
    found: object
    if key == "env":
        found = {name: request.env.get(name) for name in wanted}
    else:
        found = request.schema is not None if key == "schema" else getattr(request, key)
    return f"when.{key}: wants {jsontext.dumps(wanted)}, got {jsontext.dumps(found)}"


def _lacking(wanted: str, text: str) -> str:
    """Quotes what the text lacks. If it has that but for case or white space, says where the two first differ."""
    bare = "".join(wanted.split())
    places = [at for at, character in enumerate(text[:LONGEST_SEARCHED]) if not character.isspace()]
    start = _folded("".join(text[at] for at in places)).find(_folded(bare))
    if start < 0 or not bare:
        return jsontext.dumps(wanted)
    found = text[places[start] : places[start + len(bare) - 1] + 1]
    kinds = ["case"] if "".join(found.split()) != bare else []
    if _folded(found) != _folded(wanted):
        kinds.append("white space")
    at = len(os.path.commonprefix([wanted, found]))
    theirs, ours = (ascii(one[max(0, at - QUOTED // 3) : at + QUOTED // 3]) for one in (found, wanted))
    where = f"at character {at + 1}, it has {theirs} where the script has {ours}"
    return f"{jsontext.dumps(wanted)}; the only difference is in {' and '.join(kinds)}: {where}"


def _folded(text: str) -> str:
    """In lower case, and of the same length."""
    return "".join(character.lower()[0] for character in text)


def _looser_match(pattern: str, request: PromptRequest) -> str:
    for why, flags, text in (
        ("case were ignored, as with (?i)", "(?i)", request.prompt),
        ("each run of white space were one space", "", " ".join(request.prompt.split())),
    ):
        with suppress(PatternTimeout):
            if groups := next(
                search([{"when": {"regex": {"pattern": flags + pattern, "literal": "", "risky": False}}}], text)
            ):
                return f"; it would match {groups['0'][:QUOTED]!a} if {why}"
    return ""

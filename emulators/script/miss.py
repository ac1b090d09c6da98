"""Explains a prompt that no entry answers."""

import re

from emulators import jsontext
from emulators.script.match import PromptRequest, failing
from emulators.script.plan import Plan, label
from emulators.types import Entry, Json

QUOTED = 60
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
            wanted = when["prompt"] if key == "prompt" else when["regex"]["pattern"]
            distance += 1.05 - _likeness(wanted, request.prompt)
        else:
            distance += 0.4
    return distance


def _likeness(wanted: str, prompt: str) -> float:
    """The share of the wanted text's letter triples that the prompt has."""
    wanted, prompt = wanted[:200].lower(), prompt[:20_000].lower()
    triples = [wanted[at : at + 3] for at in range(max(1, len(wanted) - 2))]
    return sum(triple in prompt for triple in triples) / len(triples)


def _explained(key: str, wanted: object, request: PromptRequest) -> str:
    if key == "prompt":
        return f"when.prompt: the prompt does not contain {jsontext.dumps(wanted)}"
    if key == "system":
        return f"when.system: the client's instructions do not contain {jsontext.dumps(wanted)}"
    if isinstance(wanted, dict):
        return f"when.regex: the prompt does not match /{wanted['pattern']}/"
    found = request.schema is not None if key == "schema" else getattr(request, key)
    return f"when.{key}: wants {jsontext.dumps(wanted)}, got {jsontext.dumps(found)}"

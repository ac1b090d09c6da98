"""The script's answer to a `prompt` or `agent` hook. The model stub uses this too."""

from emulators import jsontext
from emulators.dialects.claude.settings import parse_object
from emulators.engine.matcher import ScriptMatcher
from emulators.hints import Entry, Json, Wait
from emulators.runtime import waiting
from emulators.script.match import PromptRequest

SCHEMA: Json = {"type": "object", "properties": {"ok": {"type": "boolean"}, "reason": {"type": "string"}}}


def scripted(matcher: ScriptMatcher, request: PromptRequest, wait: Wait = waiting.wait) -> Json | None:
    """The verdict, which has `ok`; empty if the entry gives none after all. None if the script has no entry."""
    request.kind, request.schema = "hook", SCHEMA
    if not (player := matcher.claim_if(request, _gives_verdict, wait)):
        return None
    said = [step["text"] for step in player.message(lambda _: False) if step["do"] == "say"]
    player.close()
    return _verdict_in("".join(said))


def _gives_verdict(entry: Entry) -> bool:
    """No other entry is offered a hook's prompt, so a script that knows nothing of the hook plays as without it."""
    if "call" in entry:
        when = entry.get("when", {})
        return bool(when.get("schema")) and ("prompt" in when or "regex" in when)
    last = entry.get("steps", [])[-1:]
    texts = [jsontext.dumps(step["value"]) if step["do"] == "answer" else step.get("text") for step in last]
    return any(isinstance(text, str) and _verdict_in(text) for text in texts)


def _verdict_in(text: str) -> Json:
    found = parse_object(text.strip().removeprefix("```json").strip("`")) or {}
    return found if isinstance(found.get("ok"), bool) else {}

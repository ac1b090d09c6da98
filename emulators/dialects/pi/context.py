"""What `when.context` looks in: all that the model is sent besides the prompts, its own words and its results."""

import re
from collections.abc import Iterator

from emulators.dialects.pi import frames
from emulators.dialects.pi.settings import lookup
from emulators.types import Json

#: What pi puts into a prompt for `/skill:NAME` and for `@FILE`.
ATTACHED = re.compile(r'(?s)<(skill|file) name=".*</\1>')


def texts(sections: Json, options: Json, messages: list[Json]) -> Iterator[str]:
    """`messages` are those of the next request. One that a `context` handler has made or changed is `added`."""
    yield from (sections.get(name, "") for name in ("project_context", "skills", "addendum"))
    yield lookup(options, "customPrompt", "")
    yield from map(str, [*lookup(options, "promptGuidelines", []), *lookup(options, "sections", {}).values()])
    skill_reads = {
        call.get("id")
        for message in messages
        for call in frames.blocks_of(message.get("content"), "toolCall")
        if lookup(call, "arguments.path", "").endswith("/SKILL.md")
    }
    for message in messages:
        text, role = frames.text_of(message.get("content"), "\n"), message.get("role")
        if role == "custom" or message.get("added") or message.get("toolCallId") in skill_reads:
            yield text
        elif role == "user":
            yield from attached(text)
        yield lookup(message, "summary", "")


def attached(prompt: str) -> Iterator[str]:
    return (found[0] for found in ATTACHED.finditer(prompt))

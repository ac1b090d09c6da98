"""The system message. pi states it in sections, and later says only what has changed. The words here are ours."""

from emulators.dialects.pi.resources import Resources
from emulators.dialects.pi.settings import lookup, texts
from emulators.hints import Iterable, Json

SKILL = "  <skill>\n    <name>{}</name>\n    <description>{}</description>\n    <location>{}</location>\n  </skill>\n"
XML = {ord("&"): "&amp;", ord("<"): "&lt;", ord(">"): "&gt;", ord('"'): "&quot;", ord("'"): "&apos;"}


class SystemPrompt:
    """The sections and tools that a conversation's system messages have stated so far."""

    def __init__(self, messages: list[Json]) -> None:
        self.sections: Json = {}
        self.tools: dict[str, Json] = {}
        #: Every tool that a message has added or removed.
        self.mentioned: set[str] = set()
        #: The model and the toolbox's revision when this was last brought up to date.
        self.revision: object = None
        for message in messages:
            if message.get("role") == "system":
                self._apply(message)

    def whole(self, now: int) -> Json:
        tools = {"toolsAdded": list(self.tools.values())} if self.tools else {}
        return {"role": "system", "content": "", "sections": self.sections, **tools, "timestamp": now}

    def update(self, sections: Json, declarations: Iterable[Json]) -> Json:
        """Takes the current sections and tools, and returns what a system message has to say of their changes."""
        tools = {tool["name"]: tool for tool in declarations}
        changed = {name: text for name, text in sections.items() if self.sections.get(name) != text}
        changes = {
            "sections": changed | dict.fromkeys(self.sections.keys() - sections.keys()),
            "toolsAdded": [tool for name, tool in tools.items() if self.tools.get(name) != tool],
            "toolsRemoved": [{"name": name} for name in self.tools if name not in tools],
        }
        self._apply(changes)
        return {key: change for key, change in changes.items() if change}

    def _apply(self, message: Json) -> None:
        sections = self.sections | lookup(message, "sections", {})
        self.sections = {name: text for name, text in sections.items() if text is not None}
        for tool in lookup(message, "toolsRemoved", []):
            self.tools.pop(lookup(tool, "name", ""), None)
        self.tools |= {lookup(tool, "name", ""): tool for tool in lookup(message, "toolsAdded", [])}
        self.mentioned |= self.tools.keys()


def sections_of(resources: Resources, tools: list[str], model: str, cwd: str, changed: Json) -> Json:
    """`changed` has the `systemPromptOptions` that an extension has changed."""
    sections, preamble = {}, lookup(changed, "customPrompt", resources.preamble)
    if not preamble:
        guided = [tool for tool in tools if tool in ("read", "bash", "edit", "write")]
        sections = {"tools": ", ".join(tools), "rules": f"Use as scripted: {', '.join(guided)}", "docs": "None."}
        sections["rules"] += "".join(f"\n- {rule}" for rule in texts(changed, "promptGuidelines"))
    if addendum := lookup(changed, "appendSystemPrompt", resources.addendum):
        sections["addendum"] = addendum
    given = [(lookup(one, "path", ""), lookup(one, "content", "")) for one in lookup(changed, "contextFiles", [])]
    if files := given if "contextFiles" in changed else resources.context_files():
        tagged = (f'<project_instructions path="{path}">\n{text}\n</project_instructions>' for path, text in files)
        sections["project_context"] = "\n\n".join(tagged)
    skills = resources.listed_skills()
    if skills and {"read", "bash"} & set(tools):
        listed = (
            SKILL.format(*(text.translate(XML) for text in (name, one.fields["description"], one.path)))
            for name, one in skills.items()
        )
        sections["skills"] = f"<available_skills>\n{''.join(listed)}</available_skills>"
    sections |= {"model": model, "cwd": cwd} | {
        name: text for name, text in lookup(changed, "sections", {}).items() if text
    }
    tagged_sections = {name: f"<{name}>\n{text}\n</{name}>" for name, text in sections.items()}
    return {"preamble": preamble or "A scripted stand-in for pi.", **tagged_sections}

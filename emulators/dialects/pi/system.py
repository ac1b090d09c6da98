"""The system message. pi states it in sections, and later says only what has changed. The words here are ours."""

from __future__ import annotations

from emulators.dialects.pi.settings import lookup

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.pi.session import PiSession
    from emulators.types import Json

SKILL = "  <skill>\n    <name>{}</name>\n    <description>{}</description>\n    <location>{}</location>\n  </skill>\n"


class System:
    """What the conversation's system messages add up to."""

    def __init__(self, messages: list[Json]) -> None:
        self.sections: Json = {}
        self.tools: dict[str, Json] = {}
        #: Every tool that a message has added or removed.
        self.mentioned: set[str] = set()
        self._stated: object = None
        for message in messages:
            if message.get("role") == "system":
                self._apply(message)

    def whole(self, now: int) -> Json:
        tools = {"toolsAdded": list(self.tools.values())} if self.tools else {}
        return {"role": "system", "content": "", "sections": self.sections, **tools, "timestamp": now}

    def update(self, session: PiSession) -> Json | None:
        """The message that brings the conversation up to date, if it is not."""
        state = (session.aliases[0], session.toolbox.revision)
        if state == self._stated:
            return None
        self._stated = state
        sections, tools = sections_of(session), {tool["name"]: tool for tool in session.toolbox.declarations()}
        changed = {name: text for name, text in sections.items() if self.sections.get(name) != text}
        changes = {
            "sections": changed | dict.fromkeys(self.sections.keys() - sections.keys()),
            "toolsAdded": [tool for name, tool in tools.items() if self.tools.get(name) != tool],
            "toolsRemoved": [{"name": name} for name in self.tools if name not in tools],
        }
        if not any(changes.values()):
            return None
        message = {"role": "system", "content": "", "timestamp": session.ids.now()}
        message |= {key: change for key, change in changes.items() if change}
        self._apply(message)
        return message

    def _apply(self, message: Json) -> None:
        sections = self.sections | lookup(message, "sections", {})
        self.sections = {name: text for name, text in sections.items() if text is not None}
        for tool in lookup(message, "toolsRemoved", []):
            self.tools.pop(lookup(tool, "name", ""), None)
        self.tools |= {lookup(tool, "name", ""): tool for tool in lookup(message, "toolsAdded", [])}
        self.mentioned |= self.tools.keys()


def sections_of(session: PiSession) -> Json:
    resources, tools = session.app.resources, session.toolbox.built_in()
    sections = {}
    if not resources.preamble:
        guided = [tool for tool in tools if tool in ("read", "bash", "edit", "write")]
        sections = {"tools": ", ".join(tools), "rules": f"Use as scripted: {', '.join(guided)}", "docs": "None."}
    if resources.addendum:
        sections["addendum"] = resources.addendum
    if files := resources.context_files():
        tagged = (f'<project_instructions path="{path}">\n{text}\n</project_instructions>' for path, text in files)
        sections["project_context"] = "\n\n".join(tagged)
    if resources.skills and {"read", "bash"} & set(tools):
        listed = "".join(
            SKILL.format(name, skill.fields["description"], skill.source["path"])
            for name, skill in resources.skills.items()
        )
        sections["skills"] = f"<available_skills>\n{listed}</available_skills>"
    sections |= {"model": session.aliases[0], "cwd": session.cwd}
    tagged_sections = {name: f"<{name}>\n{text}\n</{name}>" for name, text in sections.items()}
    return {"preamble": resources.preamble or "A scripted stand-in for pi.", **tagged_sections}

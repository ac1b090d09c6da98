"""What has reached the model from files, hooks and skills. It is put together only if a script asks for it."""

import os
import re

from emulators.dialects.claude import flags, instructions, settings, store
from emulators.dialects.claude.agent import ClaudeAgent
from emulators.dialects.claude.permissions import file_rules
from emulators.hints import Iterator
from emulators.toolkit.config import read_text
from emulators.toolkit.rows import read_rows

MENTION = re.compile(r'(?<!\S)@(?:"([^"]+)"|([^\s#]*\w)(?:#L(\d{1,9})(?:-(\d{1,9}))?)?)')
MAX_MEMORY_LINES = 200


def of(agent: ClaudeAgent) -> str:
    app, session = agent.app, agent.session
    listed = [skill for skill in app.skills.values() if not skill.is_on("disable-model-invocation")]
    parts = [session.system, *_instructions(agent), *(f"- {skill.name}: {skill.description}" for skill in listed)]
    if agent.earlier_context and os.path.isfile(agent.earlier_context):
        parts += [str(row.get("text")) for row in read_rows(agent.earlier_context)]
    parts += [text for prompt in agent.mentions for text in _attached(agent, prompt)]
    return "\n".join([*parts, *session.added_context])


def _instructions(agent: ClaudeAgent) -> Iterator[str]:
    """A file counts as it was when it was first looked at."""
    app, seen = agent.app, set[str]()
    if flags.is_minimal(app.arguments):
        return
    found = list(instructions.at_start(app, "session_start", seen))
    found += [file for path in agent.used_files for file in instructions.for_file(app, path, seen)]
    for path, _ in found:
        yield agent.instruction_texts.setdefault(path, instructions.text_of(path))
    if app.has_memory:
        project = store.project(app.writable_home(), settings.project_root(app.workspace.root))
        yield "\n".join((read_text(f"{project}/memory/MEMORY.md") or "").split("\n")[:MAX_MEMORY_LINES])


def _attached(agent: ClaudeAgent, prompt: str) -> Iterator[str]:
    """The files that a prompt names with `@`, or the lines that it names of them."""
    for quoted, plain, first, last in MENTION.findall(prompt):
        path = agent.app.workspace.absolute(quoted or plain)
        if not file_rules.restricting(agent.app, "deny", "Read", path):
            lines = (read_text(path) or "").replace("\r\n", "\n").split("\n")
            yield "\n".join(lines[max(0, int(first) - 1) : int(last or first)] if first else lines)

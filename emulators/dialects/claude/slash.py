"""The slash commands that claude carries out itself. Any other prompt that starts with a slash goes to the model."""

import os

from emulators.dialects.claude.store import ClaudeStore
from emulators.dialects.claude.surface import BUNDLED_COMMANDS, SLASH_COMMANDS
from emulators.dialects.claude.writer import MessageWriter
from emulators.engine.events import Prompt, StopTurn
from emulators.engine.tools import load
from emulators.errors import NotEmulated
from emulators.hints import Json, NoReturn

SUMMARY = "A summary."
#: For each, its function in `local_commands.py`.
LOCAL_COMMANDS = {
    **dict.fromkeys(("cost", "stats", "usage"), "usage"),
    **{
        name: name.replace("-", "_")
        for name in ("context", "effort", "mcp", "model", "output-style", "reload-skills", "rename")
    },
}


def run(writer: MessageWriter, prompt: Prompt) -> None:
    """Ends the turn if the command needs no model, or marks the prompt as a goal."""
    name, given = parts(prompt)
    if "--disable-slash-commands" in writer.app.arguments or name in writer.app.skills:
        return
    if SLASH_COMMANDS.names.get(name) == "not emulated" and name not in LOCAL_COMMANDS:
        raise NotEmulated(f"/{name}")
    if writer.app.mcp and (found := writer.app.mcp.prompt_in(prompt.text)):
        _expand(writer, prompt, *found)
    if name in BUNDLED_COMMANDS.names:
        writer.app.process.check_surface(BUNDLED_COMMANDS, [name], "a prompt")
    if name in ("clear", "reset", "new"):
        _clear(writer)
    if name == "compact":
        _compact(writer, given)
    if function := LOCAL_COMMANDS.get(name):
        _run_local(writer, name, function, given)
    if name == "goal" and given in ("", "clear"):
        writer.show_init()
        text = "No goal set" if given else "No goal set. Usage: `/goal <condition>`"
        end_turn(writer, name, _print(writer, name, given, text))
    if name == "goal":
        prompt.kind = "goal"


def refuse_skill(writer: MessageWriter, name: str) -> NoReturn:
    writer.show_init()
    text = "This skill can only be invoked by Claude, not directly by users."
    text += f' Ask Claude to use the "{name}" skill for you.'
    writer.add_synthetic_message(text, printed(text), None)
    end_turn(writer, "custom", text)


def fail_skill(writer: MessageWriter, name: str, given: str, why: str, ending: str) -> NoReturn:
    """Ends the turn because of a shell command in a skill."""
    writer.show_init()
    frame = printed(why, "stderr")
    frame["local_command_outcome"] = {"kind": "failed", "shell_line_end": ending}
    end_turn(writer, "custom", _print(writer, name, given, why, frame))


def set_goal(writer: MessageWriter, prompt: Prompt) -> str:
    """Returns the prompt as it is stored. The goal counts as met by the turn that follows."""
    name, given = parts(prompt)
    _print(writer, name, given, f"Goal set: {given}")
    tags = {"name": "/goal", "message": "goal", "args": given}
    return f"\n{' ' * 12}".join(f"<command-{tag}>{text}</command-{tag}>" for tag, text in tags.items())


def parts(prompt: Prompt) -> tuple[str, str]:
    name, given = (*prompt.text[1:].split(maxsplit=1), "", "")[:2]
    return name, given.strip()


def _run_local(writer: MessageWriter, name: str, function: str, given: str) -> NoReturn:
    if name == "model":  # `init` still has the former model
        writer.show_init()
    text, form = load("emulators.dialects.claude", f"local_commands.{function}")(writer.agent, given)
    if name != "model":
        writer.show_init()
    run = {"command": function.replace("_", "-"), "args": given} | ({"form": form} if form else {})
    writer.add_synthetic_message(text, printed(text) | {"local_command_run": run}, None)
    end_turn(writer, name.replace("-", "_"), text)


def _expand(writer: MessageWriter, prompt: Prompt, name: str, given: str) -> None:
    """Gives the model the text of an MCP server's prompt."""
    from emulators.protocols.mcp import McpError

    try:
        prompt.expansion = writer.app.mcp_pool().expand(name, given, writer.agent.session.wait)
    except McpError as error:
        writer.show_init()
        end_turn(writer, "mcp", _print(writer, name, given, str(error), printed(error, "stderr")))


def _clear(writer: MessageWriter) -> NoReturn:
    """Ends the conversation, and carries on in a new, empty one."""
    agent, app, ids, session = writer.agent, writer.app, writer.ids, writer.agent.session
    uuid, prompt = ids.uuid4(), (app.turn.opening_uuids or [ids.uuid4()])[-1]
    reset = {"type": "conversation_reset", "trigger": "clear", "new_conversation_id": uuid, "uuid": uuid}
    app.client.emit(reset | {"timestamp": ids.iso(), "user_message_uuid": prompt})
    app.client.notify("background_tasks_changed", tasks=[])
    agent.end_conversation("clear")
    agent.store.close()
    session.id = app.client.session_id = ids.uuid4()
    session.prompts, app.totals.by_model = 0, {}
    agent.store = ClaudeStore(app, f"{os.path.dirname(agent.store.path)}/{session.id}.jsonl", session.id)
    session.announce()
    app.turn.prompt_id = ""
    agent.forget_context()
    agent.start_conversation("clear")
    writer.show_init()
    end_turn(writer, "clear", "")


def _compact(writer: MessageWriter, given: str) -> NoReturn:
    from emulators.dialects.claude import compaction

    agent, client = writer.agent, writer.client
    before = compaction.ask_hooks(writer, "manual", given)
    client.notify("status", status="compacting")
    if before and before.blocks:
        why = f"Compaction blocked by PreCompact hook: {before.blocks[0].strip()}"
        client.notify("status", status=None, compact_result="failed", compact_error=f"skipped: {why}")
        writer.show_init()
        failed = printed(why, "stderr") | {"local_command_outcome": {"kind": "failed"}}
        end_turn(writer, "compact", _print(writer, "compact", given, why, failed))
    if not agent.session.prompts:
        why = "Not enough messages to compact."
        client.notify("status", status=None, compact_result="failed", compact_error=why)
        writer.show_init()
        end_turn(writer, "compact", _print(writer, "compact", given, why))
    after = compaction.summarise(writer, "manual", SUMMARY)
    reports = "\n".join(line for hooks in (before, after) if hooks for line in hooks.reports)
    writer.show_init()
    compaction.add_boundary(writer, "manual", SUMMARY, [str(agent.store.leaf)])
    frame = {"isReplay": True, "local_command_run": {"command": "compact", "args": given}}
    writer.add_user_message(f"<local-command-stdout>Compacted {reports}</local-command-stdout>", frame, {})
    end_turn(writer, "compact", "")


def printed(text: object, stream: str = "stdout") -> Json:
    """The field of a frame that holds a command's output."""
    return {"local_command_source": f"<local-command-{stream}>{text}</local-command-{stream}>"}


def _print(writer: MessageWriter, name: str, given: str, text: str, more: Json | None = None) -> str:
    frame = printed(text) | (more or {})
    writer.add_synthetic_message(text, frame | {"local_command_run": {"command": name, "args": given}}, None)
    return text


def end_turn(writer: MessageWriter, name: str, text: str) -> NoReturn:
    writer.app.turn.num_turns, writer.app.turn.ending = 0, {"result": text, "local_command": name}
    raise StopTurn(f"/{name}")

"""From pi's command line to one of its modes."""

from __future__ import annotations

import os

from emulators.dialects.pi import ABOUT, flags, store
from emulators.dialects.pi.session import PiSession
from emulators.engine.events import Prompt
from emulators.engine.process import SIGHUP, SIGTERM

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.engine.flags import Arguments
    from emulators.engine.process import Process

DEFAULT_TOOLS = "read,bash,edit,write"


def main(process: Process, argv: list[str]) -> int:
    arguments = flags.parse(argv)
    if "--version" in arguments:
        process.wire.write(f"{process.settings.get('version', ABOUT.version)}\n")
        return 0
    for number in (SIGTERM, SIGHUP):
        process.on_signal(number, lambda number: process.exit(128 + number))
    process.begin()
    mode = arguments.get("--mode") or "text"
    session = _open(process, arguments, quiet=mode == "text")
    if mode == "rpc":
        from emulators.dialects.pi.rpc import Server

        return Server(session).serve()
    return _one_shot(session, arguments.words, mode)


def _open(process: Process, arguments: Arguments, quiet: bool) -> PiSession:
    cwd = os.getcwd()
    folder = store.folder_for(process.home("PI_CODING_AGENT_DIR"), cwd)
    id, fork = arguments.get("--session-id") or process.ids.uuid7(), arguments.get("--fork")
    if existing := store.find(folder, id):
        kept = store.Store.load(process.ids, existing)
    else:
        kept = store.Store.create(process.ids, folder, id, cwd, fork and store.find(folder, fork))
    excluded = (arguments.get("--exclude-tools") or "").split(",")
    tools = [tool for tool in (arguments.get("--tools") or DEFAULT_TOOLS).split(",") if tool not in excluded]
    session = PiSession(process, kept, cwd, tools, quiet)
    given = arguments.get("--model") or "anthropic/claude-opus-5-5"
    session.provider, _, session.model = given.rpartition("/")
    session.aliases, session.effort = [given], arguments.get("--thinking") or "medium"
    session.system = "\n".join(arguments.all("--system-prompt") + arguments.all("--append-system-prompt"))
    session.announce(resumed=bool(existing), forked_from=fork)
    return session


def _one_shot(session: PiSession, words: list[str], mode: str) -> int:
    first = (session.process.read_input() or "").strip() + "".join(words[:1])
    if mode == "json":
        session.wire.send(session.store.header)
    for prompt in filter(None, [first, *words[1:]]):
        session.play(Prompt(prompt))
    if mode == "json":
        return 0
    if "errorMessage" in session.assistant:
        session.wire.error(f"{session.assistant['errorMessage']}\n")
        return 1
    for block in session.assistant.get("content", ()):
        if block["type"] == "text":
            session.wire.write(f"{block['text']}\n")
    return 0

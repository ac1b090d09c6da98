"""From qwen's command line to one of its modes."""

import os

from emulators import jsontext
from emulators.dialects.qwen import flags
from emulators.dialects.qwen.chat import Chat
from emulators.dialects.qwen.spec import SPEC
from emulators.dialects.qwen.stream import StreamSession
from emulators.dialects.qwen.surface import FLAGS
from emulators.engine.events import Prompt
from emulators.engine.process import Process
from emulators.errors import NotEmulated, Refusal
from emulators.hints import Json
from emulators.toolkit.config import read_text
from emulators.toolkit.flags import Arguments

HELP = "Usage: qwen [options] [command]\n\nAn emulator of Qwen Code. `agentemu capabilities qwen` lists its flags.\n"
YOLO_WARNING = "Warning: running headless with --yolo / approval-mode=yolo and no sandbox. Every call will run.\n"


def main(process: Process, argv: list[str]) -> int:
    args = flags.parse(argv)
    if args.rest:
        raise NotEmulated(f"the subcommand {args.rest[0]}")
    if "--version" in args or "--help" in args:
        process.wire.write(f"{process.settings.get('version', SPEC.version)}\n" if "--version" in args else HELP)
        return 0
    prompt = args.get("--prompt") or " ".join(args.words)
    two_way = args.get("--input-format") == "stream-json"
    if "--list-extensions" in args:
        raise NotEmulated("--list-extensions")
    picks = "--resume" in args and not args.get("--resume")
    if picks or "--prompt-interactive" in args or (os.isatty(0) and not (prompt or two_way or "--acp" in args)):
        raise NotEmulated("the terminal mode")
    process.check_surface(FLAGS, list(args.flags))
    process.begin()
    if "--acp" in args:
        from emulators.dialects.qwen.acp import QwenAgent

        return QwenAgent(process, args).run()
    chat = Chat(process, args, os.getcwd(), can_ask=two_way)
    chat.schema = _schema(args)
    session = _open(process, chat, args)
    if chat.mode == "yolo" and os.environ.get("QWEN_CODE_SUPPRESS_YOLO_WARNING") not in ("1", "true"):
        process.wire.error(YOLO_WARNING)
    if not process.logged_in:
        return session.refuse("No auth type is selected. Configure one first.")
    if two_way:
        from emulators.dialects.qwen.control import QwenControl

        return QwenControl(session).serve(prompt)
    if piped := process.read_input():
        prompt, session.prompt_end = (f"{piped}\n\n{prompt}", "") if prompt else (piped, "\n\n")
    if not prompt:
        raise Refusal("No input provided via stdin. Pipe a prompt in, or give one with --prompt.")
    session.begin()
    session.play(Prompt(prompt))
    return int(session.failed)


def _open(process: Process, chat: Chat, args: Arguments) -> StreamSession:
    store, wanted = chat.store, (args.get("--session-id") or "").lower()
    source = args.get("--resume") or (next(iter(store.newest_first()), None) if "--continue" in args else None)
    rows = store.read(source) if source else []
    if "--resume" in args and not rows:
        raise Refusal(f"No saved session found with ID {source}.")
    if "--fork-session" in args and not rows:
        raise Refusal("Cannot use --fork-session with --continue: no saved session found to fork.")
    if wanted and store.read(wanted):
        raise Refusal(f"Error: Session Id {wanted} already exists (active or archived).")
    forks = "--fork-session" in args
    store.open(source if source and not forks else wanted or process.ids.uuid4(), rows, copies=forks)
    session = StreamSession(process, chat)
    session.announce(resumed=bool(rows) and not forks, forked_from=source if forks else None)
    return session


def _schema(args: Arguments) -> Json | None:
    if (given := args.get("--json-schema")) is None:
        return None
    if (text := read_text(given[1:]) if given.startswith("@") else given) is None:
        raise Refusal(f'--json-schema could not read "{given[1:]}"', 52)
    try:
        schema = jsontext.loads(text)
    except ValueError as error:
        raise Refusal(f"--json-schema is not valid JSON: {error}", 52) from None
    if not isinstance(schema, dict):
        raise Refusal("--json-schema must be a JSON object describing a schema.", 52)
    if "object" not in str(schema.get("type", "object")):
        raise Refusal("--json-schema root must accept object-typed values", 52)
    return schema

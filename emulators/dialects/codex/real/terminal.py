"""The real codex on a terminal: how it runs with no question, daemon or network, and when its turns end."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from emulators.dialects.codex import flags, models
from emulators.errors import NotEmulated, Refusal
from emulators.real.observer import Launch, TurnEnd
from emulators.toolkit.config import json_object

#: Nothing can listen on port 0.
NO_PROXY_SERVER = "http://127.0.0.1:0"


def is_on_terminal(argv: list[str]) -> bool:
    try:
        return flags.parse(argv)[0] in flags.TERMINAL_COMMANDS
    except (NotEmulated, Refusal):
        return False


def prepare_terminal(launch: Launch) -> None:
    offers = (f'"{name}" = "{to}"' for name, model in models.MODELS.items() if (to := model.listing.get("upgrade")))
    settings = {
        # A daemon would play the turns in its own environment, outlive codex, and look for updates.
        "features.daemon_auto_start": "false",
        "notice.model_migrations": f"{{ {', '.join(offers)} }}",
        "tui.show_tooltips": "false",
        "shell_environment_policy.set.HTTPS_PROXY": json.dumps(launch.env.get("HTTPS_PROXY", "")),
    }
    launch.argv[:0] = [word for key, value in settings.items() for word in ("-c", f"{key}={value}")]
    # No setting keeps it from fetching an announcement as it starts.
    launch.env["HTTPS_PROXY"] = NO_PROXY_SERVER


@dataclass
class FollowedRollout:
    """Only its rollout says that a thread's turn has ended."""

    home: Path
    thread: str
    turn: str | None = None
    path: Path | None = None
    offset: int = 0

    def turn_ends(self) -> Iterator[TurnEnd]:
        self.path = self.path or next(self.home.glob(f"sessions/*/*/*/rollout-*{self.thread}.jsonl"), None)
        if not (self.path and self.path.is_file()):
            return
        with self.path.open("rb") as file:
            file.seek(self.offset)
            whole, end, _ = file.read().rpartition(b"\n")
        self.offset += len(whole + end)
        for line in whole.split(b"\n"):
            event = json_object(line.decode(errors="replace")).get("payload", {})
            if event.get("type") in ("task_complete", "turn_aborted") and event.get("turn_id") == self.turn:
                yield TurnEnd(self.thread, interrupted=event["type"] == "turn_aborted")

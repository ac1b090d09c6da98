"""What the real codex needs in order to run on a terminal with no question, no daemon and no network."""

import json

from emulators.dialects.codex import flags, models
from emulators.errors import NotEmulated, Refusal
from emulators.real.observer import Launch

#: Nothing can listen on port 0.
NO_PROXY_SERVER = "http://127.0.0.1:0"


def is_on_terminal(argv: list[str]) -> bool:
    try:
        return flags.parse(argv)[0] in flags.TERMINAL_COMMANDS
    except (NotEmulated, Refusal):
        return False


def prepare_terminal(launch: Launch) -> None:
    if not is_on_terminal(launch.argv):
        return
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

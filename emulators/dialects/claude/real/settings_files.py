"""Reads all the settings that the real claude could load, whether or not it does."""

import os
from collections.abc import Mapping
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from emulators.real.driver import KEY, edited_json, main_checkout
from emulators.real.observer import Launch
from emulators.toolkit.config import ancestors, json_object, merged
from emulators.types import Json

MANAGED = ("/etc/claude-code", "/Library/Application Support/ClaudeCode")


def read(launch: Launch, cwd: str) -> dict[str, Json]:
    """By their file or flag, with the user's first."""
    homes = [launch.env.get("CLAUDE_CONFIG_DIR", ""), *MANAGED, *(f"{one}/managed-settings.d" for one in MANAGED)]
    projects = [*ancestors(cwd or launch.cwd), *ancestors(launch.cwd), main_checkout(launch.cwd)]
    paths = [str(path) for home in homes for path in Path(home).glob("*.json")]
    paths += [os.path.join(folder, ".claude", f"settings{kind}.json") for folder in projects for kind in ("", ".local")]
    words = [part for word in launch.argv for part in (word.split("=", 1) if word.startswith("--") else [word])]
    given = [pair for pair in pairwise(words) if pair[0].startswith("--") and pair[0].endswith("settings")]
    found = {}
    for path in [*paths, *(os.path.join(launch.cwd, value) for _, value in given)]:
        with suppress(OSError, ValueError):
            if os.path.isfile(path):
                found[path] = json_object(_decoded(Path(path).read_bytes()))
    for flag, value in given:
        found[flag] = merged(found.get(flag, {}), json_object(value))
    return found


def _decoded(content: bytes) -> str:
    return content.decode("utf-16" if content.startswith(b"\xff\xfe") else "utf-8-sig", "replace")


def skip_first_run(env: Mapping[str, str]) -> None:
    """Answers the questions of a first start on a terminal, which begin with a request to the vendor's service."""
    with edited_json(Path(env["CLAUDE_CONFIG_DIR"], ".claude.json")) as config:
        config["hasCompletedOnboarding"] = True
        approved = config.setdefault("customApiKeyResponses", {}).setdefault("approved", [])
        if KEY[-20:] not in approved:
            approved.append(KEY[-20:])

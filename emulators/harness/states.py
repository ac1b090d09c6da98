"""The state folders of runs without `--state`: making them, finding the last one, and removing old ones."""

import math
import os
import shutil
import time
from glob import escape, glob

from emulators import files
from emulators.errors import StateError
from emulators.harness import live, places
from emulators.script import source
from emulators.state import folder

RUNS_KEPT = 10
LINK_SECONDS = 24 * 3600
LASTING_KEPT, LASTING_SECONDS = 100, 3600
LAST = "last"


def fresh() -> str:
    """A new run's state folder, in place of the oldest finished one. Call it under `live.locked`."""
    root = places.temp_root()
    for run in files.surplus(root, "run-", RUNS_KEPT, -math.inf, only=_is_finished):
        shutil.rmtree(run, ignore_errors=True)
    return places.fresh(root, "run-")


def lasting(name: str) -> str:
    """A new folder that outlasts many runs, such as a test's workspace."""
    root = places.temp_root()
    for old in files.surplus(root, f"{name}-", LASTING_KEPT, LASTING_SECONDS):
        shutil.rmtree(old, ignore_errors=True)
    return places.fresh(root, f"{name}-")


def _is_finished(run: str) -> bool:
    """A link to a live folder that is missing here may be that of a run with another /dev/shm, as in a container."""
    link = os.path.join(run, folder.LIVE)
    return not os.path.isdir(link) and files.modified(link) < time.time() - LINK_SECONDS


def remember(state: str) -> None:
    """Makes this the last run."""
    places.link(os.path.join(folder.user_root(), LAST), state)


def inherited() -> str | None:
    """The state that the user named in the environment, as opposed to one that an earlier harness exported."""
    state = os.environ.get("AGENTEMU_STATE")
    return state if state and not live.is_live(state) else None


def find(state: str | None) -> str:
    """The folder to read: the one given, else the one that the environment names, else the last one used."""
    state = state or os.environ.get("AGENTEMU_STATE") or _last(os.environ.get("AGENTEMU_SCRIPT"))
    state = os.path.abspath(state)
    live.copy_back(state)
    if not folder.check_format(folder.follow(state)):
        raise StateError(f"{state} is not a state folder: no emulator has run with it")
    return folder.follow(state)


def _last(script: str | None) -> str:
    root = folder.user_root()
    defaults = [folder.default_state(script)] if script else glob(f"{escape(root)}/script-*")
    used = {state: files.modified(os.path.join(state, folder.JOURNAL)) for state in defaults}
    link = os.path.join(root, LAST)
    if os.path.isdir(link) and (not script or _plays(link, script)):
        used[os.path.realpath(link)] = files.modified(link)
    if not any(used.values()):
        raise StateError(f"nothing has run {f'with {script} ' if script else ''}yet; name a state folder with --state")
    return max(used, key=used.__getitem__)


def _plays(state: str, script: str) -> bool:
    plan = source.pinned(folder.follow(state))
    return plan is not None and os.path.realpath(plan.path) == os.path.realpath(script)

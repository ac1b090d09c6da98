"""Finds the run of an emulator whose client has not passed the run's variables on.

A harness saves them in its live folder, and gives its folders on PATH a name that says where.
"""

import os

from emulators import files, jsontext
from emulators.hints import Iterator, Json
from emulators.state import folder

#: Starts the name of each folder that a run puts on PATH.
PATH_FOLDER = "agentemu-path-"
#: Starts the name of each folder of launchers in the cache. Only a harness hands those out.
CACHED_LAUNCHERS = "bin-"
SAVED = "variables-"


def path_folder(live: str, token: str) -> str:
    return f"{PATH_FOLDER}{os.path.basename(live)}.{token}"


def save(live: str, token: str, variables: dict[str, str], owner: int) -> None:
    """`owner` is the process whose descendants belong to the run."""
    files.replace(os.path.join(live, SAVED + token), jsontext.line({"owner": owner, "variables": variables}))


def restore_variables(launcher: str) -> None:
    """Adds its run's variables to this process's, unless the client has named another script."""
    for saved in _runs(launcher):
        if os.environ.get("AGENTEMU_SCRIPT") in (None, saved["variables"].get("AGENTEMU_SCRIPT")):
            os.environ.update(saved["variables"] | dict(os.environ))
        return


def _runs(launcher: str) -> Iterator[Json]:
    """The runs that PATH names, that the launcher's path names, and that this process descends from."""
    for place in (*os.environ.get("PATH", "").split(os.pathsep), os.path.dirname(launcher)):
        if (name := os.path.basename(place)).startswith(PATH_FOLDER):
            live, _, token = name.removeprefix(PATH_FOLDER).partition(".")
            yield from _read(os.path.join(folder.user_root(), live, SAVED + token))
    if os.path.basename(os.path.dirname(os.path.realpath(launcher))).startswith(CACHED_LAUNCHERS):
        from glob import escape, glob

        paths = sorted(glob(f"{escape(folder.user_root())}/*/{SAVED}*"), key=files.modified)
        by_owner = {saved["owner"]: saved for path in paths for saved in _read(path)}
        yield from (by_owner[pid] for pid in _ancestors() if pid in by_owner)


def _read(path: str) -> list[Json]:
    try:
        return [jsontext.loads(files.read(path))]
    except (OSError, ValueError):
        return []


def _ancestors() -> Iterator[int]:
    """Nearest first. Without /proc, only the parent."""
    pid = os.getppid()
    while pid:
        yield pid
        try:
            pid = int(files.read(f"/proc/{pid}/stat").rpartition(b")")[2].split()[1])
        except OSError:
            return

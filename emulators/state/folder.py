"""Where a state folder is, and whether this release can use it.

format          the format's version
journal.jsonl   what happened; the truth
tally.json      the counts up to an offset in the journal; can be rebuilt
trace.jsonl     long waits, and with `run --wire` all traffic
plan.json       the compiled script
calls.TOKEN     the socket where one run or test serves the script's functions
drill.json      the fault that `agentemu drill` injects
homes/CLI/      a CLI's home, when its variable names none
live            a link to this folder's working copy, while a run uses it
"""

import errno
import os

from emulators import files
from emulators.errors import StateError, cause

FORMAT = 1
JOURNAL = "journal.jsonl"
DRILL = "drill.json"
LIVE = "live"
#: The variable with a token for each harness that a process was started in, outermost first.
MARKER = "AGENTEMU_STAGE"
#: With a harness's token, names a file in the live folder that the harness keeps locked.
RUN = "run-"
DEFAULTS_KEPT = 50
DEFAULTS_IDLE_SECONDS = 3600


def user_root() -> str:
    """This user's folder for live states, in one of the two places that hmz lets every role write to.

    It never depends on TMPDIR or a CLI's home: hmz changes those for each agent.
    """
    if _is_private(shared := f"/dev/shm/agentemu-{os.getuid()}"):
        return shared
    if not os.path.isabs(os.path.expanduser("~")) and _is_private(temporary := f"/tmp/agentemu-{os.getuid()}"):
        return temporary
    return files.expand_home("~/.cache/humanize/agentemu")


def _is_private(path: str) -> bool:
    """Makes the folder if it is missing, and returns whether it is a real folder that only this user can enter."""
    try:
        os.mkdir(path, 0o700)
    except OSError:
        pass
    try:
        found = os.lstat(path)
        if found.st_uid == os.getuid() and found.st_mode & 0o170077 == 0o040055:  # as a copy or a restored cache has it
            os.chmod(path, 0o700)
            return True
    except OSError:
        return False
    return found.st_uid == os.getuid() and found.st_mode & 0o170077 == 0o040000


def default_state(script: str | None) -> str:
    """The state of an emulator that was given none: private to the user and the script. Removes old ones."""
    name = files.digest(os.fsencode(os.path.realpath(script)))[:12] if script else "none"
    root = user_root()
    state = os.path.join(root, f"script-{name}")
    if not os.path.isdir(state):
        for old in files.surplus(root, "script-", DEFAULTS_KEPT, DEFAULTS_IDLE_SECONDS, JOURNAL):
            import shutil

            shutil.rmtree(old, ignore_errors=True)
    return state


def follow(state: str) -> str:
    """The folder that holds this state's journal now."""
    live = os.path.join(state, LIVE)
    return os.path.realpath(live) if os.path.isdir(live) else os.path.abspath(state)


def check_format(state: str) -> bool:
    """Whether the folder is a state folder yet. Refuses one that a later release wrote."""
    try:
        found = files.read(os.path.join(state, "format")).strip()
    except FileNotFoundError:
        return False
    except OSError as error:
        raise unusable(state, error) from None
    if not found.isdigit():
        raise StateError(f"{state} is not a state folder: its file `format` does not hold a version")
    if int(found) > FORMAT:
        raise StateError(
            f"the state folder {state} has format {int(found)}, newer than this release's {FORMAT}: "
            "upgrade agent-emulators or use another folder"
        )
    return True


def prepare(state: str) -> None:
    """Makes the folder if it is missing."""
    if not check_format(state):
        try:
            os.makedirs(state, 0o700, exist_ok=True)
            files.replace(os.path.join(state, "format"), b"%d\n" % FORMAT)
        except OSError as error:
            raise unusable(state, error) from None


def unusable(state: str, error: OSError) -> StateError:
    if error.errno == errno.ENOSPC and os.path.realpath(error.filename or state).startswith("/dev/shm/"):
        return StateError("/dev/shm is full, and a state in use is kept there: free some of it, or make it larger")
    hint = "; under a sandbox, use `agentemu run` or a folder in /dev/shm" if isinstance(error, PermissionError) else ""
    return StateError(f"cannot use the state folder {state}: {cause(error)}{hint}")

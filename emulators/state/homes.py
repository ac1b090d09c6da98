"""Tells the user's own CLI folders from those that a test or a client made for an emulator."""

import os
import pwd

from emulators import files

#: A file in a folder that emulators may write to, wherever it is.
MARK = ".agentemu-home"


def claim(folder: str, stores: tuple[str, ...], subfolder: str = "") -> bool:
    """Returns whether an emulator may write to `folder/subfolder`, and marks it if it is in the user's home.

    It may not if that has any of `stores` and no mark. Nor may it use a default place such as `~/.NAME` in the
    account's home, or one that other programs share (`subfolder`) in any HOME: the real CLI may come there later.
    """
    path = os.path.join(folder, subfolder)
    try:
        account = pwd.getpwuid(os.getuid()).pw_dir
    except KeyError:
        account = ""
    places = [(home, parts) for home in {account, files.expand_home("~")} for parts in _below(home, folder)]
    if not places or os.path.exists(os.path.join(path, MARK)):
        return True
    if any(os.path.exists(os.path.join(path, name)) for name in stores):
        return False
    if any(len(parts) <= 2 and parts[0].startswith(".") and (subfolder or home == account) for home, parts in places):
        return False
    try:
        os.makedirs(path, exist_ok=True)
        files.replace(os.path.join(path, MARK), b"")
    except OSError:
        pass  # the first real write reports it
    return True


def _below(home: str, folder: str) -> list[list[str]]:
    """The parts of the folder's path from `home` on, as written and with links resolved; none if it is elsewhere."""
    paths = [os.path.relpath(way(folder), way(home)) for way in (os.path.abspath, os.path.realpath) if home.strip("/")]
    return [path.split("/") for path in paths if not f"{path}/".startswith("../")]

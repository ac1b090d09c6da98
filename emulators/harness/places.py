"""The user's own folders for what a harness leaves on disk."""

import os
import stat

from emulators.errors import StateError
from emulators.script.source import cache_home


def cache_root() -> str:
    """The folder for launchers. It must allow execution and fit in PATH, or a shell would find the real CLI."""
    absolute = filter(os.path.isabs, (cache_home(), *_temporary()))
    folders = [folder for folder in absolute if os.pathsep not in os.path.realpath(folder)]
    return _first_usable(*folders, refused=getattr(os, "ST_NOEXEC", 0))


def temp_root() -> str:
    """The parent of runs' folders. `/tmp` comes before TMPDIR since it is short, and clients put sockets below it."""
    return _first_usable(*_temporary(), cache_home())


def program_root() -> str:
    """The parent of folders in which real CLIs unpack their own code, for all runs. It is outside HOME if it can be."""
    return _first_usable(*_temporary(), cache_home(), refused=getattr(os, "ST_NOEXEC", 0))


def fresh(parent: str, prefix: str) -> str:
    path = os.path.join(parent, prefix + os.urandom(5).hex())
    os.mkdir(path, 0o700)
    return path


def link(path: str, target: str) -> None:
    """Makes or replaces a link in one step."""
    temporary = f"{path}.{os.urandom(5).hex()}.tmp"
    os.symlink(target, temporary)
    os.replace(temporary, path)


def _temporary() -> list[str]:
    return [os.path.join(base, f"agentemu-{os.getuid()}") for base in ("/tmp", os.environ.get("TMPDIR")) if base]


def _first_usable(*folders: str, refused: int = 0) -> str:
    """`refused` has the mount flags that rule a folder out."""
    for folder in filter(os.path.isabs, folders):
        try:
            os.makedirs(folder, 0o700, exist_ok=True)
            found, flags = os.lstat(folder), os.statvfs(folder).f_flag
        except OSError:
            continue
        shared = found.st_mode & stat.S_IWOTH and not stat.S_ISLNK(found.st_mode)
        if found.st_uid == os.getuid() and not shared and not flags & refused and os.access(folder, os.W_OK):
            return os.path.realpath(folder)
    needs = "writable and executable" if refused else "writable"
    raise StateError(f"none of these folders is this user's own and {needs}: {', '.join(folders)}")

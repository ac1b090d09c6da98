"""Runs a command that may read anything, and write only where it is told.

On Linux the limit is Landlock's, which needs no privilege and nests inside a client's own sandbox. Where a mount
namespace is available too, the command also sees read-only mounts: they protect folders inside a writable
one, which Landlock cannot, and make a write fail with "Read-only file system". On macOS it is Seatbelt's.
"""

import ctypes
import os
import struct
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import cache

from emulators.toolkit.commands import Command

DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/tty", "/dev/ptmx", "/dev/pts")
SEATBELT = "/usr/bin/sandbox-exec"

# These system calls have the same numbers on every architecture.
MOUNT_SETATTR, CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 442, 444, 445, 446
#: Landlock's rights, by the version of its interface that brought them.
WRITE_FILE, TRUNCATE = 1 << 1, 1 << 14
WRITING = {1: WRITE_FILE | 0x1FF0, 2: 1 << 13, 3: TRUNCATE}
TCP, TCP_VERSION = 0b11, 4
NO_NEW_PRIVILEGES = 38
NEW_MOUNTS, NEW_USER = 0x20000, 0x10000000
BIND, RECURSIVE, PRIVATE = 0x1000, 0x4000, 0x40000
AT_CWD, AT_RECURSIVE = -100, 0x8000

_libc = ctypes.CDLL(None, use_errno=True)


class SandboxUnavailable(Exception):
    """This machine has no sandbox. The message says why."""


class Sandbox:
    """`protected` are paths inside the `writable` ones that stay read-only, where the machine allows."""

    def __init__(self, writable: Sequence[str] = (), protected: Sequence[str] = (), network: bool = False) -> None:
        self.writable = [os.path.realpath(path) for path in writable if os.path.exists(path)]
        self.protected = [os.path.realpath(path) for path in protected if os.path.exists(path)]
        self.network = network

    def start(
        self, argv: Sequence[str], cwd: str, env: Mapping[str, str] | None = None, *, merge: bool = True
    ) -> Command:
        if reason := missing():
            raise SandboxUnavailable(reason)
        if sys.platform == "darwin":
            return Command([*self._seatbelt(), *argv], cwd, env, merge=merge)
        rules, mounts = self._ruleset(), _has_mounts()

        def enter() -> None:
            if mounts:
                _mount(self.writable, self.protected)
            _call(_libc.prctl, NO_NEW_PRIVILEGES, 1, 0, 0, 0)
            _call(_libc.syscall, RESTRICT_SELF, rules, 0)

        try:
            return Command(argv, cwd, env, merge=merge, before_exec=enter)
        finally:
            os.close(rules)

    def _ruleset(self) -> int:
        version = _landlock()
        rights = sum(bits for since, bits in WRITING.items() if version >= since)
        handled = struct.pack("QQ", rights, TCP if version >= TCP_VERSION and not self.network else 0)
        rules = _call(_libc.syscall, CREATE_RULESET, handled, len(handled), 0)
        for path in (*self.writable, *DEVICES):
            try:
                place = os.open(path, getattr(os, "O_PATH", os.O_RDONLY))
            except OSError:
                continue
            granted = rights if os.path.isdir(path) else rights & (WRITE_FILE | TRUNCATE)
            _call(_libc.syscall, ADD_RULE, rules, 1, struct.pack("=Qi", granted, place), 0)
            os.close(place)
        return rules

    def _seatbelt(self) -> list[str]:
        """Paths go in as parameters, so that none is read as part of the profile."""
        rules = [("allow", path) for path in ("/dev", *self.writable)] + [("deny", path) for path in self.protected]
        profile = "(version 1)(allow default)(deny file-write*)" + ("" if self.network else "(deny network*)")
        profile += "".join(f'({verdict} file-write* (subpath (param "P{n}")))' for n, (verdict, _) in enumerate(rules))
        return [SEATBELT, "-p", profile, *(f"-DP{n}={path}" for n, (_, path) in enumerate(rules)), "--"]


@cache
def missing() -> str | None:
    """Why this machine has no sandbox; None if it has one."""
    if sys.platform == "darwin":
        return None if os.access(SEATBELT, os.X_OK) else f"{SEATBELT} is missing"
    return None if sys.platform == "linux" and _landlock() else "this kernel offers no Landlock (Linux 5.13 or later)"


@cache
def _landlock() -> int:
    try:
        return _call(_libc.syscall, CREATE_RULESET, 0, 0, 1)
    except OSError:
        return 0


@cache
def _has_mounts() -> bool:
    """Tried in a child of its own, since a process cannot leave a namespace that it has half set up."""
    try:
        trial = subprocess.run(["/bin/sh", "-c", ":"], cwd="/", preexec_fn=lambda: _mount(["/dev"], []), check=False)
    except (OSError, subprocess.SubprocessError):
        return False
    return trial.returncode == 0


def _mount(writable: Sequence[str], protected: Sequence[str]) -> None:
    user, group, cwd = os.geteuid(), os.getegid(), os.getcwd()
    _call(_libc.unshare, NEW_MOUNTS | (NEW_USER if user else 0))
    if user:
        for name, text in (("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1")):
            with open(f"/proc/self/{name}", "w") as file:
                file.write(text)
    _call(_libc.mount, 0, b"/", 0, RECURSIVE | PRIVATE, 0)
    # A mount that is read-only already may be locked so, and is left alone.
    opened = [path for path in sorted(writable) if not os.statvfs(path).f_flag & os.ST_RDONLY]
    if "/" not in opened:
        _set_read_only("/", True)
    for path in (*opened, *protected):
        _call(_libc.mount, os.fsencode(path), os.fsencode(path), 0, BIND | RECURSIVE, 0)
        _set_read_only(path, path in protected)
    os.chdir(cwd)  # onto the new mounts


def _set_read_only(path: str, on: bool) -> None:
    attributes, flags = struct.pack("QQQQ", on, not on, 0, 0), AT_RECURSIVE if on else 0  # what to set, and to clear
    _call(_libc.syscall, MOUNT_SETATTR, AT_CWD, os.fsencode(path), flags, attributes, len(attributes))


def _call(function: Callable[..., int], *arguments: int | bytes) -> int:
    result = function(*(ctypes.c_long(one) if isinstance(one, int) else one for one in arguments))
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result

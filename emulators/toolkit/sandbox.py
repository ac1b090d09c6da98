"""Runs a command that may read and write only where it is told.

On Linux the limit is Landlock's, which needs no privilege and nests inside a client's own sandbox, and a seccomp filter
cuts the network. Where a mount namespace is available too, the command also sees other mounts: they guard paths inside
an open folder, which Landlock cannot, and make a write fail with "Read-only file system". On macOS it is Seatbelt's.
"""

import contextlib
import ctypes
import errno
import os
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache

from emulators.toolkit.commands import Command
from emulators.toolkit.config import ancestors

DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/tty", "/dev/ptmx", "/dev/pts")
SEATBELT = "/usr/bin/sandbox-exec"

# These system calls have the same numbers on every architecture.
MOUNT_SETATTR, CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 442, 444, 445, 446
#: Landlock's rights, by the version of its interface that brought them.
WRITE_FILE, TRUNCATE = 1 << 1, 1 << 14
WRITING = {1: WRITE_FILE | 0x1FF0, 2: 1 << 13, 3: TRUNCATE}
READ_FILE, READ_FOLDER = 1 << 2, 1 << 3
NO_NEW_PRIVILEGES, SET_SECCOMP, DROP_CAPABILITY = 38, 22, 24
#: For each architecture, the numbers of the system calls `socket`, `connect` and `bind`.
SOCKET_CALLS = {"x86_64": (41, 42, 49), "aarch64": (198, 203, 200)}
NEW_MOUNTS, NEW_USER = 0x20000, 0x10000000
BIND, RECURSIVE, PRIVATE = 0x1000, 0x4000, 0x40000
AT_CWD, AT_RECURSIVE = -100, 0x8000
O_PATH = getattr(os, "O_PATH", os.O_RDONLY)

_libc = ctypes.CDLL(None, use_errno=True)


class SandboxUnavailable(Exception):
    """This machine has no sandbox. The message says why."""


class Sandbox:
    """`paths` gives real paths their access: "read", "write" or "deny". The longest decides; the rest is closed."""

    def __init__(self, paths: Mapping[str, str], network: bool = False) -> None:
        self.paths = {path: paths[path] for path in sorted(paths) if os.path.exists(path)}
        self.network = network
        self.reads_all = self.paths.get("/", "deny") != "deny"

    def unguarded(self) -> list[str]:
        """The paths that this machine leaves more open than they should be."""
        if sys.platform == "darwin" or _has_mounts():
            return []
        wider = {"read": {"write"}, "deny": {"read", "write"}, "write": set()}
        return [path for path, own in self.paths.items() if wider[own] & set(map(self.paths.get, ancestors(path)[1:]))]

    def start(self, argv: Sequence[str], cwd: str, env: Mapping[str, str], *, merge: bool = True) -> Command:
        """`env` is the command's whole environment."""
        with self.entering() as (prefix, enter):
            return Command([*prefix, *argv], cwd, env, merge=merge, inherit=False, before_exec=enter)

    @contextlib.contextmanager
    def entering(self) -> Iterator[tuple[list[str], Callable[[], None] | None]]:
        """For starting one command in the block: the words to put before it, and what to call before its `exec`."""
        if reason := missing():
            raise SandboxUnavailable(reason)
        if sys.platform == "darwin":
            yield self._seatbelt(), None
            return
        with contextlib.ExitStack() as stack:
            rules, mounts, closed_file = self._ruleset(), _has_mounts(), ""
            stack.callback(os.close, rules)
            if "deny" in self.paths.values():
                closed_file = stack.enter_context(tempfile.NamedTemporaryFile()).name
                os.chmod(closed_file, 0)

            def enter() -> None:
                if mounts:
                    _mount(self.paths, closed_file)
                _call(_libc.prctl, NO_NEW_PRIVILEGES, 1, 0, 0, 0)
                if not self.network:
                    _cut_network()
                _call(_libc.syscall, RESTRICT_SELF, rules, 0)

            yield [], enter

    def _ruleset(self) -> int:
        reading = 0 if self.reads_all else READ_FILE | READ_FOLDER
        rights = reading | sum(bits for since, bits in WRITING.items() if _landlock() >= since)
        rules = _call(_libc.syscall, CREATE_RULESET, struct.pack("Q", rights), 8, 0)
        for path, access in (self.paths | dict.fromkeys(DEVICES, "write")).items():
            granted = {"write": rights, "read": reading, "deny": 0}[access]
            granted &= rights if os.path.isdir(path) else WRITE_FILE | TRUNCATE | READ_FILE
            try:
                place = os.open(path, O_PATH)
            except OSError:
                continue
            if granted:
                _call(_libc.syscall, ADD_RULE, rules, 1, struct.pack("=Qi", granted, place), 0)
            os.close(place)
        return rules

    def _seatbelt(self) -> list[str]:
        """Paths go in as parameters, so that none is read as part of the profile. Of two rules, the later counts."""
        paths = [*self.paths.items(), ("/dev", "write")]
        profile = "(version 1)(allow default)(deny file-write*)" + ("" if self.network else "(deny network*)")
        for number, (_, access) in enumerate(paths):
            place = f'(subpath (param "P{number}"))'
            profile += f"({'allow' if access == 'write' else 'deny'} file-write* {place})"
            profile += f"({'deny' if access == 'deny' else 'allow'} file-read* {place})"
        return [SEATBELT, "-p", profile, *(f"-DP{number}={path}" for number, (path, _) in enumerate(paths)), "--"]


def access(paths: Mapping[str, str], path: str) -> str | None:
    """What the longest of the paths that hold this one gives it."""
    return next((paths[folder] for folder in ancestors(path) if folder in paths), None)


@cache
def missing() -> str | None:
    """Why this machine has no sandbox; None if it has one."""
    if sys.platform == "darwin":
        return None if os.access(SEATBELT, os.X_OK) else f"{SEATBELT} is missing"
    return None if sys.platform == "linux" and _landlock() else "this kernel offers no Landlock (Linux 5.13 or later)"


def cuts_network() -> bool:
    return sys.platform == "darwin" or os.uname().machine in SOCKET_CALLS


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
        trial = subprocess.run(
            ["/bin/sh", "-c", ":"], cwd="/", preexec_fn=lambda: _mount({"/dev": "write"}), check=False
        )
    except (OSError, subprocess.SubprocessError):
        return False
    return trial.returncode == 0


def _mount(paths: Mapping[str, str], closed_file: str = "") -> None:
    """`paths` has each folder before what it holds. `closed_file` stands in for the files that are denied."""
    user, group, cwd = os.geteuid(), os.getegid(), os.getcwd()
    _call(_libc.unshare, NEW_MOUNTS | (NEW_USER if user else 0))
    if user:
        for name, text in (("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1")):
            with open(f"/proc/self/{name}", "w") as file:
                file.write(text)
    _call(_libc.mount, 0, b"/", 0, RECURSIVE | PRIVATE, 0)
    sources = {}
    if closed_file:  # it may lie in a folder that is about to be hidden
        closed_file = f"/proc/self/fd/{os.open(closed_file, O_PATH)}"
    for path in paths:
        with contextlib.suppress(OSError):  # it has gone meanwhile
            # A mount that is read-only already may be locked so, and is left alone.
            if path != "/" and not (paths[path] == "write" and os.statvfs(path).f_flag & os.ST_RDONLY):
                sources[path] = f"/proc/self/fd/{os.open(path, O_PATH)}"
    if paths.get("/") != "write":
        _set_read_only("/", True)
    for path, source in sources.items():
        if paths[path] != "deny":
            _bind(source, path, read_only=paths[path] == "read")
        elif os.path.isdir(source):
            _hide(path, {inner: sources[inner] for inner in sources if inner.startswith(f"{path}/")}, paths)
        else:
            _bind(closed_file, path, read_only=True)
    with contextlib.suppress(OSError):  # so that root, too, is kept out of what has no permissions
        for capability in range(64):
            _call(_libc.prctl, DROP_CAPABILITY, capability, 0, 0, 0)
    os.chdir(cwd)  # onto the new mounts


def _bind(source: str, path: str, read_only: bool) -> None:
    with contextlib.suppress(FileNotFoundError):  # it is inside a hidden folder
        _call(_libc.mount, os.fsencode(source), os.fsencode(path), 0, BIND | RECURSIVE, 0)
        _set_read_only(path, read_only)


def _hide(folder: str, sources: Mapping[str, str], paths: Mapping[str, str]) -> None:
    """Covers a folder with an empty one, which has only a place for each writable path that it held."""
    reopened = [path for path in sources if paths[path] == "write"]
    with contextlib.suppress(FileNotFoundError):  # it is inside another
        _call(_libc.mount, b"tmpfs", os.fsencode(folder), b"tmpfs", 0, b"mode=111" if reopened else b"mode=0")
        for path in reopened:
            os.makedirs(path if os.path.isdir(sources[path]) else os.path.dirname(path), exist_ok=True)
            if not os.path.exists(path):
                os.mknod(path)
        _set_read_only(folder, True)


def _cut_network() -> None:
    """Refuses `connect`, `bind`, and `socket` for all but Unix sockets."""
    if not cuts_network():
        return
    socket, connect, bind = SOCKET_CALLS[os.uname().machine]
    load, jump_if, give, refuse, allow, unix = 0x20, 0x15, 0x06, 0x50000 | errno.EPERM, 0x7FFF0000, 1
    program = [  # each an operation, how many to skip if it holds and if not, and a value
        (load, 0, 0, 0),  # the call's number
        (jump_if, 4, 0, connect),
        (jump_if, 3, 0, bind),
        (jump_if, 0, 3, socket),
        (load, 0, 0, 16),  # its first argument
        (jump_if, 1, 0, unix),
        (give, 0, 0, refuse),
        (give, 0, 0, allow),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in program))
    _call(_libc.prctl, SET_SECCOMP, 2, struct.pack("HP", len(program), ctypes.addressof(code)), 0, 0)


def _set_read_only(path: str, on: bool) -> None:
    attributes, flags = struct.pack("QQQQ", on, not on, 0, 0), AT_RECURSIVE if on else 0  # what to set, and to clear
    _call(_libc.syscall, MOUNT_SETATTR, AT_CWD, os.fsencode(path), flags, attributes, len(attributes))


def _call(function: Callable[..., int], *arguments: int | bytes) -> int:
    result = function(*(ctypes.c_long(one) if isinstance(one, int) else one for one in arguments))
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result

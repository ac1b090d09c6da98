"""Writes the executables, in a layout that hmz's fence lets run at every permission level.

DIR/claude ...            real files, whose `#!` names the base interpreter
DIR/.agentemu/KEY/        a copy of the package with its bytecode: the fence follows no link out of DIR
DIR/.agentemu/claude.mjs  for clients that run `node PATH`
"""

from __future__ import annotations

import json
import os
import shutil
import sys
import time
from collections.abc import Iterator

from emulators import files
from emulators.errors import EmulatorError, cause
from emulators.harness import places
from emulators.registry import CLIS

PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
#: The packages that no emulator imports, each dialect's `real` among them.
LEFT_OUT = frozenset({"cli", "drill", "harness", "real", "report", "testing"})
SUPPORT = ".agentemu"
MARK = "An agent-emulators launcher"
#: Linux before 5.1 cuts a longer `#!` line.
LONGEST_SHEBANG = 127
COPIES_KEPT = 20
DAY = 24 * 3600

LAUNCHER = """\
{shebang}
# {mark}.
import sys

sys.path.append({library!a})
from emulators.dialects import main

main({name!a}, python={python!a}, script={script!a}, state={state!a})
"""

NODE_LAUNCHER = """\
// {mark}, for clients that run `node PATH`.
import {{ spawn }} from "node:child_process";

const child = spawn({path}, process.argv.slice(2), {{ stdio: "inherit" }});
for (const signal of ["SIGHUP", "SIGINT", "SIGTERM"]) process.on(signal, () => child.kill(signal));
child.on("exit", (status, signal) => {{
  if (signal === null) process.exit(status);
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
}});
"""


def cached() -> str:
    """A folder of launchers for the package as it is now. It is written once for each edit or upgrade."""
    root, key = places.cache_root(), _key()
    folder = os.path.join(root, f"bin-{key}")
    if all(os.path.exists(os.path.join(folder, name)) for name in CLIS):
        os.utime(folder)
        return folder
    _write(folder, key, None, None)
    for old in places.newest_first(root, "bin-")[COPIES_KEPT:]:
        if files.modified(old) < time.time() - DAY:
            shutil.rmtree(old, ignore_errors=True)
    return folder


def install(folder: str, script: str | None = None, state: str | None = None) -> None:
    """Writes the launchers into a folder of the user's, or nothing if one of their names is taken."""
    folder = os.path.abspath(folder)
    paths = [os.path.join(folder, name) for name in CLIS]
    if taken := [path for path in paths if os.path.lexists(path) and (os.path.islink(path) or not is_launcher(path))]:
        raise EmulatorError(f"nothing was installed, so as not to replace {', '.join(taken)}: choose another folder")
    key = _key()
    _write(folder, key, script and os.path.abspath(script), state and os.path.abspath(state))
    for old in places.newest_first(os.path.join(folder, SUPPORT), "lib-"):
        if not old.endswith(key):
            shutil.rmtree(old, ignore_errors=True)


def is_launcher(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    try:
        with open(path, "rb") as file:
            return f"\n# {MARK}.\n".encode() in file.read(4096)
    except OSError:
        return False


def node_launcher(folder: str, name: str) -> str:
    return os.path.join(folder, SUPPORT, f"{name}.mjs")


def _sources(folder: str) -> Iterator[os.DirEntry[str]]:
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.name.startswith(".") or entry.name == "__pycache__" or (entry.name in LEFT_OUT and entry.is_dir()):
            continue
        if entry.is_dir():
            yield from _sources(entry.path)
        else:
            yield entry


def _key() -> str:
    """Stands for all that goes into a folder of launchers."""
    parts = [os.fsencode(part) for part in (sys.executable, os.path.realpath(sys.executable), sys.version)]
    parts.append(files.read(__file__))
    for source in _sources(PACKAGE):
        parts += [os.fsencode(source.path), files.read(source.path)]
    return files.digest(b"\0".join(parts))[:12]


def _write(folder: str, key: str, script: str | None, state: str | None) -> None:
    """Each file appears whole and the launchers last, so any number of processes may do this at once."""
    library = os.path.join(folder, SUPPORT, f"lib-{key}")
    fields = {"mark": MARK, "library": library, "python": sys.executable, "script": script, "state": state}
    try:
        if not os.path.isdir(library):
            _copy_package(library)
        shebang = _shebang(folder)
        for name in CLIS:
            path = os.path.join(folder, name)
            _put(node_launcher(folder, name), NODE_LAUNCHER.format(mark=MARK, path=json.dumps(path)))
            _put(path, LAUNCHER.format(shebang=shebang, name=name, **fields))
    except OSError as error:
        raise EmulatorError(f"cannot write the launchers into {folder}: {cause(error)}") from None


def _copy_package(library: str) -> None:
    import py_compile

    draft = os.path.join(os.path.dirname(library), f"draft-{os.urandom(5).hex()}")
    try:
        for source in _sources(PACKAGE):
            name = os.path.join("emulators", os.path.relpath(source.path, PACKAGE))
            copy = os.path.join(draft, name)
            os.makedirs(os.path.dirname(copy), exist_ok=True)
            shutil.copyfile(source.path, copy)
            if name.endswith(".py"):
                bytecode = f"{source.name.removesuffix('.py')}.{sys.implementation.cache_tag}.pyc"
                py_compile.compile(
                    copy,
                    os.path.join(os.path.dirname(copy), "__pycache__", bytecode),
                    os.path.join(library, name),
                    optimize=0,
                    invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH,  # image layers lose mtimes
                    quiet=2,
                )
        os.rename(draft, library)
    except OSError:
        if not os.path.isdir(library):  # else another process was quicker
            raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _shebang(folder: str) -> str:
    """The base interpreter by its own name or by a link, whichever fits a `#!` line; else through the shell."""
    python = os.path.realpath(sys.executable)
    link = os.path.join(folder, SUPPORT, "python")
    if _fits(python):
        return f"#!{python} -IS"
    places.link(link, python)
    if _fits(link):
        return f"#!{link} -IS"
    return f'#!/bin/sh\n"exec" "${{0%/*}}/{SUPPORT}/python" "-IS" "$0" "$@"'


def _fits(interpreter: str) -> bool:
    return interpreter.split() == [interpreter] and len(os.fsencode(f"#!{interpreter} -IS")) <= LONGEST_SHEBANG


def _put(path: str, text: str) -> None:
    draft = f"{path}.{os.urandom(5).hex()}.tmp"
    with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o755), "wb") as file:
        file.write(os.fsencode(text))
    os.replace(draft, path)

"""Writes the launchers, which are the emulators' executables, so that they also run inside a client's sandbox.

DIR/NAME                a regular file, whose `#!` line names the base interpreter
DIR/.agentemu/lib-KEY/  a compiled copy of the package and of PyYAML, since a sandbox may allow reading only DIR
DIR/.agentemu/NAME.mjs  for clients that run `node PATH`
"""

import glob
import importlib.util
import json
import os
import shutil
import sys
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress

from emulators import files
from emulators.dialects import spec
from emulators.errors import EmulatorError, cause
from emulators.harness import places
from emulators.registry import CLIS, FIRST_CLIS
from emulators.script.plan import Plan
from emulators.script.source import compiler_id
from emulators.state.discovery import CACHED_LAUNCHERS

PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
#: The packages that no emulator imports, each dialect's `real` among them.
LEFT_OUT = frozenset({"cli", "drill", "harness", "real", "report", "testing"})
SUPPORT = ".agentemu"
#: The launcher that the names of a script's `commands` link to. The dot keeps it from hiding a program on PATH.
STAND_IN = ".stand-in"
MARK = "An agent-emulators launcher"
#: Linux before 5.1 cuts a longer `#!` line.
LONGEST_SHEBANG = 127
COPIES_KEPT = 20
LINK_DAYS = 30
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


def cached(without: Collection[str] = ()) -> str:
    """Returns a folder of launchers for the package as it is now. It is written once for each edit or upgrade."""
    root, sources = places.cache_root(), _source_paths()
    names = {cli: cli for cli in CLIS if cli not in without} | {STAND_IN: STAND_IN}
    key = _key(sources, names)
    folder = os.path.join(root, CACHED_LAUNCHERS + key)
    if all(os.path.exists(os.path.join(folder, name)) for name in names):
        os.utime(folder)
        return folder
    earlier = glob.glob(os.path.join(glob.escape(root), f"{CACHED_LAUNCHERS}*", SUPPORT, "lib-*"))
    _write(folder, names, key, sources, max(earlier, key=files.modified, default=None))
    for old in files.surplus(root, CACHED_LAUNCHERS, COPIES_KEPT, DAY):
        shutil.rmtree(old, ignore_errors=True)
    return folder


def linked(name: str, target: str) -> str:
    """Returns another path for a folder of launchers, by which an emulator can tell its run.

    It outlasts the run, since a client may keep the path that it found in one test for the next.
    """
    links = os.path.join(places.cache_root(), "links")
    today = os.path.join(links, str(int(time.time() / DAY)))
    try:
        if not os.path.isdir(today):
            for old in files.surplus(links, "", 0, LINK_DAYS * DAY):
                shutil.rmtree(old, ignore_errors=True)
            os.makedirs(today, exist_ok=True)
        os.symlink(target, os.path.join(today, name))
    except OSError as error:
        raise EmulatorError(f"cannot write the launchers into {links}: {cause(error)}") from None
    return os.path.join(today, name)


def install(
    folder: str, script: str | None = None, state: str | None = None, plan: Plan | None = None
) -> tuple[list[str], list[str]]:
    """Writes launchers into a folder of the user's. Returns the names written, and those left to other programs.

    Nothing is written if another program has the name of one of `FIRST_CLIS`.
    """
    folder, sources = os.path.abspath(folder), _source_paths()
    wanted = {cli: cli for cli in CLIS} | (_script_names(plan) if plan else {})
    taken = [name for name in wanted if _is_foreign(os.path.join(folder, name))]
    if paths := [os.path.join(folder, name) for name in taken if name in FIRST_CLIS]:
        raise EmulatorError(f"nothing was installed, so as not to replace {', '.join(paths)}: choose another folder")
    names = {name: cli for name, cli in wanted.items() if name not in taken}
    key, support = _key(sources), os.path.join(folder, SUPPORT)
    defaults = {name: os.path.abspath(path) for name, path in (("script", script), ("state", state)) if path}
    _write(folder, names, key, sources, None, **defaults)
    for name in {name.removesuffix(".mjs") for name in os.listdir(support) if name.endswith(".mjs")} - names.keys():
        os.unlink(node_launcher(folder, name))  # an earlier install's script had this name
        if not os.path.islink(path := os.path.join(folder, name)) and is_launcher(path):
            os.unlink(path)
    for old in files.surplus(support, "lib-", 0, float("-inf")):
        if not old.endswith(key):
            shutil.rmtree(old, ignore_errors=True)
    return list(names), taken


def taken_on(path: str | None) -> list[str]:
    """The CLIs, other than `FIRST_CLIS`, for whose names this PATH gives neither a launcher nor the real CLI."""
    found = {cli: shutil.which(cli, path=path) for cli in CLIS if cli not in FIRST_CLIS}
    return [cli for cli, program in found.items() if program and not (is_launcher(program) or _is_real(cli, program))]


def _is_real(cli: str, program: str) -> bool:
    return any(part in os.path.realpath(program) for part in spec(cli).installed_in)


def link_names(folder: str, plan: Plan) -> dict[str, str]:
    """Makes one run's own folder hold the executables that the script names, and no others. Returns each one's CLI."""
    names = _script_names(plan)
    for name in set(glob.glob("*", root_dir=folder)) - names.keys():
        os.unlink(os.path.join(folder, name))
    link(folder, names)
    return names


def link(folder: str, names: Mapping[str, str]) -> None:
    """Links each name to the cached launcher of its CLI."""
    if names:
        launchers = cached()
        for name, target in {SUPPORT: SUPPORT, **names}.items():  # a launcher may look for its interpreter in SUPPORT
            places.link(os.path.join(folder, name), os.path.join(launchers, target))


def is_launcher(path: str) -> bool:
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            return f"\n# {MARK}.\n".encode() in file.read(4096)
    return False


def node_launcher(folder: str, name: str) -> str:
    return os.path.join(folder, SUPPORT, f"{name}.mjs")


def _is_foreign(path: str) -> bool:
    return os.path.islink(path) or (os.path.exists(path) and not is_launcher(path))


def _script_names(plan: Plan) -> dict[str, str]:
    """The CLI for each executable that a script asks for: its `names` and `commands`, and any later CLI in it."""
    entries = [*plan.turns, *plan.start]
    mentioned = [*plan.clis, *(cli for entry in entries for cli in entry.get("when", {}).get("cli", ()))]
    further = {name: cli for cli, settings in plan.clis.items() for name in settings.get("names", ())}
    programs = {entry["run"].partition(" ")[0]: STAND_IN for entry in plan.commands}
    names = {cli: cli for cli in mentioned if cli not in FIRST_CLIS} | programs | further
    return {os.fsdecode(name.encode()): cli for name, cli in names.items()}  # UTF-8 in any locale


def _source_paths() -> dict[str, str]:
    """Where each file of a library comes from, by its path there."""
    yaml = importlib.util.find_spec("yaml")
    assert yaml and yaml.origin
    found = dict(_walk(os.path.dirname(yaml.origin), "yaml"))
    return {name: path for name, path in found.items() if name.endswith(".py")} | dict(_walk(PACKAGE, "emulators"))


def _walk(folder: str, name: str) -> Iterator[tuple[str, str]]:
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.name.startswith(".") or entry.name == "__pycache__" or (entry.name in LEFT_OUT and entry.is_dir()):
            continue
        if entry.is_dir():
            yield from _walk(entry.path, f"{name}/{entry.name}")
        else:
            yield f"{name}/{entry.name}", entry.path


def _key(sources: Mapping[str, str], names: Collection[str] = ()) -> str:
    """A digest of all that goes into a folder of launchers. Reading each file would be a third of a test's set-up."""
    stamps = [(one.st_size, one.st_mtime_ns, one.st_ctime_ns) for one in map(os.stat, (__file__, *sources.values()))]
    return files.digest(
        ascii([sys.executable, os.path.realpath(sys.executable), sys.version, *names, sources, stamps]).encode()
    )[:12]


def _write(
    folder: str, names: Mapping[str, str], key: str, sources: Mapping[str, str], earlier: str | None, **defaults: str
) -> None:
    """Each file appears whole, and the launchers last, so any number of processes may do this at once."""
    library = os.path.join(folder, SUPPORT, f"lib-{key}")
    fields = {"mark": MARK, "library": library, "python": sys.executable, "script": None, "state": None} | defaults
    try:
        if not os.path.isdir(library):
            contents = {name: files.read(path) for name, path in sources.items()}
            _write_library(library, {**contents, "emulators/script/compiler.id": compiler_id().encode()}, earlier)
        first_line = shebang(folder)
        for name, cli in names.items():
            path = os.path.join(folder, name)
            for_node = NODE_LAUNCHER.format(mark=MARK, path=json.dumps(path))
            files.replace(node_launcher(folder, name), os.fsencode(for_node), 0o755)
            files.replace(path, os.fsencode(LAUNCHER.format(shebang=first_line, name=cli, **fields)), 0o755)
    except OSError as error:
        raise EmulatorError(f"cannot write the launchers into {folder}: {cause(error)}") from None


def _write_library(library: str, sources: Mapping[str, bytes], earlier: str | None) -> None:
    draft = os.path.join(os.path.dirname(library), f"draft-{os.urandom(5).hex()}")
    try:
        for name, content in sources.items():
            os.makedirs(os.path.join(draft, os.path.dirname(name), "__pycache__"), exist_ok=True)
            files.overwrite(os.path.join(draft, name), content)
            if name.endswith(".py"):
                _compile(draft, name, earlier)
        os.rename(draft, library)
    except OSError:
        if not os.path.isdir(library):  # else another process was quicker
            raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _compile(library: str, name: str, earlier: str | None) -> None:
    """Writes a module's bytecode, or copies it from an earlier library if the module has not changed since."""
    import py_compile

    package, module = os.path.split(name.removesuffix(".py"))
    bytecode = os.path.join(package, "__pycache__", f"{module}.{sys.implementation.cache_tag}.pyc")
    source, target = os.path.join(library, name), os.path.join(library, bytecode)
    with suppress(OSError):
        if earlier and files.read(os.path.join(earlier, name)) == files.read(source):
            shutil.copyfile(os.path.join(earlier, bytecode), target)
            return
    mode = py_compile.PycInvalidationMode.UNCHECKED_HASH  # an image's layers lose modification times
    py_compile.compile(source, target, optimize=0, invalidation_mode=mode, quiet=2)


def shebang(folder: str) -> str:
    """Names the base interpreter, or a link to it if that path cannot stand in a `#!` line, or else the shell."""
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

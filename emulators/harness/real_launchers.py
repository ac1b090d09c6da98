"""Writes the executables that start the real CLIs under `--real`.

Each tells the model stub how it was called, takes the environment that the stub answers with, and becomes the real CLI.
So a CLI finds the stub and its throwaway home even if its client has filtered the environment.
"""

import glob
import json
import os
import shutil
from collections.abc import Iterable, Mapping

from emulators import files
from emulators.errors import EmulatorError
from emulators.harness import launchers, places
from emulators.registry import NEUTRAL_CLIS

#: The file, beside the executables, that holds the stub's URL.
STUB_URL = os.path.join(f"{launchers.SUPPORT}-real", "url")

PROGRAM = os.path.join(os.path.dirname(__file__), "stub_launcher.py")


def new_folder(parent: str) -> str:
    """It is laid out as an npm package, since a client's sandbox lets such a CLI run the programs beside it."""
    os.makedirs(modules := os.path.join(parent, "node_modules"), 0o700, exist_ok=True)
    return places.fresh(modules, "bin-")


def _parts(program: str) -> list[str]:
    """The program, Node, and the programs that npm installs with it."""
    package = glob.escape(os.path.dirname(os.path.dirname(os.path.realpath(program))))
    patterns = [f"{package}-*/vendor/*/bin/*", f"{package}/node_modules/*/*/vendor/*/bin/*"]
    if os.path.basename(commands := os.path.dirname(program)) == ".bin":
        patterns.append(f"{glob.escape(commands)}/*")
    return [program, *filter(None, [shutil.which("node")]), *(path for one in patterns for path in glob.glob(one))]


def write(folder: str, cli: str, program: str) -> None:
    """Puts into the folder the executable that starts this program, and the file for `node PATH`."""
    for support in (os.path.dirname(STUB_URL), launchers.SUPPORT):
        os.makedirs(os.path.join(folder, support), exist_ok=True)
    write_program(path := os.path.join(folder, cli), folder, f"{cli}/start", program)
    for number, part in enumerate(_parts(program)):
        os.symlink(part, os.path.join(folder, f".{cli}-{number}"))
    for_node = launchers.NODE_LAUNCHER.format(mark=launchers.MARK, path=json.dumps(path))
    files.replace(node_launcher(folder, cli), os.fsencode(for_node), 0o755)


def write_program(path: str, folder: str, route: str, program: str) -> None:
    """Writes an executable that asks this route of the stub how to start the program."""
    call = f"main({os.path.join(folder, STUB_URL)!a}, {route!a}, {program!a})"
    text = f"{launchers.shebang(folder)}\n{files.read(PROGRAM).decode()}\n\n{call}\n"
    files.replace(path, os.fsencode(text), 0o755)


def node_launcher(folder: str, cli: str) -> str:
    return os.path.join(folder, os.path.dirname(STUB_URL), f"{cli}.mjs")


def find_real(cli: str, environ: Mapping[str, str] | None = None) -> str | None:
    """The first executable of this name on PATH that is neither an emulator nor one of these."""
    for place in os.get_exec_path(environ):
        path = os.path.abspath(os.path.join(place, cli))
        ours = launchers.is_launcher(path) or os.path.exists(os.path.join(place, os.path.dirname(STUB_URL)))
        if os.path.isfile(path) and os.access(path, os.X_OK) and not ours:
            return path
    return None


def require_real(clis: Iterable[str], environ: Mapping[str, str] | None = None) -> None:
    if missing := sorted(cli for cli in clis if cli not in NEUTRAL_CLIS and not find_real(cli, environ)):
        raise EmulatorError(f"there is nothing to compare with: the real {' or '.join(missing)} is not on PATH")

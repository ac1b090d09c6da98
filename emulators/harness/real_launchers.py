"""Writes the executables that start the real CLIs under `--real`.

Each tells the model stub how it was called, takes the environment that the stub answers with, and becomes the real CLI.
So a CLI finds the stub and its throwaway home even if its client has filtered the environment.
"""

import json
import os
from collections.abc import Iterable, Mapping

from emulators import files
from emulators.errors import EmulatorError
from emulators.harness import launchers
from emulators.registry import NEUTRAL_CLIS

#: The file, beside the executables, that holds the stub's URL.
STUB_URL = os.path.join(f"{launchers.SUPPORT}-real", "url")

LAUNCHER = """\
{shebang}
# Starts the real {cli} on agent-emulators' model stub.
import json, os, signal, socket, sys

called = {{"pid": os.getpid(), "argv": sys.argv[1:], "cwd": os.getcwd(), "env": dict(os.environ)}}
body = json.dumps(called)
try:
    with open({url!a}) as file:
        _, _, address, secret = file.read().split("/")
    head = f"POST /{{secret}}/{cli}/start HTTP/1.0\\r\\ncontent-length: {{len(body)}}\\r\\n\\r\\n"
    with socket.create_connection(("127.0.0.1", int(address.partition(":")[2]))) as stub:
        stub.sendall((head + body).encode())
        with stub.makefile("rb") as response:
            answer = json.loads(response.read().partition(b"\\r\\n\\r\\n")[2])
    if "error" in answer:
        sys.exit(f"agentemu: {cli}: {{answer['error']}}")
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # which Python ignores
        signal.signal(number, signal.SIG_DFL)
    os.execve({program!a}, [{program!a}, *sys.argv[1:]], answer["env"])
except (OSError, ValueError) as error:
    sys.exit(f"agentemu: cannot start the real {cli} on the model stub: {{error}}")
"""


def write(folder: str, cli: str, program: str) -> None:
    """Puts into the folder the executable that starts this program, and the file for `node PATH`."""
    path, url = os.path.join(folder, cli), os.path.join(folder, STUB_URL)
    os.makedirs(os.path.dirname(url), exist_ok=True)
    os.makedirs(os.path.join(folder, launchers.SUPPORT), exist_ok=True)
    text = LAUNCHER.format(shebang=launchers.shebang(folder), cli=cli, url=url, program=program)
    files.replace(path, os.fsencode(text), 0o755)
    for_node = launchers.NODE_LAUNCHER.format(mark=launchers.MARK, path=json.dumps(path))
    files.replace(node_launcher(folder, cli), os.fsencode(for_node), 0o755)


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


def require_real(clis: Iterable[str]) -> None:
    if missing := sorted(cli for cli in clis if cli not in NEUTRAL_CLIS and not find_real(cli)):
        raise EmulatorError(f"there is nothing to compare with: the real {' or '.join(missing)} is not on PATH")

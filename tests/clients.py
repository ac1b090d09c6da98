"""Where the tests find real clients and the real CLIs: in `.tools/`, which `make clients real` fills.

Asking for one that is missing skips the test, or fails it when CI is `true`.
"""

import functools
import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
FIXTURES = ROOT / "fixtures"
TOOLS = ROOT / ".tools"
#: git, able to commit whatever its user's settings are.
GIT = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]


def missing(why):
    if os.environ.get("CI") == "true":
        pytest.fail(why, pytrace=False)
    pytest.skip(why)


def _installed(path, target):
    if not (TOOLS / path).exists():
        missing(f".tools/{path} is missing: run `make {target}`")
    return str(TOOLS / path)


def python():
    """A Python 3.12 or later with hmz, claude_agent_sdk, openai_codex, agentabi, pytest and this package."""
    _installed("python/ready", "clients")
    return _installed("python/bin/python", "clients")


def pypi(command):
    """A PyPI client's executable: hmz, claude-code-log, cao-server."""
    return _installed(f"python/bin/{command}", "clients")


def hmz():
    if not hmz_can_fence(offline=False):
        missing("hmz cannot confine an agent here: on Linux it needs Landlock")
    return pypi("hmz")


@functools.cache
def hmz_can_fence(*, offline):
    ask = f"from hmz.coganchor.fence import enforceable; print(enforceable(net={offline}))"
    return subprocess.check_output([python(), "-c", ask], text=True) == "True\n"


def uv():
    return _installed("uv/bin/uv", "clients")


def node():
    return _installed("node/bin/node", "clients")


def with_node(env):
    """The environment with Node on PATH, behind its first folder, which holds the CLIs under test."""
    first, *rest = env["PATH"].split(os.pathsep)
    return {**env, "PATH": os.pathsep.join([first, os.path.dirname(node()), *rest])}


def npm(command):
    """An npm client's executable: pi-acp, ccusage. Run it `with_node`."""
    return _installed(f"clients/node_modules/.bin/{command}", "clients")


def bats():
    return _installed("clients/node_modules/bats/bin/bats", "clients")


def ccmanager():
    """Only its build for Linux on x86-64 is locked."""
    return _installed("clients/ccmanager/node_modules/@kodaikabasawa/ccmanager-linux-x64/bin/ccmanager", "clients")


def tmux():
    """Give it a socket of the test's own."""
    return shutil.which("tmux") or missing("tmux is not installed")


def node_program(source, folder):
    """The command line for a copy, in `folder`, of an ES module that imports npm clients by name."""
    modules = Path(folder, "node_modules")
    if not modules.exists():
        modules.symlink_to(_installed("clients/node_modules", "clients"))
    return [node(), str(shutil.copy(source, folder))]


def real(cli):
    """A real CLI's executable. Run it only with a throwaway home and the model stub."""
    _installed("real/ready", "real")
    return _installed(f"real/node_modules/.bin/{cli}", "real")


def real_path():
    """A PATH with the real CLIs and Node first."""
    return os.pathsep.join([os.path.dirname(real("claude")), os.path.dirname(node()), os.environ["PATH"]])

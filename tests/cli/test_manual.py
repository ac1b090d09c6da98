"""Runs the examples in docs/commands.md and docs/hmz.md."""

import os
import re
import subprocess

import click
import pytest

from emulators.cli import COMMANDS, main
from tests import clients

PAGES = {name: (clients.ROOT / f"docs/{name}.md").read_text() for name in ("commands", "hmz")}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page], re.MULTILINE | re.DOTALL)


def shell(example, folder, tmp_path, *programs):
    path = os.pathsep.join([os.environ["PATH"], *map(os.path.dirname, programs)])
    env = os.environ | {"PATH": path, "HOME": str(tmp_path / "home"), "TMPDIR": str(tmp_path)}
    env = {name: value for name, value in env.items() if not name.startswith("XDG_")}
    os.mkdir(env["HOME"])
    done = subprocess.run(
        ["sh", "-ec", example], cwd=folder, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("example", blocks("commands", "sh"), ids=lambda text: re.search(r"agentemu (\w+)", text)[1])
def test_a_commands_example(example, tmp_path):
    (tmp_path / "script.yaml").write_text(*blocks("commands", "yaml"))
    output = shell(example, tmp_path, tmp_path, clients.node())
    assert "Hello to you." in output or "validate" in example or output.startswith("allowed")


@pytest.mark.parametrize("example", blocks("hmz", "sh"), ids=["run", "install"])
def test_an_hmz_example(example, tmp_path):
    if "/dev/shm" in example and not os.path.isdir("/dev/shm"):
        pytest.skip("this system has no /dev/shm")
    assert "the reviewer approves" in shell(example, clients.ROOT, tmp_path, clients.hmz())


def test_the_bats_examples_are_the_suites():
    suite = (clients.ROOT / "tests/e2e/shell/review.bats").read_text()
    assert [block in suite for block in blocks("commands", "bats")] == [True, True]


def section(name):
    """What the manual says of a command: its section, or else its row in the table and the page that this links to."""
    table, *sections = PAGES["commands"].split("\n## ")
    (row,) = [row for row in table.splitlines() if f"`{name}`" in row.partition(" | ")[0]]
    own = [text for text in sections if text.startswith(f"{name}\n")]
    linked = [(clients.ROOT / "docs" / page).read_text() for page in re.findall(r"\((\w+\.md)", row)]
    return "\n".join(own or [row, *linked])


@pytest.mark.parametrize("name", COMMANDS)
def test_the_manual_has_every_command_and_option(name):
    words = set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", section(name)))
    options = [each for each in main.get_command(None, name).params if isinstance(each, click.Option)]
    assert [flag for option in options for flag in option.opts if flag not in words] == []

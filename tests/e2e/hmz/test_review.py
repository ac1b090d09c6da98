"""The build, test, review flow of `make demo`, however the emulators are installed."""

import os
import shutil
import subprocess
import sys
import tempfile

import pytest

from emulators.state import folder
from tests import clients
from tests.e2e.hmz.harness import AGENTEMU, AGENTS, REVIEW

TASK = "add from_roman to roman.py"
STORY = [
    "the tests fail",
    "the tests pass",
    "the reviewer objects: IIII is accepted",
    "the tests pass",
    "the reviewer approves: from_roman is the inverse of to_roman",
]


def review(hmz, builder, reviewer):
    shutil.copytree(REVIEW / "project", hmz.work, dirs_exist_ok=True)
    return hmz.command(REVIEW / "flow.py", {"builder": builder, "reviewer": reviewer}, TASK)


@pytest.mark.parametrize(("builder", "reviewer"), [*zip(AGENTS, AGENTS, strict=True), ("codex", "claude")])
def test_the_reviewer_objects_and_then_approves(hmz, builder, reviewer):
    run = hmz.call([*hmz.wrapper(REVIEW / "script.yaml"), *review(hmz, builder, reviewer)])
    assert run.lines("flow: ") == STORY
    assert run.field("prompt", "cli") == [builder, builder, reviewer, builder, reviewer]
    assert not any(run.field("result", "failed"))
    check = [sys.executable, "-B", "-c", "import roman; roman.from_roman('IIII')"]
    assert "IIII is not a numeral" in hmz.call(check, status=1).output


def test_installed_launchers_need_only_the_two_variables(hmz, cli, tmp_path):
    hmz.emulators_only("this installs the emulators")
    script = tmp_path / "never compiled.yaml"
    script.write_text(f"# {os.urandom(8).hex()}\n{(REVIEW / 'script.yaml').read_text()}")
    subprocess.run([*AGENTEMU, "install", tmp_path / "my bin"], check=True)
    os.makedirs(folder.user_root(), exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.user_root()) as reachable:
        hmz.state = os.path.join(reachable, "state")
        env = {
            "PATH": f"{tmp_path / 'my bin'}:{os.environ['PATH']}",
            "AGENTEMU_SCRIPT": str(script),
            "AGENTEMU_STATE": hmz.state,
            "HOME": tempfile.mkdtemp(dir=tmp_path),
            "TMPDIR": tempfile.mkdtemp(dir=reachable),
            "HUMANIZE_SENTRY": "off",
            "HUMANIZE_PRICES": "off",
        }
        assert hmz.call(review(hmz, cli, cli), env=env).lines("flow: ") == STORY
        hmz.call([*AGENTEMU, "verify"], env=env)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_outside_the_checkout_does_the_same(hmz, tmp_path, source):
    def call(*argv, cwd=tmp_path):
        subprocess.run(argv, cwd=cwd, check=True)

    project, venv = tmp_path / "project", tmp_path / "venv"
    shutil.copytree(clients.ROOT / "emulators", project / "emulators", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(clients.ROOT / name, project)
    if source == "wheel":
        call(clients.uv(), "build", "-q", "--wheel", "-o", tmp_path, project)
        (package,) = tmp_path.glob("*.whl")
    else:
        call("git", "init", "-q", cwd=project)
        call("git", "add", ".", cwd=project)
        call(*clients.GIT, "commit", "-qm", "Copy", cwd=project)
        package = f"git+{project.as_uri()}"
    call(clients.uv(), "venv", "-q", "-p", sys.executable, venv)
    call(clients.uv(), "pip", "install", "-q", "-p", venv, "-c", clients.ROOT / "locks/dev.txt", package)
    shutil.rmtree(project)

    assert not AGENTS.keys() & set(os.listdir(venv / "bin"))
    wrapper = [venv / "bin/agentemu", *hmz.wrapper(REVIEW / "script.yaml")[len(AGENTEMU) :]]
    pair = ("claude", "pi") if source == "wheel" else ("opencode", "codex")
    assert hmz.call([*wrapper, *review(hmz, *pair)]).lines("flow: ") == STORY

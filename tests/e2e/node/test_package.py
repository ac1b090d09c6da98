"""The npm package as users get it: packed, and installed in a folder outside the checkout."""

import json
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import psutil
import pytest

from emulators import __version__
from tests import clients

PACKAGE = clients.ROOT / "node"
TOOLS = PACKAGE / "node_modules"
SDKS = ("@anthropic-ai/claude-agent-sdk", "@openai/codex-sdk", "@opencode-ai/sdk")


def environment(**more):
    path = os.pathsep.join([os.path.dirname(clients.node()), os.environ["PATH"]])
    return os.environ | {"PATH": path, "NO_COLOR": "1"} | more


def run(folder, *argv, status=0, input="", **env):
    done = subprocess.run(argv, cwd=folder, env=environment(**env), input=input, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + (done.stderr if status or "--test" in argv or argv[0].endswith("jest") else "")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    if not (TOOLS / "ready").exists():
        clients.missing("node/node_modules is missing: run `make clients`")
    folder = tmp_path_factory.mktemp("project")
    # Other workers pack it at the same time, and packing writes dist/.
    source = shutil.copytree(
        PACKAGE, folder.with_name(f"{folder.name}-source"), ignore=shutil.ignore_patterns("node_modules", "dist")
    )
    (source / "node_modules").symlink_to(TOOLS)
    run(source, "npm", "pack", "--pack-destination", str(folder))
    shutil.copytree(Path(__file__).with_name("project"), folder, dirs_exist_ok=True)
    run(folder, "npm", "install", "--offline", "--no-audit", "--no-fund", f"./agent-emulators-{__version__}.tgz")
    assert [path.name for path in (folder / "node_modules").glob("[!.]*")] == ["agent-emulators"]
    links = dict.fromkeys(("vitest", "@types/node"), TOOLS) | dict.fromkeys(
        SDKS, clients.TOOLS / "clients/node_modules"
    )
    for name, installed in links.items():
        (folder / "node_modules" / name).parent.mkdir(exist_ok=True)
        (folder / "node_modules" / name).symlink_to(installed / name)
    return folder


def test_node_test_with_the_three_sdks(project):
    assert "fail 0" in run(project, "node", "--test", "kit.test.mjs", "sdks.test.mjs")


def test_jest_in_two_workers(project):
    shutil.copy(project / "jest.spec.cjs", project / "other.spec.cjs")
    options = ["--maxWorkers=2", "--no-cache", "--testRegex", r"\.spec\.cjs$"]
    assert "2 passed, 2 total" in run(project, str(TOOLS / ".bin/jest"), *options)


@pytest.mark.parametrize("pool", ["forks", "threads"])
def test_the_vitest_fixture(project, pool):
    (project / "kept.txt").write_text("the user's")
    output = run(project, str(TOOLS / ".bin/vitest"), "run", "--pool", pool, "fixture.test.ts", status=1)
    assert "2 failed | 3 passed | 1 skipped" in output
    assert "user       say it" in output and "agentemu log --state" in output and "was never used" in output
    assert "put back" in output and (project / "kept.txt").read_text() == "the user's"


def test_the_types(project):
    options = ["--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "--types", "node"]
    run(project, str(TOOLS / ".bin/tsc"), *options, "types.mts", "types.cts", "fixture.test.ts")


def test_the_scripts_types_are_those_of_the_schema(project):
    generated = run(PACKAGE, "node", "generate.mjs", input=run(project, "agentemu", "schema"))
    assert generated == (PACKAGE / "src/script.ts").read_text(), "run `make node-types`"


@pytest.mark.parametrize("page", ["README.md", "docs/node.md"])
def test_the_manuals_examples(project, page):
    examples = re.findall(r"(?s)```js\n(.*?)```", (clients.ROOT / page).read_text())
    for number, example in enumerate(examples):
        (file := project / f"example-{Path(page).stem}-{number}.test.mjs").write_text(example)
        run(project, *([str(TOOLS / ".bin/vitest"), "run"] if "/vitest" in example else ["node"]), file.name)
    assert examples


def test_compare_with_the_real_cli(project, tmp_path):
    output = run(project, "node", "compare.mjs", PATH=clients.real_path(), HOME=str(tmp_path))
    agreeing, differing = json.loads(output)
    assert agreeing == [True, False] and "the file made.txt: made or changed only on the real CLIs" in differing


@pytest.mark.parametrize(
    ("program", "why"),
    [
        (None, "Install the Python package"),
        ("echo \"Error: No such command 'control'.\" >&2; exit 2", "is too old"),
        ("echo Usage; cat", "which is not JSON"),
        ("""read _; echo '{"id": 1, "result": {"protocol": 2, "version": "9"}}'; cat""", "upgrade this npm package"),
    ],
)
def test_a_missing_or_wrong_agentemu(project, tmp_path, program, why):
    if program:
        (tmp_path / "agentemu").write_text(f"#!/bin/sh\n{program}\n")
        (tmp_path / "agentemu").chmod(0o755)
    source = 'await (await import("agent-emulators")).emulate()'
    assert why in run(
        project, "node", "--input-type=module", "-e", source, status=1, AGENTEMU=str(tmp_path / "agentemu")
    )


@pytest.mark.parametrize("ending", ["exit", "kill the test", "kill the control process"])
def test_nothing_is_left_and_node_exits(project, ending):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(
        [clients.node(), "left.mjs"], cwd=project, env=environment(), start_new_session=True, **pipes
    ) as node:
        assert node.stdout.readline() == b"started\n"
        left = psutil.Process(node.pid).children(recursive=True)
        (control,) = [process for process in left if process.cmdline()[-1] == "control"]
        if ending == "kill the test":
            os.killpg(node.pid, signal.SIGKILL)
        elif ending == "kill the control process":
            control.kill()
            node.stdin.write(b"wait\n")
        output = node.communicate()[0]
    assert (b"ended with SIGKILL" in output) == (ending == "kill the control process")
    assert len(left) >= 3
    while any(process.is_running() and process.status() != psutil.STATUS_ZOMBIE for process in left):
        time.sleep(0.05)

import os
import py_compile
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest

from emulators.dialects import spec
from emulators.errors import EmulatorError
from emulators.harness import launchers
from emulators.registry import CLIS
from tests import clients


@pytest.fixture(autouse=True)
def _own_state(tmp_path, monkeypatch):
    monkeypatch.setenv("AGENTEMU_STATE", str(tmp_path / "state"))


@pytest.fixture
def package(tmp_path, monkeypatch):
    """A package of one module in place of ours, and an empty cache."""
    package = tmp_path / "checkout/emulators"
    package.mkdir(parents=True)
    (package / "dialects.py").write_text("def main(name, **_):\n    print('first', name)\n")
    monkeypatch.setattr(launchers, "PACKAGE", str(package))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "my cache"))
    return package


def output(*argv, **how):
    return subprocess.run(argv, capture_output=True, text=True, check=True, **how).stdout


@pytest.mark.parametrize("cli", CLIS)
def test_the_cached_and_the_checkouts_launchers(cli):
    for folder in (launchers.cached(), clients.ROOT / "bin"):
        assert spec(cli).version in output(Path(folder, cli), "--version")


def test_the_cache_is_reused_until_a_file_changes(package):
    first = launchers.cached()
    written = os.stat(f"{first}/pi")
    assert launchers.cached() == first
    assert os.stat(f"{first}/pi").st_ino == written.st_ino
    (package / "dialects.py").write_text("def main(name, **_):\n    print('other', name)\n")
    assert output(f"{launchers.cached()}/pi") == "other pi\n"
    assert output(f"{first}/pi") == "first pi\n"  # a run that is still going keeps its own


@pytest.mark.skipif(not hasattr(os, "ST_NOEXEC"), reason="only Linux tells of such a mount")
@pytest.mark.usefixtures("package")
def test_a_cache_that_cannot_execute_is_passed_over(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "statvfs", lambda path: SimpleNamespace(f_flag=os.ST_NOEXEC * ("my cache" in path)))
    folder = launchers.cached()
    shutil.rmtree(folder)
    assert not folder.startswith(str(tmp_path))


def test_data_and_bytecode_are_copied(package):
    (package / "host.mjs").write_text("// data")
    names = {path.name for path in Path(launchers.cached()).rglob("*")}
    assert {"host.mjs", f"dialects.{sys.implementation.cache_tag}.pyc"} <= names


@pytest.mark.usefixtures("package")
def test_many_writers_at_once():
    with ThreadPoolExecutor(12) as pool:
        (folder,) = set(pool.map(lambda _: launchers.cached(), range(12)))
    assert output(f"{folder}/codex") == "first codex\n"
    assert not [*Path(folder).rglob("*.tmp"), *Path(folder).rglob("draft-*")]


def test_old_copies_go(package, monkeypatch):
    monkeypatch.setattr(launchers, "COPIES_KEPT", 1)
    old = launchers.cached()
    os.utime(old, (0, 0))
    (package / "one.py").touch()
    recent = launchers.cached()
    (package / "two.py").touch()
    launchers.cached()
    assert os.path.exists(recent)
    assert not os.path.exists(old)


@pytest.mark.usefixtures("package")
@pytest.mark.parametrize("name", ["bin", "it's my $bin é"])
def test_an_interpreter_with_a_space_in_its_path(tmp_path, monkeypatch, name):
    spaced = tmp_path / "my python"
    spaced.symlink_to(os.path.realpath(sys.executable))
    realpath = os.path.realpath
    monkeypatch.setattr(os.path, "realpath", lambda path: str(spaced) if path == sys.executable else realpath(path))
    launchers.install(str(tmp_path / name))
    assert output(tmp_path / name / "claude") == "first claude\n"


def test_the_node_launcher_passes_on_output_and_status():
    launcher = [clients.node(), launchers.node_launcher(launchers.cached(), "pi")]
    assert output(*launcher, "-p", input="hello") == "ok\n"
    assert subprocess.run([*launcher, "--no-such-flag"], stdin=subprocess.DEVNULL).returncode == 1


def test_install_replaces_its_own_files_and_old_copy(package, tmp_path):
    launchers.install(str(tmp_path / "bin"))
    (package / "dialects.py").write_text("def main(name, **_):\n    print('other', name)\n")
    launchers.install(str(tmp_path / "bin"))
    shutil.rmtree(package)
    assert output(tmp_path / "bin/opencode") == "other opencode\n"
    assert len(list(tmp_path.glob("bin/.agentemu/lib-*"))) == 1


@pytest.mark.parametrize(
    "make",
    [
        lambda path: path.write_text("#!/bin/sh\n"),
        lambda path: path.symlink_to("nowhere"),
        lambda path: path.symlink_to(clients.ROOT / "bin/codex"),
        Path.mkdir,
    ],
    ids=["file", "broken link", "link to a launcher", "folder"],
)
def test_install_replaces_nothing_else(tmp_path, make):
    make(tmp_path / "codex")
    before = os.lstat(tmp_path / "codex")
    with pytest.raises(EmulatorError, match=r"nothing was installed.*codex"):
        launchers.install(str(tmp_path))
    assert os.listdir(tmp_path) == ["codex"]
    assert os.lstat(tmp_path / "codex").st_ino == before.st_ino


def test_bytecode_is_reused_only_for_modules_that_have_not_changed(package, monkeypatch):
    (package / "same.py").write_text("SAME = True\n")
    launchers.cached()
    (package / "dialects.py").write_text("from emulators.same import SAME\ndef main(name, **_):\n    print(SAME)\n")
    compiled, compile = [], py_compile.compile
    monkeypatch.setattr(py_compile, "compile", lambda path, *rest, **how: compiled.append(compile(path, *rest, **how)))
    assert output(f"{launchers.cached()}/pi") == "True\n"
    assert [Path(path).name.partition(".")[0] for path in compiled] == ["dialects"]


def test_a_launcher_can_import_yaml(package):
    (package / "dialects.py").write_text("import yaml\ndef main(name, **_):\n    print(yaml.safe_load('a: [1]'))\n")
    assert output(f"{launchers.cached()}/pi") == "{'a': [1]}\n"


@pytest.mark.parametrize(
    ("cli", "place", "replaced"),
    [
        ("qwen", "lib/node_modules/@qwen-code/qwen-code/cli.js", True),
        ("copilot", "lib/node_modules/@github/copilot/loader.js", True),
        ("grok", ".grok/bin/grok", True),
        ("copilot", "aws/copilot", False),
        ("grok", "lib/node_modules/grok-patterns/cli.js", False),
    ],
)
def test_a_later_emulator_replaces_the_real_cli_but_no_other_program(tmp_path, cli, place, replaced):
    program, link = tmp_path / place, tmp_path / "bin" / cli
    program.parent.mkdir(parents=True)
    program.write_text("#!/bin/sh\necho my own\n")
    program.chmod(0o755)
    link.parent.mkdir()
    link.symlink_to(program)
    env = os.environ | {"PATH": f"{link.parent}:{os.environ['PATH']}"}
    printed = output(sys.executable, "-m", "emulators", "run", "--", cli, "--version", env=env)
    assert spec(cli).version in printed if replaced else printed == "my own\n"


def test_a_script_keeps_a_later_name_for_its_own_command(tmp_path):
    script = tmp_path / "script.yaml"
    script.write_text("commands: [{run: copilot svc *, stdout: deployed}]")
    assert output(sys.executable, "-m", "emulators", "run", "-s", script, "--", "copilot", "svc", "ls") == "deployed"

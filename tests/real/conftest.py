import json
import subprocess

import pytest

from tests import clients


@pytest.fixture
def work(tmp_path, monkeypatch):
    """The current folder: a git repository, beside a throwaway HOME."""
    for name in ("work", "home"):
        (tmp_path / name).mkdir()
    subprocess.run(["git", "init", "-q", tmp_path / "work"], check=True)
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("PWD", str(tmp_path / "work"))
    monkeypatch.setenv("IS_SANDBOX", "1")
    return tmp_path / "work"


@pytest.fixture
def real_clis(work, monkeypatch):
    monkeypatch.setenv("PATH", clients.real_path())
    monkeypatch.setenv("HOME", str(work.parent / "home"))


@pytest.fixture
def script(tmp_path):
    def write(value):
        (tmp_path / "script.json").write_text(json.dumps(value))
        return str(tmp_path / "script.json")

    return write

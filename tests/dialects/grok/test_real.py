"""What keeps the real grok from doing harm under `--real`."""

import os
from pathlib import Path

from emulators.dialects.grok.real import observer
from emulators.real.observer import Launch


def test_nothing_in_the_users_home_can_be_reached_through_its_own(tmp_path, monkeypatch):
    monkeypatch.setattr(observer, "is_accounts_home", lambda folder: folder == str(tmp_path))
    (tmp_path / ".claude").mkdir()
    (tmp_path / ".bashrc").touch()
    (tmp_path / ".gitconfig").write_text("kept")
    launch = Launch([], {"HOME": str(tmp_path)}, os.getcwd(), 1, True, Path.cwd(), False, None, None)
    observer.GrokObserver().prepare(launch)
    home = Path(launch.env["HOME"])
    assert os.listdir(home) == [".gitconfig"]
    assert (home / ".gitconfig").read_text() == "kept" and not (home / ".gitconfig").is_symlink()

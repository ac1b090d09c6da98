import pytest


@pytest.fixture(autouse=True)
def _in_a_repository_of_its_own(tmp_path, monkeypatch):
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)

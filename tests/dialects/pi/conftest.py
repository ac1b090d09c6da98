import os

import pytest

from tests import clients
from tests.dialects.pi.driving import write_in_home


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def extension(agentemu, monkeypatch):
    """Writes an extension into pi's home."""
    monkeypatch.setenv("PATH", clients.with_node(os.environ)["PATH"])
    return lambda source, name="own.ts": write_in_home(f"extensions/{name}", source)

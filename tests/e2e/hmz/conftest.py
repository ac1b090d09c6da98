import pytest

from tests import clients
from tests.e2e.hmz.harness import AGENTS, Hmz


@pytest.fixture
def hmz(tmp_path, pytestconfig, monkeypatch):
    """With `pytest --real`, the same expectations are put to the real CLIs."""
    real = pytestconfig.getoption("agentemu_real")
    if real:
        monkeypatch.setenv("PATH", clients.real_path())
    return Hmz(tmp_path, real)


@pytest.fixture(params=AGENTS)
def cli(request):
    return request.param

import pytest

from tests.e2e.hmz.harness import AGENTS, Hmz


@pytest.fixture
def hmz(tmp_path):
    return Hmz(tmp_path)


@pytest.fixture(params=AGENTS)
def cli(request):
    return request.param

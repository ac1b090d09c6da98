"""Keeps the developer's own environment out of every test."""

import os
import signal
import sys

import pytest

from tests import wire

#: A variable that starts with one of these would change what an emulator, a real CLI or hmz does.
FOREIGN = ("AGENTEMU_", "ANTHROPIC_", "CLAUDE", "CODEX_", "HUMANIZE_", "IS_SANDBOX", "OPENAI_", "OPENCODE_", "PI_")
FOREIGN += ("COPILOT_", "GROK_", "QWEN_", "XAI_")


@pytest.fixture(autouse=True, scope="session")
def _own_environment():
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(FOREIGN)]:
            patch.delenv(name)
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # or each child compiles the package again
        patch.delenv("PWD", raising=False)  # opencode trusts it over its working folder
        # An orchestrator among the clients brings libtmux, whose pytest plugin fails to load in this pytest.
        patch.setenv("PYTEST_ADDOPTS", "-p no:libtmux")
        # This interpreter's `agentemu`, `python` and `pytest` are the ones that commands and scripts find.
        patch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
        yield


@pytest.fixture(autouse=True, scope="session")
def _own_signals():
    """`&` and `nohup` leave these ignored in every descendant, and tests stop their clients with them."""
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)  # unlike an ignored signal, a handler is not inherited


@pytest.fixture(params=wire.CLIS)
def agentemu_cli(request):
    """Unlike the package's own fixture of this name, it also gives the CLIs of later releases."""
    return request.param

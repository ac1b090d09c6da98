"""The surface table against grok's own help and manual, and the notices that it gives."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from emulators.dialects.grok import flags, surface, toolbox
from emulators.harness.harness import Harness
from emulators.real.serve import serve
from tests import clients, wire
from tests.dialects.grok.driving import events, grok, write


@pytest.fixture(scope="module")
def described(tmp_path_factory):
    """The real grok's help, the manual that its first turn unpacks, and that turn's tools."""
    folder = tmp_path_factory.mktemp("real")
    environ = {"PATH": clients.real_path(), "HOME": str(folder)}
    with Harness(None, folder / "state", real=True, environ=environ) as harness, serve(harness):

        def run(*words):
            options = {"env": harness.env, "cwd": folder, "stdin": subprocess.DEVNULL, "timeout": 120}
            return subprocess.check_output([harness.path("grok"), *words], **options)

        texts = {"help": run("--help").decode(), "agent": run("agent", "--help").decode()}
        texts["tools"] = wire.frames(run("-p", "hi", "--output-format", "streaming-json"))[0]["tools"]
        pages = Path(harness.env["GROK_HOME"], "docs/user-guide").glob("*.md")
        return texts | {page.stem[3:]: page.read_text() for page in pages}


def test_every_flag_and_subcommand_is_listed(described):
    for page, listed in (("help", flags.MAIN), ("agent", flags.AGENT)):
        named = set(re.findall(r"(?m)^ {2,6}(?:-\w, )?(--[\w-]+)", described[page]))
        assert len(named) > 10
        assert named <= set(re.split(r"[\s,=]", listed))
        assert {re.split("[,=]", flag)[0] for flag in listed.split()} <= surface.FLAGS.names.keys()
    commands = set(re.findall(r"(?m)^  ([\w-]+) ", described["help"].partition("Commands:")[2]))
    assert len(commands) > 10 and commands <= surface.SUBCOMMANDS.names.keys()


def test_every_tool_hook_event_and_section_of_the_config_is_listed(described):
    assert described["tools"] == toolbox.TOOLS and set(toolbox.TOOLS) == surface.TOOLS.names.keys()
    table = described["hooks"].partition("## Hook Events")[2].partition("###")[0]
    assert set(re.findall(r"(?m)^\| `(\w+)`", table)) == surface.HOOK_EVENTS.names.keys()
    sections = set(re.findall(r"(?m)^\| `(\w+)[^`]*` \| `", described["config-reference"]))
    assert len(sections) > 30 and sections <= {name.partition(".")[0] for name in surface.SETTINGS.names}


def hooks(event, **hook):
    return {"hooks": {event: [{"hooks": [{"type": "command", "command": "exit 0"} | hook]}]}}


SAY = {"say": "Done."}
CASES = {
    "flag --sandbox": (["--sandbox", "strict"], {}, []),
    "flag --permission-mode=auto": (["--permission-mode", "auto"], {}, []),
    "the name Bash in a list of tools": (["--tools", "Bash"], {}, []),
    "setting sandbox": ([], {"$home/config.toml": "[sandbox]\nprofile = 'strict'"}, []),
    "file requirements.toml": ([], {"$home/requirements.toml": ""}, []),
    "file .mcp.json": (["--trust"], {".mcp.json": {}}, []),
    "file ~/.claude/settings.json": ([], {"../.claude/settings.json": hooks("Stop")}, []),
    "hook event SubagentStop": ([], {"$home/hooks/a.json": hooks("SubagentStop")}, []),
    "hook field type=http": ([], {"$home/hooks/a.json": hooks("Stop", type="http")}, []),
    "tool web_search": ([], {}, [{"tool": {"name": "web_search"}, "expect": "refused"}]),
    "compaction": ([], {}, [{"compact": "So far."}]),
    "a subagent or a task in the background": ([], {}, [{"shell": "ls", "background": True, "expect": "refused"}]),
    "the verdict on the files that `od .env` touches": (
        ["--yolo", "--deny", "Read(.env)"],
        {".env": ""},
        [{"shell": "od .env"}],
    ),
}


@pytest.mark.parametrize("notice", CASES)
def test_what_is_not_emulated_says_so(agentemu, notice):
    words, files, steps = CASES[notice]
    for path, content in files.items():
        write(path, content)
    agentemu.script({"default": {"steps": [*steps, SAY]}})
    assert grok("-p", "go", *words).stdout == "Done.\n"
    assert events(agentemu, "unemulated", "what") == [notice]


def test_a_plain_run_has_no_notice(agentemu):
    write("$home/config.toml", "[cli]\ninstaller = 'npm'\n[ui]\ntheme = 'dark'\n[marketplace]\nsources = []")
    write(".mcp.json", {})  # in a project that is not trusted
    agentemu.script(
        {"default": {"steps": [{"shell": "git status || true"}, {"write": {"path": "a", "content": ""}}, SAY]}}
    )
    assert grok("-p", "go", "--always-approve", "--no-auto-update", "--sandbox", "off").stdout == "Done.\n"
    assert events(agentemu, "unemulated", "what") == [] and os.path.exists("a")


def test_a_program_that_a_login_shell_may_not_find_gets_a_notice(agentemu, monkeypatch):
    for name in ("uname", "own-tool"):
        write(f"bin/{name}", "#!/bin/sh\n")
        os.chmod(f"bin/{name}", 0o755)
    steps = [{"shell": "own-tool; bin/uname; ls; date"}, {"shell": "true && uname -a"}, SAY]
    agentemu.script({"commands": [{"run": "date", "stdout": "today"}], "default": {"steps": steps}})
    monkeypatch.setenv("PATH", f"{os.getcwd()}/bin:{os.environ['PATH']}")
    assert grok("-p", "go", "--always-approve").stdout == "Done.\n"
    assert events(agentemu, "unemulated", "what") == ["a login shell's PATH, which may find another `uname`"]


@pytest.mark.parametrize("words", [[], ["fix it"], ["agent", "serve"], ["login"]])
def test_a_mode_that_is_not_emulated_is_refused(agentemu, words):
    done = grok(*words)
    assert done.returncode == 2 and "is not emulated" in done.stderr
    agentemu.allow("error")

"""codex's sandbox modes, and the engine's sandbox under them."""

import os
import socket
import sys
from pathlib import Path

import pytest

from emulators.dialects.codex import flags, oneshot
from emulators.engine.process import Process
from emulators.runtime import waiting
from emulators.toolkit import sandbox
from tests.dialects.codex.driving import codex, events
from tests.wire import frames, said

needs_sandbox = pytest.mark.skipif(bool(sandbox.missing()), reason=str(sandbox.missing()))
WRITES = ["touch new", "echo more >> old", ": > old", "rm old", "mv old new", "mkdir new", "ln -s old new"]


def boxed(network=False, **paths):
    return sandbox.Sandbox({"/": "read"} | {os.path.realpath(path): paths[path] for path in paths}, network)


@pytest.fixture(params=["with mounts", "alone"])
def run(request, monkeypatch):
    """Runs a command with all that the machine has, and as it would inside a client's own sandbox."""
    if request.param == "alone":
        monkeypatch.setattr(sandbox, "_has_mounts", lambda: False)
    Path("old").write_text("text")
    return lambda box, line: box.start(["/bin/sh", "-c", line], os.getcwd(), os.environ).finish(waiting.wait, 60)


@needs_sandbox
def test_a_command_reads_and_cannot_write(run):
    assert run(boxed(), "cat old; echo quiet > /dev/null").out.text == "text"
    assert [line for line in WRITES if run(boxed(), line).status == 0] == []
    assert (sorted(os.listdir()), Path("old").read_text()) == ([".git", "old"], "text")


@needs_sandbox
def test_it_writes_only_where_it_may(run):
    Path("open/a").mkdir(parents=True)
    Path("open/way-out").symlink_to("../old")
    box = boxed(open="write", absent="write")
    assert run(box, "cd open && touch a/file && mv a/file . && rm file").status == 0
    assert run(box, "echo more >> open/way-out").status != 0


@needs_sandbox
def test_a_file_stays_denied_when_the_temporary_folder_is_denied_too(monkeypatch):
    if not sandbox._has_mounts():
        pytest.skip("this machine has no mount namespaces")
    Path("a-temporary").mkdir()
    Path("secret").write_text("text")
    monkeypatch.setattr(sandbox.tempfile, "tempdir", os.path.realpath("a-temporary"))
    box = boxed(**{"a-temporary": "deny", "secret": "deny"})
    done = box.start(["cat", "secret"], os.getcwd(), os.environ).finish(waiting.wait, 60)
    assert (done.status, "Permission denied" in done.out.text) == (1, True)


@pytest.mark.parametrize(("workspace", "noticed"), [("read", True), ("write", False)])
def test_a_denied_file_in_a_denied_folder_gets_a_notice_where_it_stops_the_real_sandbox(agentemu, workspace, noticed):
    Path("src").mkdir()
    Path("src/c.env").touch()
    agentemu.script({"turns": [{"reply": "hi"}]})
    paths = f'{{"."="{workspace}", src="deny", "*/*.env"="deny"}}'
    profile = f'permissions.own={{extends=":read-only", filesystem={{":workspace_roots"={paths}}}}}'
    events("-c", "default_permissions=own", "-c", profile, "go")
    assert ("sandbox fails to start" in str(agentemu.events)) is noticed


@needs_sandbox
@pytest.mark.parametrize("network", [True, False])
def test_the_network_is_cut_unless_it_is_allowed(run, network):
    if not sandbox.cuts_network():
        pytest.skip("there is no filter for this processor")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        program = f"import socket; socket.create_connection({listener.getsockname()})"
        assert (run(boxed(network), f'"{sys.executable}" -c "{program}"').status == 0) is network


@needs_sandbox
@pytest.mark.parametrize(
    ("argv", "made"),
    [
        ("-s read-only", []),
        ("-s workspace-write", ["work/by-patch", "work/by-shell"]),
        (
            "-s workspace-write --add-dir ../other",
            ["other/by-patch", "other/by-shell", "work/by-patch", "work/by-shell"],
        ),
    ],
)
def test_the_modes(agentemu, argv, made):
    steps = []
    for folder in ("work", "other"):
        Path(folder).mkdir()
        steps += [
            {"shell": f"touch ../{folder}/by-shell"},
            {"write": {"path": f"../{folder}/by-patch", "content": "x"}},
        ]
    agentemu.script({"turns": [{"steps": steps}]})
    closed = [f"-csandbox_workspace_write.exclude_{name}=true" for name in ("slash_tmp", "tmpdir_env_var")]
    events("-C", "work", *closed, *argv.split(), "go")
    assert sorted(map(str, Path().glob("*/by-*"))) == made


@needs_sandbox
def test_the_probe_passes_output_and_status_on(agentemu):
    done = codex("sandbox", "--enable", "use_legacy_landlock", "--", "sh", "-c", "echo out; echo err >&2; exit 3")
    assert (done.returncode, done.stdout, done.stderr) == (3, "out\n", "err\n")


def test_with_no_sandbox_a_command_is_refused_and_the_client_is_told(agentemu, monkeypatch, capfd):
    agentemu.script({"turns": [{"steps": [{"shell": "touch made", "if_refused": [{"say": "refused"}]}]}]})
    monkeypatch.setattr(sandbox, "missing", lambda: "there is none")
    monkeypatch.setattr(Process, "on_signal", lambda *_: None)
    monkeypatch.setattr(Process, "read_input", lambda *_, **__: None)
    process = Process("codex", os.environ["AGENTEMU_STATE"], os.environ["AGENTEMU_SCRIPT"], None)
    assert oneshot.run(process, *flags.parse(["exec", "--json", "-s", "workspace-write", "go"])) == 0
    printed = frames(capfd.readouterr().out.encode())
    assert printed[2]["item"]["message"].endswith("the workspace-write sandbox cannot be set up, since there is none")
    assert said(printed) == ["refused"]
    assert not Path("made").exists()

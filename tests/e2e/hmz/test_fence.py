"""hmz's permission levels, and what a run leaves of the user's own."""

import os
import shutil
import subprocess

import pytest

from tests import clients
from tests.e2e.hmz.harness import AGENTS

#: A user namespace gives the other kind of user, who can still read this checkout.
OTHER = 54321 if os.getuid() == 0 else 0
AS_OTHER = ["unshare", "--user", f"--map-user={OTHER}", f"--map-group={OTHER}"]


#: CI plays every combination. Elsewhere, each CLI meets each kind of user and of network once.
CASES = [("root", "all"), ("ordinary", "none")]
if os.environ.get("CI") == "true":
    CASES += [("root", "none"), ("ordinary", "all")]


@pytest.mark.parametrize(("user", "online"), CASES)
def test_every_level_gets_its_script_and_only_writers_write(hmz, cli, user, online):
    if online == "none" and not clients.hmz_can_fence(offline=True):
        clients.missing("hmz cannot cut the network here: it needs Linux 6.7 and a Python with os.pidfd_open")
    become = [] if (user == "root") == (os.getuid() == 0) else AS_OTHER
    if become and not (shutil.which("unshare") and subprocess.run([*become, "true"]).returncode == 0):
        clients.missing("this system gives no user namespaces")
    steps = [
        {"write": {"path": {"template": "written-{1}"}, "content": "x"}},
        {"shell": {"template": "touch touched-{1}"}},
        {"say": {"template": "at {1}"}},
    ]
    script = [{"when": {"regex": r"go (\S+)"}, "steps": steps, "times": 10}]
    run = hmz.call([*become, *hmz.wrapper(script), *hmz.command("levels", cli, params=f"online={online}")])
    levels = [level for level, _ in run.saw]
    assert run.saw == [[level, f"at {level}"] for level in levels]
    assert len(set(levels)) == len(run.events("prompt")) == 10
    writers = [level for level in levels if level.startswith("all-")]
    assert run.field("prompt", "read_only") == [level not in writers for level in levels]
    made = {f"{how}-{level}" for how in ("written", "touched") for level in writers}
    assert {path.name for path in hmz.work.iterdir() if path.is_file()} == made


def test_the_users_homes_are_untouched(hmz, tmp_path):
    home = tmp_path / "home"
    homes = {
        "CLAUDE_CONFIG_DIR": ".claude",
        "CODEX_HOME": ".codex",
        "PI_CODING_AGENT_DIR": ".pi/agent",
        "HUMANIZE_HOME": ".hmz",
        "XDG_DATA_HOME": ".local/share",
        "XDG_CONFIG_HOME": ".config",
    }
    for name in homes.values():
        (home / name).mkdir(parents=True)
        (home / name / "settings.json").write_text("not even JSON")

    def files():
        return {
            path: path.read_bytes() for name in homes.values() for path in (home / name).rglob("*") if path.is_file()
        }

    before = files()
    env = os.environ | {"HOME": str(home)} | {variable: str(home / name) for variable, name in homes.items()}
    roles = {cli: cli for cli in AGENTS}
    run = hmz.run([{"reply": "ok", "times": 4}], "turns:crowd", roles, params="sessions=1,turns=1", env=env)
    assert run.saw == ["ok"] * 4
    assert files() == before

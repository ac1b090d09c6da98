"""Which stored plan is used, and where plans are kept."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import emulators
from emulators.script import source
from tests import wire


@pytest.fixture
def script(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (tmp_path / "s.yaml").write_text("turns: [{when: {regex: h.llo}, reply: first}, {reply: second}]")
    return tmp_path / "s.yaml"


def test_a_changed_compiler_of_the_same_version_compiles_again(script, tmp_path):
    copy = shutil.copytree(Path(emulators.__file__).parent, tmp_path / "emulators", ignore=lambda *_: ["dialects"])
    code = "from emulators.script import source; print(source.PlanSource('s.yaml', 'state').current().seed)"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path) == b"None\n"
    compiler = copy / "script/builder.py"
    compiler.write_text(compiler.read_text().replace('given.get("seed")', '"new"'))
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path) == b"new\n"


def test_an_older_compilers_pinned_plan_is_replaced_and_its_counts_are_kept(script, tmp_path):
    state = tmp_path / "state"
    run = [sys.executable, "-m", "emulators", "run", "-s", script, "--state", state, "--", "pi", "-p", "hello"]
    assert subprocess.check_output(run, input=b"") == b"first\n"
    plan = json.loads((state / "plan.json").read_text())
    journal = (state / "journal.jsonl").read_text().replace(plan["turns"][0]["id"], "older.1")
    (state / "journal.jsonl").write_text(journal.replace('"plan":"', '"plan":"older'))
    (state / "tally.json").unlink(missing_ok=True)
    del plan["compiler"]
    plan["turns"][0]["id"], plan["turns"][1]["steps"][0]["text"] = "older.1", "stale"
    (state / "plan.json").write_text(json.dumps(plan))
    assert subprocess.check_output(run, input=b"") == b"second\n"
    assert source.pinned(str(state)).data["compiler"] == source.compiler_id()


def test_a_launcher_knows_its_compiler_without_reading_it(agentemu):
    [stored] = Path(agentemu.path("pi")).parent.glob(".agentemu/lib-*/emulators/script/compiler.id")
    assert stored.read_text() == source.compiler_id()


def test_a_turn_that_tries_no_regex_does_not_import_re(agentemu):
    agentemu.script({"turns": [{"when": {"regex": r"ticket (\d+)"}, "reply": "no"}, {"reply": "yes"}]})
    agentemu.allow("unused")
    command = [sys.executable, "-IS", "-X", "importtime", agentemu.path("pi"), *wire.ONE_SHOT["pi"]]
    done = subprocess.run(command, input=b"hello", capture_output=True)
    assert wire.said(wire.frames(done.stdout)) == ["yes"]
    assert b"re" not in [line.split(b"|")[-1].strip() for line in done.stderr.splitlines()]


@pytest.mark.parametrize("cache", ["", "relative"])
def test_without_a_home_nothing_is_cached_in_the_working_folder(script, tmp_path, monkeypatch, cache):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("HOME", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", cache)
    monkeypatch.setattr("pwd.getpwuid", {}.__getitem__)
    plan = source.PlanSource("s.yaml", "state").current()
    source.cache("s.yaml", plan.data)
    assert sorted(os.listdir()) == ["s.yaml", "state"]

"""`opencode run`, in what the conform scenarios cannot show: the script's own keys, the journal and bad input."""

import json
import os
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests import clients
from tests.dialects.opencode.driving import opencode, run, states, texts


def query(sql):
    with closing(
        sqlite3.connect(f"file:{os.environ['XDG_DATA_HOME']}/opencode/opencode.db?mode=ro", uri=True)
    ) as store:
        return store.execute(sql).fetchall()


@pytest.mark.parametrize(
    ("when", "argv", "env"),
    [
        ({"model": "claude-haiku-*"}, ["-m", "anthropic/claude-haiku-4-5"], {}),
        ({"model": "openai/gpt-5.5"}, ["--model=openai/gpt-5.5"], {}),
        ({"effort": "high"}, ["--variant", "high"], {}),
        ({"read_only": True}, ["--agent", "plan"], {}),
        ({"read_only": True}, [], {"OPENCODE_PERMISSION": {"edit": "deny"}}),
        (
            {"system": "Be kind"},
            ["--agent", "kind"],
            {"OPENCODE_CONFIG_CONTENT": {"agent": {"kind": {"prompt": "Be kind."}}}},
        ),
        ({"cwd": "*/sub"}, ["--dir", "sub"], {}),
    ],
)
def test_when_sees_what_the_client_asked_for(agentemu, work, when, argv, env):
    (work / "sub").mkdir()
    agentemu.script({"turns": [{"when": when, "reply": "matched"}], "default": {"reply": "other"}})
    assert texts(run()) == ["other"]
    assert texts(run(*argv, **env)) == ["matched"]


def test_rules_that_allow_only_the_working_folder_are_not_read_only(agentemu, work):
    agentemu.script({"turns": [{"when": {"read_only": False}, "reply": "may write"}]})
    rules = {"edit": {"*": "deny", f"{os.path.relpath(work, '/')}/*": "allow"}}
    assert texts(run(OPENCODE_PERMISSION=rules)) == ["may write"]


def test_pwd_wins_over_the_working_directory(agentemu, tmp_path):
    run(PWD=str(tmp_path))
    assert agentemu.sessions[0].cwd == str(tmp_path.resolve())


def test_a_prompt_that_ends_in_a_schema_is_answered_in_text(agentemu):
    agentemu.script({"turns": [{"when": {"schema": True}, "reply": {"good": True}}]})
    assert texts(run(prompt='Answer so:\n\n{"type": "object"}')) == ['{"good":true}']


def test_a_miss_is_a_request_that_was_rejected_for_good(agentemu):
    agentemu.script({"turns": []})
    agentemu.expect("miss")
    done = opencode("run", "--format", "json", "surprise")
    error = json.loads(done.stdout)["error"]
    assert (done.returncode, error["name"], error["data"]["isRetryable"]) == (1, "APIError", False)
    assert "surprise" in error["data"]["message"]


def test_the_scripts_cost_wins_over_the_list_price(agentemu):
    agentemu.script({"turns": [{"reply": "a", "usage": {"input": 5, "cost": 1.5}}]})
    assert run()[-1]["part"]["cost"] == 1.5


@pytest.mark.parametrize(
    ("step", "shown"),
    [
        ({"shell": "touch made", "output": "fine"}, {"output": "fine", "title": "touch made"}),
        (
            {"shell": "touch made", "output": "bad", "failed": True},
            {"status": "completed", "metadata": {"output": "bad", "exit": 1, "truncated": False}},
        ),
        ({"write": {"path": "made", "content": "x"}, "output": "fine"}, {"status": "completed", "output": "fine"}),
        ({"edit": {"path": "made", "old": "a", "new": "b"}, "output": "fine"}, {"status": "completed"}),
        ({"read": "made", "output": "gone", "failed": True}, {"status": "error", "error": "gone"}),
        ({"tool": {"name": "webfetch", "input": {"url": "https://a.invalid"}}, "output": "page"}, {"output": "page"}),
    ],
)
def test_a_given_output_is_shown_and_nothing_runs(agentemu, work, step, shown):
    agentemu.script({"turns": [{"steps": [step]}]})
    [state] = states(run())
    assert {key: state[key] for key in shown} == shown
    assert list(work.iterdir()) == []


@pytest.mark.parametrize(
    ("permission", "step", "said"),
    [
        ({"bash": "deny"}, {"shell": "true"}, "refused"),
        ({"bash": {"rm *": "deny"}}, {"shell": "true && echo $(rm x)", "output": "no"}, "refused"),
        ({"bash": {"a[b]": "deny"}}, {"shell": "a[b]"}, "refused"),
        ({"bash": {"tr[u]e*": "deny"}}, {"shell": "true"}, "went on"),
        ({}, {"ask": {"question": "Which?", "options": ["a"]}}, "refused"),
        ({}, {"shell": "false"}, "failed"),
        ({}, {"edit": {"path": "missing", "old": "a", "new": "b"}}, "failed"),
        ({}, {"tool": {"name": "read", "input": {"filePath": "a\0b"}}}, "failed"),
        ({}, {"tool": {"name": "write", "input": {"filePath": "a\0b", "content": ""}}}, "failed"),
        ({}, {"tool": {"name": "grep", "input": {"pattern": "("}}}, "failed"),
        ({}, {"tool": {"name": "bash", "input": {"command": "sleep 60", "timeout": 1}}}, "failed"),
        ({}, {"tool": {"name": "apply_patch", "input": {}}}, "refused"),
        ({}, {"tool": {"name": "webfetch", "input": {"url": "https://a.invalid"}}}, "failed"),
    ],
)
def test_a_calls_outcome_picks_the_branch(agentemu, permission, step, said):
    branches = {"if_refused": [{"say": "refused"}], "if_failed": [{"say": "failed"}]}
    agentemu.script({"turns": [{"steps": [step | branches, {"say": "went on"}]}]})
    assert texts(run(OPENCODE_PERMISSION=permission)) == [said]
    assert [tool.allowed for tool in agentemu.tools] == [said != "refused"]


def test_glob_and_grep_search_the_files(agentemu, work):
    (work / "src").mkdir()
    (work / "src/a.py").write_text("one\ntwo\n")
    (work / "b.txt").write_text("two\n")
    steps = [("glob", {"pattern": "*.{py,js}"}), ("grep", {"pattern": "t.o", "include": "src/*"})]
    agentemu.script({"turns": [{"steps": [{"tool": {"name": name, "input": input}} for name, input in steps]}]})
    found = [state["output"] for state in states(run())]
    assert found == [f"{work}/src/a.py", f"Found 1 matches\n{work}/src/a.py:\n  Line 2: two\n"]


def test_a_gpt_model_writes_and_edits_by_patch(agentemu, work):
    moving = "*** Begin Patch\n*** Update File: b\n*** Move to: c\n@@\n-x\n+y\n*** End Patch"
    (work / "b").write_text("x\n")
    steps = [
        {"write": {"path": "a", "content": "one two"}},
        {"edit": {"path": "a", "old": "two", "new": "2"}},
        {"tool": {"name": "apply_patch", "input": {"patchText": moving}}},
    ]
    agentemu.script({"turns": [{"steps": steps}]})
    kinds = [state["metadata"]["files"][0]["type"] for state in states(run("-m", "openai/gpt-5.5"))]
    assert kinds == ["add", "update", "move"]
    assert {path.name: path.read_text() for path in work.iterdir()} == {"a": "one 2", "c": "y\n"}


def test_a_steps_snapshot_is_gits_hash_of_the_files(agentemu, work):
    subprocess.run([*clients.GIT, "init", "-q"], check=True)
    making = "mkdir -p a/b; echo 1 > a/b/c; echo 2 > a.b; ln -s a.b l; echo ign > .gitignore; touch ign x; chmod +x x"
    agentemu.script({"turns": [{"steps": [{"shell": making}]}]})
    snapshot = run()[-1]["part"]["snapshot"]
    subprocess.run([*clients.GIT, "add", "-A"], check=True)
    assert snapshot == subprocess.check_output([*clients.GIT, "write-tree"], text=True).strip()


def test_the_scripts_version_and_models_replace_the_built_in_ones(agentemu):
    agentemu.script({"clis": {"opencode": {"version": "9.9.9", "models": ["acme/small"]}}, "default": {"reply": "a"}})
    assert (opencode("--version").stdout, opencode("models").stdout) == ("9.9.9\n", "acme/small\n")
    assert texts(run()) == ["a"]
    assert run("-m", "anthropic/claude-sonnet-4-5")[0]["error"]["name"] == "UnknownError"
    assert query("select distinct version from session") == [("9.9.9",)]


def test_logged_out_it_has_only_the_free_models(agentemu):
    assert "2 credentials" in opencode("auth", "list").stdout
    agentemu.script({"clis": {"opencode": {"logged_in": False}}})
    assert "0 credentials" in opencode("auth", "list").stdout
    assert opencode("models").stdout == "opencode/big-pickle\n"
    assert run("-m", "anthropic/claude-sonnet-4-5")[0]["error"]["name"] == "UnknownError"
    assert run()[0]["error"]["name"] == "ProviderAuthError"


@pytest.mark.parametrize(
    "argv", [[], ["web"], ["auth", "login"], ["run", "--attach", "http://127.0.0.1:1", "a"], ["export"]]
)
def test_what_is_not_emulated_says_so(agentemu, argv):
    agentemu.expect("error")
    done = opencode(*argv)
    assert (done.returncode, "is not emulated" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    "content",
    ["[]", "3", '{"mcp": {"a": {"command": "x"}}}', '{"agent": {"a": 1}}', '{"model": "{file:missing}"}', "[" * 10**5],
    ids=lambda text: text[:20],
)
def test_a_broken_config_is_named(agentemu, work, content):
    (work / "opencode.json").write_text(content)
    done = opencode("run", "hello")
    assert (done.returncode, done.stdout) == (1, "")
    assert f"at {work}/opencode.json" in done.stderr


def test_a_config_may_have_a_byte_order_mark_comments_and_included_files(agentemu, work):
    (work / "model.txt").write_text("anthropic/claude-haiku-4-5\n")
    text = '\ufeff{/* a, */ "url": "http://a//b,}",\r\n// {file:gone}\r\n"model": "{file:model.txt}", // last\r\n}'
    (work / "opencode.jsonc").write_text(text)
    assert "claude-haiku-4-5" in opencode("run", "hello").stderr


def test_a_fork_leaves_its_source_alone_and_is_journalled(agentemu):
    source = run(prompt="one")[0]["sessionID"]
    fork = run("--session", source, "--fork", prompt="two")[0]["sessionID"]
    assert [(session.id, session.forked_from) for session in agentemu.sessions] == [(source, None), (fork, source)]
    assert dict(query("select session_id, count(*) from message group by 1")) == {source: 2, fork: 4}


def test_many_processes_share_a_new_store(agentemu):
    with ThreadPoolExecutor(24) as pool:
        answers = list(pool.map(lambda number: texts(run(prompt=f"number {number}")), range(24)))
    assert answers == [["ok"]] * 24
    assert query("select count(*), count(distinct session_id) from message") == [(48, 24)]


def test_a_prompt_is_stored_before_the_model_answers(agentemu):
    agentemu.script({"turns": [{"steps": [{"exit": "SIGKILL"}]}, {"when": {"turn": 2}, "reply": "again"}]})
    assert opencode("run", "first").returncode == -9
    assert texts(run("--continue")) == ["again"]


def test_the_store_keeps_no_secret_and_takes_any_bytes(agentemu):
    subprocess.run(
        ["opencode", "run", b"hunter2hunter2\xff"],
        stdin=subprocess.DEVNULL,
        check=True,
        env=os.environ | {"MY_TOKEN": "hunter2hunter2"},
    )
    stored = str(query("select title, data from session join part on part.session_id = session.id"))
    assert "[MY_TOKEN]" in stored
    assert "hunter2" not in stored


def test_a_damaged_store_is_named(agentemu, tmp_path):
    agentemu.expect("error")
    (tmp_path / "opencode").mkdir()
    (tmp_path / "opencode/opencode.db").write_text("not a database" * 100)
    done = opencode("run", "hello", XDG_DATA_HOME=str(tmp_path))
    assert done.returncode == 1
    assert f"cannot use the session store {tmp_path}/opencode/opencode.db" in done.stderr


def test_deleting_a_session_leaves_none_of_its_rows(agentemu):
    todo = {"content": "Test", "status": "pending", "priority": "high"}
    agentemu.script({"turns": [{"steps": [{"tool": {"name": "todowrite", "input": {"todos": [todo]}}}]}]})
    session = run()[0]["sessionID"]
    assert all(query(f"select * from {table}") for table in ("session", "message", "part", "todo"))
    opencode("session", "delete", session)
    assert not any(query(f"select * from {table}") for table in ("session", "message", "part", "todo"))

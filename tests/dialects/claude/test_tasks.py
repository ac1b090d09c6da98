"""Tasks in the background, where a script has to know a task's id, or a process has to be watched."""

import os
import re
import signal
from pathlib import Path

from emulators.report import snapshot
from emulators.runtime import waiting
from tests import wire


def test_a_function_reads_the_output_of_a_task_and_stops_it(agentemu, claude):
    def play(request):
        started = yield {"shell": "echo so far; sleep 120", "background": True}
        id, path = re.search(r"ID: (\w+)\. .* to: (\S+)\. ", started.output).groups()
        yield {"shell": f"until grep -q far {path}; do sleep 0.05; done"}
        stop = {"tool": {"name": "TaskStop", "input": {"task_id": id}}}
        assert not (yield stop).failed
        assert (yield stop).failed
        return (yield {"read": path}).output

    agentemu.script({"turns": [{"call": play}]})
    frames = claude.frames("--allowedTools", "Bash")
    assert [frame["result"] for frame in frames if frame["type"] == "result"] == ["1\tso far\n2\t\n3\t[killed]\n4\t"]
    assert "stopped" in [frame["status"] for frame in frames if frame.get("subtype") == "task_notification"]


def test_a_notification_during_a_turn_takes_no_entry(agentemu, claude):
    hooks = {"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "cat >> prompts"}]}]}}

    def play(request):
        yield {"shell": "exit 3", "background": True}
        while (yield {"shell": "grep -q task-notification prompts"}).failed:
            pass
        return "seen"

    agentemu.script(
        {"turns": [{"call": play}, {"when": {"prompt": "task-notification"}, "reply": "no", "optional": True}]}
    )
    assert wire.said(claude.frames("--allowedTools", "Bash", "--settings", hooks)) == ["seen"]
    assert "failed with exit code 3" in (claude.folder / "prompts").read_text()


def test_a_signal_ends_a_process_that_waits_for_a_task(agentemu, claude):
    command = f"kill -{signal.SIGTERM.value} $CLAUDE_PID; sleep 120"
    agentemu.script({"default": {"steps": [{"shell": f"echo $$ > pid; {command}", "background": True}, {"say": "a"}]}})
    assert (
        claude.run("-p", "go", "--dangerously-skip-permissions", env=os.environ | {"IS_SANDBOX": "1"}).returncode == 143
    )
    status = Path(f"/proc/{(claude.folder / 'pid').read_text().strip()}/cmdline")
    for _ in range(6000):
        if not status.exists() or not status.read_bytes():
            return
        waiting.wait(waiting.never, 0.01)
    raise AssertionError("the command still runs")


def test_subagents_that_run_at_once_keep_their_own_modes(agentemu, claude):
    agents = {"editor": {"description": "Edits.", "prompt": "Edit.", "permissionMode": "acceptEdits"}}
    editor = [{"write": {"path": "started", "content": "a"}}, {"wait": {"file": "tried"}}, {"say": "a"}]
    other = [{"wait": {"file": "started"}}, {"write": {"path": "b", "content": "b"}, "expect": "refused"}]
    other += [{"shell": "touch tried"}, {"say": "b"}]
    calls = [
        {"subagent": {"name": "one", "type": "editor", "task": "Edit.", "steps": editor}},
        {"subagent": {"name": "two", "task": "Try.", "steps": other}},
    ]
    agentemu.script({"default": {"steps": [{"parallel": calls}, {"say": "done"}]}})
    assert wire.said(claude.frames("--agents", agents, "--allowedTools", "Bash(touch *)")) == ["done"]
    assert sorted(os.listdir(claude.folder)) == ["started", "tried"]


def test_a_to_do_list_with_a_broken_file_or_no_folder_ends_no_run(agentemu, claude):
    folder = "$CLAUDE_CONFIG_DIR/tasks"
    steps = [
        {"shell": f"""mkdir -p {folder}/mine; echo '{{"id": "1", "blockedBy": 4}}' > {folder}/mine/1.json"""},
        {"tool": {"name": "TaskList"}},
        {"shell": f"rm {folder}/mine/1.json; rmdir {folder}/mine; touch {folder}/mine"},
        {"plan": [{"text": "Build"}], "expect": "failed"},
        {"say": "done"},
    ]
    agentemu.script({"default": {"steps": steps}})
    results = claude.results(
        "--allowedTools", "Bash,TaskList", "--settings", {"env": {"CLAUDE_CODE_TASK_LIST_ID": "mine"}}
    )
    assert results[1]["content"] == "No tasks found"
    assert results[3]["is_error"] and "tasks/mine" in results[3]["content"]


def test_a_snapshot_has_none_of_a_notifications_ids(agentemu, claude):
    steps = [{"shell": "until [ -e go ]; do sleep 0.05; done", "background": True}, {"say": "started"}]
    hooks = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "touch go"}]}]}}
    agentemu.script({"turns": [{"when": {"prompt": "task-notification"}, "reply": "ended"}, {"steps": steps}]})
    assert wire.said(claude.frames("--allowedTools", "Bash", "--settings", hooks)) == ["started", "ended"]
    assert re.search(r"<task-notification>\n[ |]+<status>completed", snapshot.render(str(agentemu.state)))

"""What two of claude's threads do at the same moment. Each test forces an order that a busy machine may give them."""

import threading
from unittest.mock import MagicMock

from emulators.dialects.claude import models, usage
from emulators.dialects.claude.hooks import event
from emulators.dialects.claude.hooks.results import HookAnswer
from emulators.dialects.claude.hooks.sources import ConfiguredHook, HookOrigin
from emulators.dialects.claude.tasks import board
from emulators.engine.events import Usage
from emulators.runtime import waiting


def test_totals_are_reported_while_a_subagent_adds_its_model(monkeypatch):
    totals, traits = usage.Totals(0), models.traits
    totals.add("main", Usage(1, 1))
    monkeypatch.setattr(models, "traits", lambda model: totals.add("subagent", Usage(1, 1)) or traits(model))
    assert list(totals.report(totals.by_model)) == ["main"]
    assert list(totals.by_model) == ["main", "subagent"]


def test_a_hook_that_ends_just_as_another_decides_is_journalled(monkeypatch):
    is_ending, decided, journalled = threading.Event(), threading.Event(), []

    def run(running):
        running.wait(lambda: True)
        if running.hook.label == "late":
            return HookAnswer()
        is_ending.wait(60)
        return HookAnswer({"decision": "block"})

    def report(running, answer):
        if running.hook.label == "late":
            is_ending.set()
            decided.wait(60)
        return ""

    monkeypatch.setattr(event, "load", lambda *_: run)
    monkeypatch.setattr(event, "_report", report)
    monkeypatch.setattr(event.journal, "record", lambda running, *_: journalled.append(running.hook.label))
    hooks = [ConfiguredHook({"type": "command", "command": name}, None, HookOrigin("")) for name in ("late", "blocks")]
    payload = {"hook_event_name": "UserPromptSubmit"}
    assert event.ClaudeHookEvent(MagicMock(), MagicMock(), None, payload, waiting.wait).run(hooks).blocked
    decided.set()
    waiting.wait(lambda: len(journalled) == 2, 60)
    assert journalled == ["blocks", "late"]


def test_the_process_waits_for_a_stopped_task_to_journal_its_end(tmp_path):
    tasks, ended = board.TaskBoard(MagicMock(), MagicMock()), []
    task = MagicMock(output_file=str(tmp_path / "output"))

    def run():
        waiting.wait(waiting.never, 0.1)
        ended.append(True)

    tasks.add(task, run)
    tasks.stop([task], "parent")
    tasks.wait_for_all()
    assert ended

import os
import time

from emulators.script import source
from emulators.state import folder


def test_a_new_default_state_removes_only_old_idle_ones(tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "user_root", lambda: str(tmp_path))
    monkeypatch.setattr(folder, "DEFAULTS_KEPT", 1)
    for name, idle in {"script-new": 0, "script-recent": 60, "script-old": 7200, "live-old": 7200}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / folder.JOURNAL).touch()
        os.utime(tmp_path / name / folder.JOURNAL, (time.time() - idle,) * 2)
        os.utime(tmp_path / name, (0, 0))
    folder.default_state("another.yaml")
    assert sorted(os.listdir(tmp_path)) == ["live-old", "script-new", "script-recent"]


def test_compiled_plans_do_not_pile_up(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(source, "PLANS_KEPT", 3)
    for number in range(6):
        (tmp_path / "script.yaml").write_text(f"turns: [{{reply: {number}}}]")
        plan = source.PlanSource(str(tmp_path / "script.yaml"), str(tmp_path / "state")).current()
        assert plan.turns[0]["steps"] == [{"do": "say", "text": str(number)}]
    assert len([name for name in os.listdir(os.path.join(source.cache_home(), "plans")) if name.endswith(".json")]) == 3

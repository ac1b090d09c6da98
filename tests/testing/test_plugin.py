"""The plugin, in a suite of a user's."""

import os
import re

from tests import clients


def test_a_suite_that_does_not_use_it_pays_nothing(suite):
    suite("""
        def test_other():
            assert not {"pydantic", "psutil", "emulators.harness", "emulators.testing.emulation"} & set(sys.modules)
            assert "AGENTEMU_STATE" not in os.environ
    """)


def test_a_suite_may_have_its_own_option_named_real(suite, tmp_path):
    (tmp_path / "conftest.py").write_text("def pytest_addoption(parser): parser.addoption('--real')")
    source = """
        def test_theirs(agentemu, pytestconfig):
            assert pytestconfig.getoption("real") == "database" and not agentemu.real
    """
    suite(source, "--real=database")


def test_teardown_fails_on_what_the_client_swallowed(suite):
    source = """
        def test_miss(agentemu):
            agentemu.script({"turns": [{"when": {"prompt": "write the parser"}, "reply": "done"}]})
            pi("write a parser")

        def test_function(agentemu):
            def reply(request):
                return 1 / 0
            agentemu.script({"default": {"call": reply}})
            pi("hello")

        def test_expected_in_vain(agentemu):
            agentemu.expect("miss")
    """
    output = suite(source, status=1)
    assert "3 errors" in output
    assert "nearest: turns[0]: when.prompt: the prompt does not contain" in output
    assert "user       write a parser" in output
    assert "in reply\n        return 1 / 0" in output
    assert "miss: the test expects one" in output


def test_a_failed_test_shows_the_transcript_and_fails_only_once(suite):
    source = """
        def test_fails(agentemu):
            agentemu.script({"turns": [{"when": {"cli": "codex"}, "reply": "done"}]})
            assert pi("hello") == "done"

        def test_skips(agentemu):
            agentemu.script({"turns": [{"reply": "done"}]})
            pytest.skip()
    """
    output = suite(source, status=1)
    assert "1 failed, 1 skipped in" in output
    assert "user       hello" in output
    assert "nearest: turns[0]: when.cli" in output


def test_each_test_has_its_own_state_and_homes_under_xdist(suite):
    source = """
        @pytest.mark.parametrize("number", range(6))
        def test_own(agentemu, number):
            assert os.listdir(os.environ["PI_CODING_AGENT_DIR"]) == []
            agentemu.script({"turns": [{"call": lambda request: number}]})
            assert pi("hello") == str(number)
            assert agentemu.prompts == ["hello"]
    """
    assert "6 passed" in suite(source, "-n", "2")


def test_a_tests_own_changes_to_the_environment_leave_nothing_of_the_harness(suite):
    suite("""
        PATH = os.environ["PATH"]

        def test_first(monkeypatch, agentemu):
            monkeypatch.setenv("PATH", "/mine", prepend=":")

        def test_second():
            assert os.environ["PATH"] == PATH
    """)


def test_a_timeout_during_a_wait_fails_only_that_test(suite):
    source = """
        @pytest.mark.timeout(1, func_only=True)
        def test_waits(agentemu):
            agentemu.wait_for("prompt")

        def test_next():
            pass
    """
    assert "1 failed, 1 passed" in suite(source, status=1)


def test_a_snapshot_is_kept_beside_its_test(suite, tmp_path):
    source = """
        @pytest.mark.parametrize("prompt", ["a/b", "a b"])
        def test_talk(agentemu, prompt):
            pi(prompt)
            agentemu.snapshot()
    """
    assert "write it with pytest --agentemu-update" in suite(source, status=1)
    suite(source, "--agentemu-update")
    assert len(list(tmp_path.glob("snapshots/test_theirs/test_talk*.txt"))) == 2
    suite(source)
    assert "+  user       A/B" in suite(source.replace("pi(prompt)", "pi(prompt.upper())"), status=1)


def test_the_same_test_runs_on_the_real_cli(suite):
    source = """
        def test_either(agentemu):
            agentemu.script({"turns": [{"steps": [{"shell": "echo ran"}, {"say": "done"}]}, {"call": lambda r: r.cli}]})
            assert (pi("one"), pi("two")) == ("done", "pi")
            assert agentemu.prompts == ["one", "two"]
            assert [(call.name, call.output.strip()) for call in agentemu.tools] == [("bash", "ran")]
            print("played by", open(agentemu.path("pi")).read())

        def test_a_fault(agentemu):
            agentemu.script({"turns": [{"steps": [{"exit": 1}]}]})
            assert pi("one") == ""
    """
    env = os.environ | {"PATH": clients.real_path()}
    output = suite(source, "-s", "--real", env=env)
    assert clients.real("pi") in output
    assert "1 passed, 1 skipped" in output
    assert clients.real("pi") not in suite(source, "-s", env=env)


def test_the_examples_of_the_manual(suite):
    source = "\n".join(re.findall(r"```python\n(.*?)```", (clients.ROOT / "docs/pytest.md").read_text(), re.DOTALL))
    assert "11 passed" in suite(source, "--agentemu-update", "-W", "error::UserWarning")

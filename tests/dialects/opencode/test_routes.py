"""The routes of `opencode serve` for history, files and config, in what the conform scenarios cannot show."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests import clients
from tests.dialects.opencode.driving import saying, until


def test_a_reverted_prompt_does_not_count_and_its_files_are_put_back(serve, work):
    subprocess.run(["git", "init", "-q"], cwd=work, check=True)
    (work / "run.sh").write_bytes(b"\xff\0")
    (work / "run.sh").chmod(0o755)
    server = serve({"steps": [{"shell": "rm run.sh; touch new"}]}, {"when": {"turn": 1}, "reply": "again"})
    session = server.session()
    server.call(
        f"POST {session}/revert", {"messageID": server.call(f"POST {session}/message", saying("a"))["info"]["parentID"]}
    )
    assert ((work / "run.sh").read_bytes(), (work / "run.sh").stat().st_mode & 0o777) == (b"\xff\0", 0o755)
    assert not (work / "new").exists()
    assert server.call(f"POST {session}/message", saying("b"))["parts"][1]["text"] == "again"


def test_the_users_own_command_can_be_aborted(serve):
    server = serve()
    session, stream = server.session(), server.listen()
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(server.call, f"POST {session}/shell", {"agent": "build", "command": "echo a; sleep 600"})
        while "metadata" not in until(stream, "message.part.updated")[-1]["properties"]["part"].get("state", {}):
            pass
        server.call(f"POST {session}/abort")
    assert answer.result()["parts"][0]["state"]["output"].startswith("a\n\n\n<metadata>\nUser aborted")
    assert server.call("GET /session/status") == {}


def test_text_and_names_are_found(serve, work, agentemu):
    (work / "src").mkdir()
    (work / "src/parser.py").write_text("né\né = parse()\n")
    (work / "notes.md").write_text("")
    server = serve()
    assert server.call("GET /find?pattern=pars.") == [
        {
            "path": {"text": "src/parser.py"},
            "lines": {"text": "é = parse()\n"},
            "line_number": 2,
            "absolute_offset": 4,
            "submatches": [{"match": {"text": "parse"}, "start": 5, "end": 10}],
        }
    ]
    assert server.call("GET /find/file?query=sprs&dirs=false") == ["src/parser.py"]


@pytest.mark.parametrize("query", ["/file/content?path=link/a", "/file?path=link", "/file?path=%00", "/find?pattern=("])
def test_a_path_outside_the_directory_or_a_bad_pattern_fails(serve, work, tmp_path_factory, query):
    outside = tmp_path_factory.mktemp("outside")
    (outside / "a").write_text("a")
    (work / "link").symlink_to(outside)
    assert serve().open(f"GET {query}").status == 500


def test_a_change_to_the_global_config_holds_from_then_on(serve):
    server = serve()
    stream = server.listen("/global/event")
    assert server.call("GET /agent")[0]["name"] == "build"
    server.call("PATCH /global/config", {"default_agent": "plan"})
    until(stream, "global.disposed")
    assert server.call("GET /global/config")["default_agent"] == server.call("GET /agent")[0]["name"] == "plan"


def test_your_own_global_config_is_not_changed(serve, tmp_path):
    own = tmp_path / "home/.config"
    (own / "opencode").mkdir(parents=True)
    (own / "opencode/opencode.json").write_text("{}")
    server = serve(HOME=str(own.parent), XDG_CONFIG_HOME=str(own))
    assert server.open("PATCH /global/config", {"username": "me"}).status == 501
    assert (own / "opencode/opencode.json").read_text() == "{}"


def test_git_can_be_set_up_in_the_directory(serve, work):
    server = serve()
    project = server.call("POST /project/git/init")
    assert (project["vcs"], server.call("GET /path")["worktree"]) == ("git", str(work))
    assert server.call(f"GET /project/{project['id']}/directories") == [{"directory": str(work)}]


def test_the_sessions_of_all_projects_come_in_pages(serve):
    server = serve()
    older = server.call("POST /session")
    while (newer := server.call("POST /session"))["time"] == older["time"]:
        server.call(f"DELETE /session/{newer['id']}")
    cursor = server.open("GET /experimental/session?limit=1").getheader("x-next-cursor")
    page = server.open(f"GET /experimental/session?limit=1&cursor={cursor}")
    assert ([one["id"] for one in json.load(page)], page.getheader("x-next-cursor")) == ([older["id"]], None)


def test_a_worktree_belongs_to_its_project_and_can_be_reset_and_removed(serve, work):
    (work / "a").write_text("one")
    for words in ("init -q -b main", "add a", "commit -qm one"):
        subprocess.run([*clients.GIT, *words.split()], cwd=work, check=True)
    server = serve()
    stream = server.listen("/global/event")
    tree = Path(server.call("POST /experimental/worktree", {"name": "Try it"})["directory"])
    until(stream, "worktree.ready")
    assert server.call(f"POST /session?directory={tree}")["projectID"] == server.call("GET /project/current")["id"]
    (tree / "a").write_text("two")
    server.call("POST /experimental/worktree/reset", {"directory": str(tree)})
    assert (tree.name, (tree / "a").read_text()) == ("try-it", "one")
    server.call("DELETE /experimental/worktree", {"directory": str(tree)})
    assert (tree.exists(), server.call("GET /experimental/worktree")) == (False, [])
    assert server.open("DELETE /experimental/worktree", {"directory": str(work)}).status == 400
    assert (work / "a").exists()

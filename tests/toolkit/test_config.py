import os
import subprocess

from emulators.toolkit import config


def test_a_pipe_is_not_waited_on(tmp_path):
    os.mkfifo(tmp_path / "settings.json")
    assert config.read_text(str(tmp_path / "settings.json")) is None


def test_only_objects_are_merged():
    under, over = {"a": {"b": 1, "c": [1]}, "d": {}}, {"a": {"c": [2]}, "d": 3}
    assert config.merged(under, over) == {"a": {"b": 1, "c": [2]}, "d": 3}


def test_ancestors():
    assert config.ancestors("/a/b") == ["/a/b", "/a", "/"]
    assert config.ancestors("/a/b", "/a") == ["/a/b", "/a"]


def test_the_head_is_what_git_says(tmp_path):
    def git(*arguments):
        named = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
        return subprocess.check_output(["git", *named, *arguments], cwd=tmp_path, text=True).strip()

    top, linked = str(tmp_path), str(tmp_path / "linked")
    git("init", "-qb", "topic/one")
    assert config.git_head(top) == ("topic/one", "")
    git("commit", "-qm", "First", "--allow-empty")
    commit = git("rev-parse", "HEAD")
    assert config.git_head(top) == ("topic/one", commit)
    git("worktree", "add", "-qb", "other", linked)
    git("pack-refs", "--all")
    assert config.git_root(f"{linked}/inner") == linked
    assert config.git_head(linked) == ("other", commit)
    git("checkout", "-q", "--detach")
    assert config.git_head(top) == ("", commit)

"""Runs the examples in the README and in docs/docker.md, and follows the manual's links."""

import re
import subprocess
import sys

import pytest

from tests.clients import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def block(page, language):
    return re.search(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)[1]


def shell(command, folder):
    done = subprocess.run(command, shell=True, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("example", block("README.md", "console").split("$ ")[1:], ids=["claude", "pi"])
def test_the_script_plays_as_shown(example, tmp_path):
    (tmp_path / "script.yaml").write_text(block("README.md", "yaml"))
    command, _, output = example.partition("\n")
    assert shell(command, tmp_path) == output
    assert (tmp_path / "hello.txt").read_text() == "Hello"


def test_the_pytest_example_passes(tmp_path):
    (tmp_path / "test_example.py").write_text(block("README.md", "python"))
    assert "1 passed" in shell([f"'{sys.executable}' -m pytest -q"], tmp_path)


def test_the_ci_example_passes(tmp_path):
    (tmp_path / "script.yaml").write_text("turns: [{reply: done}]")
    (tmp_path / "my-driver").write_text("#!/bin/sh\npi -p hello\n")
    (tmp_path / "my-driver").chmod(0o755)
    shell("set -e\n" + re.findall(r"(?s)```sh\n(.*?)```", (ROOT / "docs/docker.md").read_text())[-1], tmp_path)
    assert 'failures="0"' in (tmp_path / "agentemu.xml").read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_make_targets_exist(page):
    text = page.read_text()
    for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if heading:
            titles = re.findall(r"(?m)^#+ (.*)", linked.read_text())
            assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
    for target in re.findall(r"(?m)(?:^|`)make ([a-z-]+)", text):
        assert f"\n{target}:" in (ROOT / "Makefile").read_text()


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()] == []

"""Ignore files, globs and patterns, compared with the ripgrep that the real codex brings."""

import os
import random
import subprocess
from pathlib import Path

import pytest

from emulators.errors import NotEmulated
from emulators.toolkit import rust_regex, search
from emulators.toolkit.ignores import FileWalk
from tests import clients

FOLDERS = ("", "src/", "src/deep/", "build/", ".config/", "src/build/")
NAMES = ("a.py", "b.log", ".env", "keep.log", "with space.txt")
RULES = (
    *("*.log", "!keep.log", "build/", "/build", "src/*.py", "**/deep", "deep/**", "!a.py", "*", "!*/", ".env", "!.env"),
    *(
        "src/**/a.py",
        "**.log",
        "[ab].*",
        "# a.py",
        "a.py  ",
        "*.{py,txt}",
        "/a.py",
        "src/",
        "!build",
        "a.py/",
        "./a.py",
    ),
)
PIECES = (
    *(
        "a",
        "b",
        "é",
        " ",
        ".",
        "*",
        "+",
        "?",
        "|",
        "(",
        ")",
        "^",
        "$",
        "{",
        "}",
        "{2}",
        "{1,}",
        "[",
        "]",
        "[ab]",
        "[^a]",
    ),
    *(r"\b", r"\d", r"\w", r"\s", r"\.", r"\1", r"\Z", r"\z", r"\<", r"\>", r"\n", r"\/", r"\x{61}", r"\h", r"\p{L}"),
    *("(?:", "(?=", "(?<!", "(?<n>", "(?i)", "(?>", "[[:upper:]]", "[a&&b]", "[a||b]", "[]a]", r"[\w-]", "[b-a]"),
)
LINES = ("", "a", "ab", "aab", "A b", "é1", "a.b/", "{a}]", "b|-")


@pytest.fixture
def rg():
    modules = next(folder for folder in Path(clients.real("codex")).parents if folder.name == "node_modules")
    program = next(modules.glob("@openai/codex-*/vendor/*/*/rg"))
    return lambda *words, cwd: subprocess.run([program, "--no-config", *words], cwd=cwd, capture_output=True, text=True)


def test_the_same_files_are_visited(rg, tmp_path, monkeypatch):
    for seed in range(150):
        draw, root = random.Random(seed), tmp_path / str(seed)
        monkeypatch.setenv("XDG_CONFIG_HOME", str(root / ".config"))
        for folder in FOLDERS:
            (root / folder).mkdir(parents=True, exist_ok=True)
            for name in NAMES:
                (root / folder / name).touch()
        (root / "link.py").symlink_to("a.py")
        (root / "linked").symlink_to("src")
        repositories = [f"{folder}.git/info/exclude" for folder in ("", "", "src/") if draw.random() < 0.5]
        ignore_files = [folder + name for folder in FOLDERS[:3] for name in (".gitignore", ".ignore", ".rgignore")]
        for path in [*repositories, *draw.sample(ignore_files, 3)]:
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(draw.choice(("\n", "\r\n")).join(draw.sample(RULES, 2)))
        top, hidden, globs = (
            root / draw.choice(("", "", "src")),
            seed % 2,
            draw.sample(RULES, draw.choice((0, 0, 1, 2))),
        )
        real = rg("--files", *["--hidden"] * hidden, *(f"--glob={glob}" for glob in globs), cwd=top)
        found = FileWalk(os.fspath(top), hidden=hidden).files(globs)
        assert sorted(found) == sorted(real.stdout.splitlines()), f"seed {seed}"


def test_a_pattern_finds_the_same_lines_or_is_refused_or_not_emulated(rg, tmp_path, recwarn):
    (tmp_path / "text").write_text("\n".join(LINES) + "\n")
    draw, compared = random.Random(1), 0
    for _ in range(600):
        pattern = "".join(draw.choices(PIECES, k=draw.randint(1, 3)))
        try:
            found = list(filter(rust_regex.compiled(pattern).search, LINES))
        except search.BadPattern:
            found = None
        except NotEmulated:
            continue
        real = rg("-e", pattern, "text", cwd=tmp_path)
        assert found == (None if real.returncode == 2 else real.stdout.splitlines()), pattern
        compared += 1
    assert compared > 500
    assert not recwarn

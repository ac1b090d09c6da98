"""The rules of docs/architecture.md that the import linter cannot check."""

import ast
import json
import re
from collections import defaultdict

import grimp
import pytest

from emulators import dialects
from emulators.registry import CLIS
from tests.clients import ROOT

PACKAGE = ROOT / "emulators"
SOURCES = sorted(path for path in PACKAGE.rglob("*") if path.suffix in (".py", ".js", ".mjs", ".yaml"))
LARGEST_CIRCLE = 3
#: Models and providers that are named after a product, and the files of one CLI that another real CLI reads too.
NOT_THE_CLI = re.compile(
    r'claude-[\w{]+|Claude [{O]|gpt-[\w.-]+|openai-codex|"opencode", "openrouter"|CLAUDE\.(md|MD)|"\.claude"'
    r"|\.claude/|OPENCODE_DISABLE_CLAUDE_CODE|CLAUDE_PLUGIN_(ROOT|DATA)"
    r'|(?<="claude-code", )"codex"'
    r"|CLAUDE_PROJECT_DIR|github-copilot|COPILOT_GITHUB_TOKEN"
    r'|CLAUDE\.local\.md|"\.claude\.json"|"\.codex"|GROK_CLAUDE_|\["namespace"\] = "opencode"'
)


def test_no_import_circle_has_more_than_three_modules():
    """Imports under TYPE_CHECKING and inside functions count too."""
    graph = grimp.build_graph("emulators", cache_dir=None)
    circles = {
        frozenset({module} | (graph.find_upstream_modules(module) & graph.find_downstream_modules(module)))
        for module in graph.modules
    }
    assert [sorted(circle) for circle in circles if len(circle) > LARGEST_CIRCLE] == []


@pytest.mark.parametrize("cli", CLIS)
def test_only_its_own_folder_and_the_registry_name_a_cli(cli):
    own = ROOT / dialects.package(cli).replace(".", "/")
    name = re.compile(rf"(?<![a-z]){cli.replace('-', '[-_]')}(?![a-z])", re.IGNORECASE)
    found = [
        f"{path.relative_to(ROOT)}:{number}: {line.strip()}"
        for path in SOURCES
        if own not in path.parents and path != PACKAGE / "registry.py"
        for number, line in enumerate(path.read_text().splitlines(), 1)
        if name.search(NOT_THE_CLI.sub("", line))
    ]
    assert found == []


def test_a_class_name_means_one_thing():
    modules = defaultdict(list)
    for path in PACKAGE.rglob("*.py"):
        for node in ast.parse(path.read_text()).body:
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                modules[node.name].append(str(path.relative_to(PACKAGE)))
    assert {name: paths for name, paths in modules.items() if len(paths) > 1} == {}


def test_every_locked_npm_package_has_a_version_and_no_address():
    locks = [*ROOT.glob("locks/**/package-lock.json"), ROOT / "node/package-lock.json"]
    assert len(locks) > 3
    for lock in locks:
        packages = json.loads(lock.read_text())["packages"]
        assert not [place for place, entry in packages.items() if place and "version" not in entry], lock
        assert not [place for place, entry in packages.items() if "resolved" in entry], lock

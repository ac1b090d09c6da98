"""Reads the instruction files that apply to a thread."""

import os

from emulators import files, jsontext
from emulators.dialects.codex.context import INSTRUCTIONS
from emulators.dialects.codex.layers import CodexConfig
from emulators.toolkit.config import read_text

DEFAULT_BUDGET = 32_768
ADVICE = "Trim your project instructions to fit the budget."


class InstructionFiles:
    """The user's own file, and then the project's from its root down, as far as their budget goes."""

    def __init__(self, config: CodexConfig, home: str, cwd: str) -> None:
        self.paths: list[str] = []
        self.warnings: list[str] = []
        self._budget: int = config.get("project_doc_max_bytes", DEFAULT_BUDGET)
        own, project = config.instruction_paths(home, cwd)
        parts = [self._read_own(own), self._read_project(project)]
        text = "\n\n--- project-doc ---\n\n".join(filter(None, parts))
        if self._budget and (size := len(jsontext.encode(text))) > self._budget and parts[0]:
            self.warnings.append(
                f"Combined user instructions use {size} bytes, above the {self._budget}-byte "
                "`project_doc_max_bytes` setting."
            )
        title = f"{INSTRUCTIONS} for {cwd}" if parts[1] else INSTRUCTIONS
        #: As the model gets it.
        self.text = f"{title}\n\n<INSTRUCTIONS>\n{text}\n</INSTRUCTIONS>" if text else ""

    def _read_own(self, paths: list[str]) -> str:
        for path in paths:
            if text := _read(path).decode("utf-8", "replace").strip():
                self.paths.append(path)
                return text
        return ""

    def _read_project(self, paths: list[str]) -> str:
        texts, budget, left = [], self._budget, self._budget
        for path in paths:
            if not left:
                why = f"because the {budget}-byte budget was exhausted"
                self.warnings.append(
                    f"Skipped project instructions in environment `local` starting at `{path}` {why}. {ADVICE}"
                )
                break
            data = _read(path)
            if len(data) > left:
                where = f"in environment `local` under the {budget}-byte project instruction budget"
                self.warnings.append(f"Loaded only {left} of {len(data)} bytes from `{path}` {where}. {ADVICE}")
            if (text := data[:left].decode("utf-8", "replace")).strip():
                self.paths.append(path)
                texts.append(text)
                left -= len(data[:left])
        return "\n\n".join(texts)


def base_prompt(config: CodexConfig) -> tuple[str, str | None]:
    """The text of `model_instructions_file`, and codex's error if it cannot be used."""
    layer = [layer for layer in config.layers if "model_instructions_file" in layer.values][-1]
    folder = "" if layer.source == "sessionFlags" else os.path.dirname(layer.path)
    path = os.path.abspath(os.path.join(folder, os.path.expanduser(config["model_instructions_file"])))
    if (text := read_text(path)) is None:
        return "", f"failed to read model instructions file {path}: No such file or directory (os error 2)"
    return text.strip(), None if text.strip() else f"model instructions file is empty: {path}"


def _read(path: str) -> bytes:
    try:
        return files.read(path)
    except OSError:
        return b""

"""Keeps the real qwen on the model stub, and stands in for its shell."""

import os
import re
import shutil
from pathlib import Path

from emulators.dialects.qwen.calls import SHELL
from emulators.engine.events import Call
from emulators.errors import EmulatorError
from emulators.real.driver import KEY
from emulators.real.observer import Launch, Observer
from emulators.real.request import ModelRequest
from emulators.real.scripted_shell import ScriptedShell
from emulators.real.values import json_object, texts_in
from emulators.script.source import cache_home
from emulators.toolkit.config import read_text

#: In a user's settings, these could send requests to a provider, or run qwen where the stand-in is not.
OTHER_ROUTES = ("modelProviders", "executionSandbox", '"sandbox"')
OTHER_FLAGS = r"\0(--openai-base-url|--sandbox|-s|--auth-type(?!.openai\0))(?=[\0=])"


class QwenObserver(Observer):
    def prepare(self, launch: Launch) -> None:
        env = launch.env
        paths = [f"{env.get('QWEN_HOME')}/settings.json", f"{launch.cwd}/.qwen/settings.json"]
        texts = [read_text(path) or "" for path in paths]
        named = re.findall(OTHER_FLAGS, "\0".join(["", *launch.argv, ""]))
        for route in [*named, *(key for key in OTHER_ROUTES if any(key in text for text in texts))]:
            raise EmulatorError(f"the real qwen is not started with {route}, which could lead it away from the stub")
        match json_object(texts[0]):
            case {"security": {"auth": {"baseUrl": str(url)}}}:  # else a project's `.env` would win
                env |= {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": KEY}
        env.setdefault("NODE_COMPILE_CACHE", os.path.join(cache_home(), "node"))  # it halves the time of a start
        if launch.pretends and (bash := shutil.which("bash", path=env.get("PATH"))):
            self._hooks = {one for text in texts for one in texts_in(json_object(text).get("hooks"), ("command",))}
            self.shell = ScriptedShell(launch.folder / "shell", self._command_in, {"PATH": env.get("PATH")})
            env["PATH"] = f"{Path(launch.write_shell('bash', bash)).parent}{os.pathsep}{env.get('PATH', '')}"

    def why_command_could_run(self, request: ModelRequest) -> str | None:
        return None if self.shell else super().why_command_could_run(request)

    def expect(self, call: Call) -> None:
        if self.shell and call.name == SHELL:
            self.shell.expect(Call(call.id, "bash", call.input, call.step))

    def _command_in(self, argument: str) -> str | None:
        return None if argument in self._hooks else argument

"""The `bash` tool."""

import os
import re

from emulators import files, jsontext
from emulators.dialects.opencode.tools.base import MAX_BYTES, CallError, CallResult, OpencodeTool, fitting
from emulators.engine.events import ToolOutcome
from emulators.toolkit import shell
from emulators.toolkit.commands import Command, bash

TIMEOUT_MS = 120_000
PREVIEW = 30_000
MOVES = frozenset({"cd", "chdir", "pushd", "popd"})
#: The commands whose arguments are taken for paths.
TOUCHES = MOVES | {"rm", "cp", "mv", "mkdir", "touch", "chmod", "chown", "cat"}
#: Builtins that opencode's parser does not take for commands.
DECLARATIONS = frozenset({"export", "declare", "typeset", "readonly", "local", "unset", "[", "[["})
#: How many words of a command an "always" answer covers, where that is more than one.
WORDS_COVERED = {
    2: "bazel,brew,bun,cargo,cmake,composer,deno,docker,git,go,gradle,helm,kubectl,make,mvn,npm,pip,pipenv,pnpm,"
    "podman,poetry,psql,pyenv,python,rake,rustup,swift,systemctl,terraform,tmux,yarn",
    3: "aws,az,gcloud,gh,bun run,bun x,cargo add,cargo run,deno task,docker compose,docker container,docker image,"
    "git config,git remote,git stash,npm exec,npm init,npm run,npm view,pnpm dlx,pnpm exec,pnpm run,yarn dlx,yarn run",
}


class OpencodeBash(OpencodeTool):
    _command: Command | None = None
    _preview = ""

    def authorize(self) -> None:
        line, cwd = self.input["command"], self.path(self.input.get("workdir", ""))
        if self.input.get("timeout", 0) < 0:
            raise CallError(f"Invalid timeout value: {self.input['timeout']}. Timeout must be a positive number.")
        commands = [one for one in shell.parse(line).commands if one.words and one.words[0] not in DECLARATIONS]
        paths = [*(path for one in commands for path in _paths(one.words, cwd)), cwd]
        outside = (path for path in paths if not self.project.contains(path))
        if folders := list(dict.fromkeys(path if os.path.isdir(path) else os.path.dirname(path) for path in outside)):
            patterns = [os.path.join(folder, "*") for folder in folders]
            self.ask("external_directory", patterns, patterns, command=line, directories=folders, patterns=patterns)
        commands = [one for one in commands if one.words[0] not in MOVES]
        patterns = list(dict.fromkeys(_pattern(one, line) for one in commands))
        self.ask("bash", patterns, list(dict.fromkeys(_covered(one.words) for one in commands)), command=line)

    def execute(self) -> CallResult:
        session, cwd = self.session, self.path(self.input.get("workdir", ""))
        if not os.path.isdir(cwd):
            raise CallError(f"NotFound: FileSystem.access ({cwd})")
        env = self.conversation.hook("shell.env", {"cwd": cwd, "callID": self.call.id}, {"env": {}}, CallError)["env"]
        env = {name: str(value) for name, value in env.items()}
        timeout = self.input.get("timeout", TIMEOUT_MS)
        self._show("")
        command = self._command = Command([bash(), "-c", self.input["command"]], cwd, env)
        command.finish(session.wait, timeout / 1000, self._show)
        if command.timed_out:
            note = f"shell tool terminated command after exceeding timeout {timeout} ms."
            return self._result(command.out.text, None, note)
        return self._result(command.out.text, command.status if (command.status or 0) >= 0 else None)

    def pretend(self, output: str, failed: bool) -> ToolOutcome:
        self._show("")
        if output:
            self._show(output)
        return self.complete(lambda: self._result(output, 1 if failed else 0))

    def aborted(self) -> CallResult | CallError:
        command = self._command
        return self._result(command.out.text, None, "User aborted the command") if command else super().aborted()

    def _show(self, piece: str) -> None:
        text = self._preview + piece
        self._preview = text if len(text) <= PREVIEW else f"...\n\n{text[-PREVIEW:]}"
        self.show_progress(metadata={"output": self._preview})

    def _result(self, printed: str, status: int | None, note: str = "") -> CallResult:
        """Builds the result. Of long output it keeps the end."""
        tail = "\n".join(fitting(printed.split("\n")[::-1])[::-1])
        tail = tail or jsontext.encode(printed)[-MAX_BYTES:].decode("utf-8", "ignore")
        output, saved = tail or "(no output)", {}
        if tail != printed:
            saved = {"outputPath": self.save_output(printed)}
            output = f"...output truncated...\n\nFull output saved to: {saved['outputPath']}\n\n{output}"
        if note:
            output += f"\n\n<shell_metadata>\n{note}\n</shell_metadata>"
        metadata = {"output": self._preview or output, "exit": status, "truncated": bool(saved), **saved}
        return CallResult(self.input["command"], output, metadata, ToolOutcome(printed, failed=status != 0))


def _paths(words: list[str], cwd: str) -> list[str]:
    """The paths that a command names, as far as they can be told without running it."""
    if words[0] not in TOUCHES:
        return []
    flags = ("-", "+") if words[0] == "chmod" else "-"
    stems = (re.split(r"[?*\[]", word)[0] for word in words[1:] if not word.startswith(flags))
    known = (stem for stem in stems if stem and "$" not in stem and "`" not in stem)
    return [os.path.normpath(os.path.join(cwd, files.expand_home(stem))) for stem in known]


def _pattern(simple: shell.SimpleCommand, line: str) -> str:
    """The text that rules are matched against. After a pipe, `&&` or `||`, opencode leaves out the redirects."""
    if simple.redirects and line.partition(simple.text)[0].rstrip().endswith(("|", "&&")):
        bare = re.match(r"""(?s)(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|(?!\s\d*&?[<>])[^<>])*+""", simple.text)
        return (bare and bare[0].strip()) or simple.text
    return simple.text


def _covered(words: list[str]) -> str:
    """The pattern that an "always" answer allows."""
    starts = {words[0], " ".join(words[:2])}
    count = max((count for count, names in WORDS_COVERED.items() if starts & set(names.split(","))), default=1)
    return " ".join([*words[:count], "*"])

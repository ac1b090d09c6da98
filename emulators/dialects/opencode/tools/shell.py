"""The `bash` tool."""

import os
import re
import shutil

from emulators import files, jsontext
from emulators.dialects.opencode import permissions
from emulators.dialects.opencode.tools import syntax
from emulators.dialects.opencode.tools.base import CallError, CallResult, OpencodeTool, fitting
from emulators.engine.events import ToolOutcome
from emulators.hints import Json
from emulators.toolkit.commands import Command, bash

TIMEOUT_MS = 120_000
PREVIEW = 30_000
MOVES = frozenset({"cd", "chdir", "pushd", "popd"})
#: The commands whose arguments are taken for paths.
TOUCHES = MOVES | {"rm", "cp", "mv", "mkdir", "touch", "chmod", "chown", "cat"}
#: How many words of a command an "always" answer covers, where that is more than one.
WORDS_COVERED = {
    2: "bazel,brew,bun,cargo,cdk,cf,cmake,composer,consul,crictl,deno,docker,eksctl,firebase,flyctl,git,go,gradle,helm,"
    "heroku,hugo,ip,kind,kubectl,kustomize,make,mc,minikube,mongosh,mvn,mysql,ng,npm,nvm,nx,openssl,pip,pipenv,pnpm,"
    "podman,poetry,psql,pulumi,pyenv,python,rake,rbenv,redis-cli,rustup,serverless,skaffold,sls,sst,swift,systemctl,"
    "terraform,tmux,turbo,ufw,vault,vercel,volta,wp,yarn",
    3: "aws,az,doctl,gcloud,gh,sfdx,bun run,bun x,cargo add,cargo run,consul kv,deno task,docker builder,"
    "docker compose,docker container,docker image,docker network,docker volume,eksctl create,git config,git remote,"
    "git stash,ip addr,ip link,ip netns,ip route,kind create,kubectl kustomize,kubectl rollout,mc admin,npm exec,"
    "npm init,npm run,npm view,openssl req,openssl x509,pnpm dlx,pnpm exec,pnpm run,podman container,podman image,"
    "pulumi stack,terraform workspace,vault auth,vault kv,yarn dlx,yarn run",
}


class OpencodeBash(OpencodeTool):
    _command: Command | None = None
    _preview = ""

    def authorize(self) -> None:
        line, cwd = self.input["command"], self.path(self.input.get("workdir", ""))
        if self.input.get("timeout", 0) < 0:
            raise CallError(f"Invalid timeout value: {self.input['timeout']}. Timeout must be a positive number.")
        commands, sure = syntax.scan(line)
        if not sure and self._syntax_matters(line):
            self.session.process.unemulated("shell syntax that opencode may read otherwise", line[:200])
        outside = [path for one in commands for path in _paths(one.words, cwd) if not self.project.contains(path)]
        folders = [path if os.path.isdir(path) else os.path.dirname(path) for path in outside]
        if folders := list(dict.fromkeys(folders if self.project.contains(cwd) else [*folders, cwd])):
            patterns = [os.path.join(folder, "*") for folder in folders]
            self.ask("external_directory", patterns, patterns, command=line, directories=folders, patterns=patterns)
        commands = [one for one in commands if one.words[0] not in MOVES]
        patterns = list(dict.fromkeys(one.text for one in commands))
        self.ask("bash", patterns, list(dict.fromkeys(_covered(one.words) for one in commands)), command=line)

    def _syntax_matters(self, line: str) -> bool:
        """False if the rules allow any command, and the line can name no path outside the project."""
        rules = permissions.rules_for("bash", self.conversation.rules)
        names_paths = TOUCHES.intersection(re.findall(r"[\w-]+", line)) and re.search(r"""[\s'"][/~]|\.\.""", line)
        return bool(names_paths) or any(rule["action"] != "allow" for rule in rules)

    def execute(self) -> CallResult:
        session, cwd = self.session, self.path(self.input.get("workdir", ""))
        if not self.input["command"]:
            raise CallError("The argument 'file' cannot be empty. Received ''")
        if not os.path.isdir(cwd):
            raise CallError(f"NotFound: FileSystem.access ({cwd})")
        env = self.conversation.hook("shell.env", {"cwd": cwd, "callID": self.call.id}, {"env": {}}, CallError)["env"]
        env = {name: str(value) for name, value in (os.environ | env).items() if value is not None}
        usual = os.environ.get("OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS", "")
        timeout = self.input.get("timeout", (usual.isdecimal() and int(usual)) or TIMEOUT_MS)
        program = shell(self.project.config, refused=("fish", "nu"))
        try:
            os.makedirs(permissions.scratch_folder(), exist_ok=True)  # the real opencode makes it as it starts
        except OSError:
            pass
        self._show("")
        command = self._command = Command([program, "-c", self.input["command"]], cwd, env, inherit=False)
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
        tail = "\n".join(fitting(printed.split("\n")[::-1], *self.limits)[::-1])
        tail = tail or jsontext.encode(printed)[-self.limits[1] :].decode("utf-8", "ignore")
        output, saved = tail or "(no output)", {}
        if tail != printed:
            saved = {"outputPath": self.save_output(printed)}
            output = f"...output truncated...\n\nFull output saved to: {saved['outputPath']}\n\n{output}"
        if note:
            output += f"\n\n<shell_metadata>\n{note}\n</shell_metadata>"
        metadata = {"output": self._preview or output, "exit": status, "truncated": bool(saved), **saved}
        return CallResult(self.input["command"], output, metadata, ToolOutcome(printed, failed=status != 0))


def shell(config: Json, refused: tuple[str, ...] = ()) -> str:
    """The program of the `shell` setting or of `$SHELL`, if there is one and its name is not refused."""
    named = config.get("shell") or os.environ.get("SHELL", "")
    return (os.path.basename(named) not in refused and shutil.which(named)) or bash()


def _paths(words: list[str], cwd: str) -> list[str]:
    """The paths that a command names, as far as opencode tells them without running it."""
    found = []
    flags = ("-", "+") if words[0] == "chmod" else "-"
    for word in words[1:] if words[0] in TOUCHES else ():
        path = word[1:-1] if word[0] in "'\"" and word[0] == word[-1] else word
        stem = re.split(r"[?*\[]", files.expand_home(path) if path.partition("/")[0] == "~" else path)[0]
        if stem and not (word.startswith(flags) or re.search(r"[$`]|^@?\(", stem)):
            found.append(os.path.normpath(re.sub("^/+", "/", os.path.join(cwd, stem))))
    return found


def _covered(words: list[str]) -> str:
    """The pattern that an "always" answer allows."""
    starts = {words[0], " ".join(words[:2])}
    count = max((count for count, names in WORDS_COVERED.items() if starts & set(names.split(","))), default=1)
    return " ".join([*words[:count], "*"])

"""`exec_command`: the shell."""

import os
import re

from emulators.dialects.codex import actions, items
from emulators.dialects.codex.tools.base import AMENDMENT, REFUSALS, CodexToolRun, refused
from emulators.dialects.codex.validation import struct
from emulators.engine.events import ToolOutcome, is_pretended
from emulators.hints import Json
from emulators.toolkit import sandbox, shell
from emulators.toolkit.commands import Command, bash

#: What a command prints in its first moments is not streamed, and if its sandbox stops it by then it has no item.
EARLY_SECONDS = 0.25
DENIAL = re.compile("operation not permitted|permission denied|read-only file system|seccomp|sandbox|landlock", re.I)
PAGERS = dict.fromkeys(("PAGER", "GIT_PAGER", "GH_PAGER"), "cat")
ENVIRONMENT = {"NO_COLOR": "1", "TERM": "dumb", "COLORTERM": "", "CODEX_CI": "1", **PAGERS}


class ExecCommand(CodexToolRun):
    arguments = struct("ExecCommandArgs", {"cmd": str, "workdir?": str, "justification?": str, "prefix_rule?": [str]})
    hook_names = ("Bash",)
    command_key = "cmd"
    hooks_see_failures = True

    def hook_response(self, outcome: ToolOutcome) -> object:
        return outcome.output

    def authorize(self) -> ToolOutcome | None:
        given, policy = self.call.input, self.policy
        argv = [bash(), "-c" if given.get("login") is False else "-lc", given["cmd"]]
        self._cwd = os.path.normpath(os.path.join(self.session.cwd, given.get("workdir") or ""))
        self._item: Json = {
            "type": "CommandExecution",
            "id": self.call.id,
            "command": argv,
            "cwd": f"file://{self._cwd}",
            "parsed_cmd": actions.parsed(given["cmd"]),
            "source": "agent",
            "status": "in_progress",
        }
        self._sandboxed = policy.sandboxed
        line = shell.parse(given["cmd"])
        forced = next((simple.words for simple in line.commands if _removes_by_force(simple.words)), None)
        escalated = given.get("sandbox_permissions") == "require_escalated"
        if escalated and policy.approval in ("never", "untrusted"):
            name = "Never" if policy.approval == "never" else "UnlessTrusted"
            return refused(f"approval policy is {name}; reject command — you cannot ask for escalated permissions")
        if not (forced or (escalated and policy.sandboxed) or policy.approval == "untrusted"):
            return self._sandbox_refusal()
        if not policy.may_ask():
            why = "rm -f style commands are not permitted" if forced else "approval is not allowed"
            return _rejected(f"`{actions.join(argv)}` rejected: {why}")
        plain = [simple.words for simple in line.commands]
        if not line.plain or any(simple.redirects or simple.assignments for simple in line.commands) or not plain:
            plain = [argv]
        prefix = given.get("prefix_rule") or (forced if forced in plain else None) or plain[0]
        by_prefix = all(any(one[: len(rule)] == rule for rule in self.context.prefixes) for one in plain)
        key = (actions.join(argv), self._cwd)
        refusal = None if by_prefix or key in self.context.approved else self.approve(lambda: self._ask(key, prefix))
        self._sandboxed = policy.sandboxed and not escalated
        return refusal or self._sandbox_refusal()

    def _ask(self, key: object, prefix: list[str]) -> ToolOutcome | None:
        self.thread.start_item(self._item)
        shown, reason = items.shown(self._item), self.call.input.get("justification")
        params = {
            "kind": "command",
            "environmentId": "local",
            **({"reason": reason} if reason else {}),
            **{name: shown[name] for name in ("command", "cwd", "commandActions")},
            "proposedExecpolicyAmendment": prefix,
            "availableDecisions": ["accept", {AMENDMENT: {"execpolicy_amendment": prefix}}, "cancel"],
        }
        if (decision := self.ask_client("item/commandExecution/requestApproval", key, params)) == "accept":
            return None
        self.thread.complete_item(self._item | {"status": "failed" if decision == "error" else "declined"})
        return _rejected(REFUSALS[decision])

    def _sandbox_refusal(self) -> ToolOutcome | None:
        if not self._sandboxed or is_pretended(self.call.step):
            return None
        if not (reason := sandbox.missing()):
            return None
        message = f"agentemu: a command was refused: the {self.policy.mode} sandbox cannot be set up, since {reason}"
        self.thread.warn(message)
        if self.thread.is_started(self._item):
            self.thread.complete_item(self._item | {"status": "failed"})
        return refused(message)

    def run(self) -> ToolOutcome:
        session, began = self.session, self.session.ids.now()
        command = self._start()
        if not self._sandboxed:
            self._show_started()
        if session.wait(lambda: command.status is not None, EARLY_SECONDS):
            command.finish(session.wait)
            if command.status and not self.thread.is_started(self._item) and DENIAL.search(command.out.text):
                return self._outcome(command.out.text, command.status, 0)
        else:
            self._show_started()
            early = len(command.out.text)

            def stream(piece: str) -> None:
                nonlocal early
                delta, early = piece[early:], max(0, early - len(piece))
                if delta:
                    self.thread.notify_in_turn("item/commandExecution/outputDelta", itemId=self.call.id, delta=delta)

            command.finish(session.wait, on_output=stream, survives_interrupt=True)
        return self._complete(command.out.text, command.exit_code, session.ids.now() - began)

    def pretend(self, output: str, failed: bool) -> ToolOutcome:
        return self._complete(output, int(failed), 0)

    def _start(self) -> Command:
        """Starts the command, but not in a login shell, which would run the user's own profile."""
        thread, argv = self.thread, [bash(), "-c", self.call.input["cmd"]]
        env = ENVIRONMENT | {
            "CODEX_VERSION": thread.client.version,
            "CODEX_SESSION_ID": thread.root_id,
            "CODEX_THREAD_ID": thread.id,
            "CODEX_TOOL_CALL_ID": self.call.id,
            **self.settings.config.get("shell_environment_policy", {}).get("set", {}),
        }
        if not self._sandboxed:
            return Command(argv, self._cwd, env)
        offline = {} if self.policy.sandbox["networkAccess"] else {"CODEX_SANDBOX_NETWORK_DISABLED": "1"}
        return self.policy.build_sandbox(self.settings.cwd).start(argv, self._cwd, env | offline)

    def _show_started(self) -> None:
        if "process_id" not in self._item:
            self._item |= {"process_id": str(1000 + int(self.thread.ids.hex(4), 16)), "source": "unified_exec_startup"}
        self.thread.start_item(self._item)

    def _complete(self, output: str, status: int, took: int) -> ToolOutcome:
        self._show_started()
        result = {"aggregated_output": output, "exit_code": status, "duration": items.duration(took)}
        self.thread.complete_item({**self._item, "status": "failed" if status else "completed", **result})
        return self._outcome(output, status, took)

    def _outcome(self, output: str, status: int, took: int) -> ToolOutcome:
        head = f"Chunk ID: {self.session.ids.hex(6)}\nWall time: {took / 1000:.4f} seconds"
        head += f"\nProcess exited with code {status}"
        for_model = f"{head}\nOriginal token count: {(len(output) + 3) // 4}\nOutput:\n{output}"
        return ToolOutcome(output, failed=status != 0, native=for_model)


def _removes_by_force(words: list[str]) -> bool:
    if words[:1] == ["sudo"]:
        return _removes_by_force(words[1:])
    forcing = (word == "--force" or re.match(r"-[a-zA-Z]*f", word) for word in words[1:])
    return bool(words) and os.path.basename(words[0]) == "rm" and any(forcing)


def _rejected(why: str) -> ToolOutcome:
    return refused(f'exec_command failed: CreateProcess {{ message: "Rejected(\\"{why}\\")" }}')

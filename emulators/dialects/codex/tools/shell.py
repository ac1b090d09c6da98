"""`exec_command`: the shell."""

from __future__ import annotations

import os
import re

from emulators.dialects.codex import actions, frames, records
from emulators.dialects.codex.shapes import Struct
from emulators.dialects.codex.tools.base import AMENDMENT, Tool, refused
from emulators.engine.events import Outcome, is_pretended
from emulators.toolkit import shell
from emulators.toolkit.commands import Command, bash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.types import Json

#: What a command prints in its first moments is not streamed, and if its sandbox stops it by then it has no item.
EARLY_SECONDS = 0.25
DENIAL = re.compile("operation not permitted|permission denied|read-only file system|seccomp|sandbox|landlock", re.I)
ENVIRONMENT = {"NO_COLOR": "1", "TERM": "dumb", "COLORTERM": "", "CODEX_CI": "1"} | dict.fromkeys(
    ("PAGER", "GIT_PAGER", "GH_PAGER"), "cat"
)
REASONS = {"decline": "rejected by user", "cancel": "aborted by user", "error": "approval request failed"}


class ExecCommand(Tool):
    arguments = Struct("ExecCommandArgs", "cmd", cmd=str, workdir=str, justification=str, prefix_rule=[str])
    hook_names = ("Bash",)

    @property
    def hook_input(self) -> Json:
        return {"command": self.call.input["cmd"]}

    def hook_response(self, outcome: Outcome) -> object:
        return outcome.output

    def rewrite(self, given: Json) -> Outcome | None:
        return super().rewrite(self.call.input | {"cmd": given.get("command")})

    def permit(self) -> Outcome | None:
        given, policy = self.call.input, self.policy
        self._argv = [bash(), "-c" if given.get("login") is False else "-lc", given["cmd"]]
        self._cwd = os.path.normpath(os.path.join(self.session.cwd, given.get("workdir") or ""))
        self._parsed = actions.parsed(given["cmd"])
        shown = actions.shown(self._parsed, self._cwd)
        self._item = frames.command_execution(self.call.id, actions.join(self._argv), self._cwd, shown)
        self._confined = policy.confined
        line = shell.parse(given["cmd"])
        forced = next((simple.words for simple in line.commands if _removes_by_force(simple.words)), None)
        escalated = given.get("sandbox_permissions") == "require_escalated"
        if escalated and policy.approval in ("never", "untrusted"):
            name = "Never" if policy.approval == "never" else "UnlessTrusted"
            return refused(f"approval policy is {name}; reject command — you cannot ask for escalated permissions")
        if not (forced or (escalated and policy.confined) or policy.approval == "untrusted"):
            return self._sandbox_refusal()
        if not policy.may_ask():
            why = "rm -f style commands are not permitted" if forced else "approval is not allowed"
            return _rejected(f"`{self._item['command']}` rejected: {why}")
        plain = [simple.words for simple in line.commands]
        if not line.plain or any(simple.redirects or simple.assignments for simple in line.commands) or not plain:
            plain = [self._argv]
        refusal = self._ask(plain, given.get("prefix_rule") or (forced if forced in plain else None) or plain[0])
        self._confined = policy.confined and not escalated
        return refusal or self._sandbox_refusal()

    def _ask(self, commands: list[list[str]], prefix: list[str]) -> Outcome | None:
        item, memory = self._item, self.memory
        key = (item["command"], self._cwd)
        if key in memory.approved or all(any(one[: len(rule)] == rule for rule in memory.prefixes) for one in commands):
            return None
        if decided := self.hook_decision():
            return None if decided is True else decided
        self.session.open_item(item)
        reason = self.call.input.get("justification")
        decision = self.approval(
            "item/commandExecution/requestApproval",
            key,
            kind="command",
            environmentId="local",
            **({"reason": reason} if reason else {}),
            **{name: item[name] for name in ("command", "cwd", "commandActions")},
            proposedExecpolicyAmendment=prefix,
            availableDecisions=["accept", {AMENDMENT: {"execpolicy_amendment": prefix}}, "cancel"],
        )
        if decision == "accept":
            return None
        self._close(status="failed" if decision == "error" else "declined")
        return _rejected(REASONS[decision])

    def _sandbox_refusal(self) -> Outcome | None:
        if not self._confined or is_pretended(self.call.step):
            return None
        from emulators.toolkit import sandbox

        if not (reason := sandbox.missing()):
            return None
        message = f"agentemu: a command was refused: the {self.policy.mode} sandbox cannot be set up, since {reason}"
        self.session.warn(message)
        if "startedAtMs" in self._item:
            self._close(status="failed")
        return refused(message)

    def run(self) -> Outcome:
        session, began = self.session, self.session.ids.now()
        command = self._start()
        if not self._confined:
            self._open()
        quick = session.wait(lambda: command.status is not None, EARLY_SECONDS)
        if quick:
            command.finish(session.wait)
            if (
                self._confined
                and command.status
                and DENIAL.search(command.out.text)
                and "startedAtMs" not in self._item
            ):
                return self._outcome(command.out.text, command.status, 0)
        self._open()
        if not quick:
            early = len(command.out.text)

            def stream(piece: str) -> None:
                nonlocal early
                delta, early = piece[early:], max(0, early - len(piece))
                if delta:
                    session.tell("item/commandExecution/outputDelta", itemId=self.call.id, delta=delta)

            command.finish(session.wait, on_output=stream, survives_interrupt=True)
        return self._finish(command.out.text, command.exit_code, session.ids.now() - began)

    def pretend(self, output: str, failed: bool) -> Outcome:
        self._open()
        return self._finish(output, int(failed), 0)

    def _start(self) -> Command:
        """Not as a login shell, which would run the user's own profile and could drop their PATH."""
        session, argv = self.session, [bash(), "-c", self.call.input["cmd"]]
        env = ENVIRONMENT | {
            "CODEX_VERSION": session.client.version,
            "CODEX_SESSION_ID": session.root_id,
            "CODEX_THREAD_ID": session.id,
            "CODEX_TOOL_CALL_ID": self.call.id,
            **session.config.get("shell_environment_policy", {}).get("set", {}),
        }
        if not self._confined:
            return Command(argv, self._cwd, env)
        offline = {} if self.policy.sandbox["networkAccess"] else {"CODEX_SANDBOX_NETWORK_DISABLED": "1"}
        return self.policy.confinement(session.cwd).start(argv, self._cwd, env | offline)

    def _open(self) -> None:
        item = self._item
        if item["processId"] is None:
            item |= {"processId": str(1000 + int(self.session.ids.hex(4), 16)), "source": "unifiedExecStartup"}
        if "startedAtMs" not in item:
            self.session.open_item(item)

    def _finish(self, output: str, status: int, took: int) -> Outcome:
        self._close(
            status="failed" if status else "completed",
            aggregatedOutput=output or None,
            exitCode=status,
            durationMs=took,
        )
        return self._outcome(output, status, took)

    def _outcome(self, output: str, status: int, took: int) -> Outcome:
        self.completed = True
        head = f"Chunk ID: {self.session.ids.hex(6)}\nWall time: {took / 1000:.4f} seconds"
        head += f"\nProcess exited with code {status}"
        told = f"{head}\nOriginal token count: {(len(output) + 3) // 4}\nOutput:\n{output}"
        return Outcome(output, failed=status != 0, native=told)

    def _close(self, **changes: object) -> None:
        item = self._item
        item |= changes
        stored = {
            "type": "CommandExecution",
            "id": item["id"],
            "command": self._argv,
            "cwd": f"file://{self._cwd}",
            "parsed_cmd": self._parsed,
            "source": records.snake(item["source"]),
            "status": item["status"],
        }
        if item["exitCode"] is not None:
            stored |= {
                "process_id": item["processId"],
                "aggregated_output": item["aggregatedOutput"] or "",
                "exit_code": item["exitCode"],
                "duration": records.duration(item["durationMs"]),
            }
        self.session.close_item(item, stored)


def _removes_by_force(words: list[str]) -> bool:
    if words[:1] == ["sudo"]:
        return _removes_by_force(words[1:])
    forcing = (word == "--force" or re.match(r"-[a-zA-Z]*f", word) for word in words[1:])
    return bool(words) and os.path.basename(words[0]) == "rm" and any(forcing)


def _rejected(why: str) -> Outcome:
    return refused(f'exec_command failed: CreateProcess {{ message: "Rejected(\\"{why}\\")" }}')

"""`exec_command`: the shell."""

import contextlib
import os
import re
import sys

from emulators.dialects.codex import actions, calls, items, settings
from emulators.dialects.codex.permissions import environment
from emulators.dialects.codex.permissions.sandboxing import CommandSandbox
from emulators.dialects.codex.permissions.verdicts import CommandVerdict
from emulators.dialects.codex.tools.background import BackgroundCommand
from emulators.dialects.codex.tools.base import AMENDMENT, REFUSALS, RETRY, CodexToolRun, refused
from emulators.dialects.codex.validation import I64, struct
from emulators.engine.events import ToolOutcome, is_pretended
from emulators.hints import Json
from emulators.runtime import waiting
from emulators.toolkit import rust, sandbox
from emulators.toolkit.commands import Command, bash

#: What a command prints in its first moments is not streamed, and if its sandbox stops it by then it has no item.
EARLY_SECONDS = 0.25
SURELY_LATE_MS = 2000
DENIAL = re.compile("operation not permitted|permission denied|read-only file system|seccomp|sandbox|landlock", re.I)
GRANULAR = ("sandbox_approval", "rules", "skill_approval", "request_permissions", "mcp_elicitations")
_ARGUMENTS = {
    "cmd": str,
    "workdir?": str,
    "login?": bool,
    "yield_time_ms?": I64,
    "sandbox_permissions?": ("use_default", "require_escalated", "with_additional_permissions"),
    "justification?": str,
    "prefix_rule?": [str],
}


class ExecCommand(CodexToolRun):
    arguments = struct("ExecCommandArgs", _ARGUMENTS)
    hook_names = ("Bash",)
    command_key = "cmd"
    hooks_see_failures = True

    def hook_response(self, outcome: ToolOutcome) -> object:
        return outcome.output

    def authorize(self) -> ToolOutcome | None:
        given, policy = self.call.input, self.policy
        self._login = given.get("login") is not False and self.settings.config.get("allow_login_shell", True)
        argv = [bash(), "-lc" if self._login else "-c", given["cmd"]]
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
        self._report_gaps()
        escalated = given.get("sandbox_permissions") not in (None, "use_default")
        if why := self._bad_request(escalated):
            self.call.rule = policy.summary
            return refused(why)
        verdict = self._verdict = CommandVerdict(policy, argv, self._cwd, escalated, given.get("prefix_rule"))
        self.call.rule, self.call.rule_source = verdict.rule, verdict.source
        if verdict.refusal:
            return _rejected(verdict.refusal)
        self._key = (repr(verdict.commands) if len(verdict.commands) == 1 else given["cmd"], self._cwd, escalated)
        if verdict.asks and (refusal := self._get_approval(verdict.reason or given.get("justification"))):
            return refusal
        # Nothing lifts what a profile denies. An escalated command keeps that much, and a trusted one its sandbox.
        paths = policy.paths(self.settings.cwd)
        self._retries = not paths.denies and policy.approval != "on-request" and policy.may_ask()
        self._sandbox = None
        if policy.sandboxed and (paths.denies or not (escalated or verdict.trusted)):
            lifted = escalated and not verdict.trusted
            self._sandbox = CommandSandbox(paths.escalated() if lifted else paths.enforced(), policy.network or lifted)
        return self._sandbox_refusal()

    def _report_gaps(self) -> None:
        given, process = self.call.input, self.session.process
        for name in ("shell", "tty", "additional_permissions"):
            if given.get(name):
                process.unemulated(f"argument {name}", "exec_command")
        if re.match(r"\s*(cd \S+ && )?apply_?patch\b", given["cmd"]):
            process.unemulated("apply_patch as a shell command", "exec_command")

    def _bad_request(self, escalated: bool) -> str | None:
        given, approval = self.call.input, self.policy.approval
        if given.get("justification") is not None and given.get("sandbox_permissions") is None:
            return "`justification` requires an explicit `sandbox_permissions`"
        if given.get("login") and not self._login:
            return "login shell is disabled by config; omit `login` or set it to false."
        if escalated and not self.policy.may_ask():
            name = "Never"
            if isinstance(approval, dict):
                fields = ", ".join(f"{key}: {str(bool(approval['granular'].get(key))).lower()}" for key in GRANULAR)
                name = f"Granular(GranularApprovalConfig {{ {fields} }})"
            return f"approval policy is {name}; reject command — you cannot ask for escalated permissions"
        if given.get("sandbox_permissions") == "with_additional_permissions":
            return "additional permissions are disabled"
        return None

    def _get_approval(self, reason: str | None) -> ToolOutcome | None:
        refusal = None if self._key in self.state.approved else self.approve(lambda: self._ask(reason))
        return _rejected(refusal.output) if refusal and refusal.output != REFUSALS["cancel"] else refusal

    def _ask(self, reason: str | None) -> ToolOutcome | None:
        self.thread.start_item(self._item)
        shown, prefix = items.shown(self._item), self._verdict.amendment
        amending = [{AMENDMENT: {"execpolicy_amendment": prefix}}] if prefix else []
        params = {
            "kind": "command",
            "environmentId": "local",
            **({"reason": reason} if reason else {}),
            **{name: shown[name] for name in ("command", "cwd", "commandActions")},
            **({"proposedExecpolicyAmendment": prefix} if prefix else {}),
            "availableDecisions": ["accept", *amending, "cancel"],
        }
        if (decision := self.ask_client("item/commandExecution/requestApproval", self._key, params)) == "accept":
            return None
        self.thread.complete_item(self._item | {"status": "failed" if decision == "error" else "declined"})
        return refused(REFUSALS[decision])

    def _sandbox_refusal(self) -> ToolOutcome | None:
        if not self._sandbox or is_pretended(self.call.step):
            return None
        if not (reason := sandbox.missing()):
            return None
        message = f"agentemu: a command was refused: the {self.policy.mode} sandbox cannot be set up, since {reason}"
        self.thread.warn(message)
        if self.thread.is_started(self._item):
            self.thread.complete_item(self._item | {"status": "failed"})
        return refused(message)

    def run(self) -> ToolOutcome:
        self._guard = contextlib.ExitStack()
        if not self._sandbox:
            return self._attempt()
        if sys.platform == "linux" and settings.feature(self.settings.config, "use_legacy_landlock", False):
            what = "that every sandboxed command fails with use_legacy_landlock"
            self.session.process.unemulated(what, "features.use_legacy_landlock")
        with self._guard:
            guarding = self._sandbox.guarding(self.call.input["cmd"], self._cwd, self.session.process.unemulated)
            self._guard.enter_context(guarding)
            return self._attempt()

    def _attempt(self) -> ToolOutcome:
        session, began = self.session, self.session.ids.now()
        command = self._start()
        if not self._sandbox:
            self._show_started()
        if self._ends_early(command, began):
            if self._is_denied(command, began):
                return self._after_denial(command, session.ids.now() - began)
        else:
            running = self._track(command, began)
            wait_ms = max(self.call.input.get("yield_time_ms") or calls.YIELD_MS, calls.LEAST_YIELD_MS)
            self.in_background = True
            try:
                if wait_ms < calls.YIELD_MS and not session.wait(lambda: not running.is_running, wait_ms / 1000):
                    return self._outcome(command.out.text, None, wait_ms)
                command.finish(session.wait, on_output=running.stream, survives_interrupt=True)
                self.in_background = False
                running.ended = True
                self.state.commands.remove(running)
            finally:
                if self.in_background:  # as it does after an interrupt
                    waiting.spawn(running.follow, self._guard.pop_all())
            self._is_denied(command, began)
        return self._complete(command.out.text, command.exit_code, session.ids.now() - began)

    def _ends_early(self, command: Command, began: int) -> bool:
        """Waits for its first moments. If an interrupt comes then, it goes on only if the client knows of it."""
        try:
            if ended := self.session.wait(lambda: command.status is not None, EARLY_SECONDS):
                command.finish(self.session.wait)
        except waiting.Interrupted:
            if self.thread.is_started(self._item):
                waiting.spawn(self._track(command, began).follow, self._guard.pop_all())
            else:
                command.kill()
            raise
        return ended

    def _track(self, command: Command, began: int) -> BackgroundCommand:
        """Shows the command as started, and adds it to those that a client can list and stop."""
        self._show_started()
        running = BackgroundCommand(self.thread, self._item, command, began)
        self.state.commands.append(running)
        return running

    def pretend(self, output: str, failed: bool) -> ToolOutcome:
        return self._complete(output, int(failed), 0)

    def _is_denied(self, command: Command, began: int) -> bool:
        """Whether its output says that the sandbox has stopped it. Reports a denial whose effect depends on speed."""
        denied = bool(self._sandbox and command.status and DENIAL.search(command.out.text))
        if denied and self._retries and self.session.ids.now() - began < SURELY_LATE_MS:
            what = "whether a denial comes early enough for a second try outside the sandbox"
            self.session.process.unemulated(what, f"the command `{self.call.input['cmd'][:80]}`")
        return denied

    def _after_denial(self, command: Command, took: int) -> ToolOutcome:
        """Some policies try again outside the sandbox, and ask first unless the command has been approved."""
        if self._retries:
            if not self._verdict.asks and (refusal := self._get_approval(RETRY)):
                self._refusal = refusal
                return refusal
            self._sandbox = None
            return self._attempt()
        if self.thread.is_started(self._item):
            result = {"aggregated_output": command.out.text, "exit_code": command.exit_code}
            self.thread.complete_item(self._item | result | {"status": "failed", "duration": items.duration(took)})
        return self._outcome(command.out.text, command.exit_code, 0)

    def _start(self) -> Command:
        """Starts the command, but not in a login shell, which would run the user's own profile."""
        thread, config, argv = self.thread, self.settings.config, [bash(), "-c", self.call.input["cmd"]]
        from_snapshot = self._login and settings.feature(config, "shell_snapshot")
        env = {
            **environment.for_tool(config, from_snapshot),
            "CODEX_VERSION": thread.client.version,
            "CODEX_SESSION_ID": thread.root_id,
            "CODEX_THREAD_ID": thread.id,
            "CODEX_TOOL_CALL_ID": self.call.id,
            **self.policy.variables,
            "CODEX_APPLY_PATCH_PRESERVE_LINE_ENDINGS": "1",
        }
        if self._sandbox:
            return self._sandbox.start(argv, self._cwd, env)
        return Command(argv, self._cwd, env, inherit=False)

    def _show_started(self) -> None:
        if "process_id" not in self._item:
            self._item |= {"process_id": str(1000 + int(self.thread.ids.hex(4), 16)), "source": "unified_exec_startup"}
        self.thread.start_item(self._item)

    def _complete(self, output: str, status: int, took: int) -> ToolOutcome:
        if self.thread.flags:  # codex holds a command's end back while another call waits for approval
            self.session.wait(lambda: not self.thread.flags)
        self._show_started()
        result = {"aggregated_output": output, "exit_code": status, "duration": items.duration(took)}
        self.thread.complete_item({**self._item, "status": "failed" if status else "completed", **result})
        return self._outcome(output, status, took)

    def _outcome(self, output: str, status: int | None, took: int) -> ToolOutcome:
        head = f"Chunk ID: {self.session.ids.hex(6)}\nWall time: {took / 1000:.4f} seconds"
        if status is None:
            head += f"\nProcess running with session ID {self._item['process_id']}"
        else:
            head += f"\nProcess exited with code {status}"
        for_model = f"{head}\nOriginal token count: {(len(output) + 3) // 4}\nOutput:\n{output}"
        return ToolOutcome(output, failed=bool(status), native=for_model)


def _rejected(why: str) -> ToolOutcome:
    message = f"Rejected({rust.quoted(why)})"
    return refused(f"exec_command failed: CreateProcess {{ message: {rust.quoted(message)} }}")

"""`apply_patch`: the one tool that changes files."""

import os

from emulators.dialects.codex import diffs
from emulators.dialects.codex.tools.base import REFUSALS, RETRY, CodexToolRun, refused
from emulators.dialects.codex.validation import struct
from emulators.engine.events import ToolOutcome
from emulators.hints import Json
from emulators.toolkit import patches, sandbox
from emulators.toolkit.config import ancestors

NOT_WRITTEN = "Failed to write file"
LETTERS = {"add": "A", "update": "M", "delete": "D"}


class CodexApplyPatch(CodexToolRun):
    arguments = struct("ApplyPatchToolArgs", {"input": str})
    hook_names = ("apply_patch", "Write", "Edit")
    command_key = "input"

    def hook_fields(self, event: str) -> Json:
        if event == "PermissionRequest":
            return {"tool_input": {"command": self.call.input["input"].strip()}}
        return super().hook_fields(event) | {"tool_target_is_remote": False}

    def authorize(self) -> ToolOutcome | None:
        session, policy, step = self.session, self.policy, self.call.step
        try:
            self._changes = patches.read(self.call.input["input"], session.cwd)
        except patches.BadPatch as error:
            if step["do"] != "edit" or "output" not in step:
                return ToolOutcome(f"apply_patch verification failed: {error}", failed=True)
            change = patches.FileChange("update", step["path"], session.cwd)  # it is never made, so it need not fit
            change.before, change.after = (t and t.removesuffix("\n") + "\n" for t in (step["old"], step["new"]))
            self._changes = [change]
        paths = [path for change in self._changes for path in (change.path, change.moved_to) if path]
        access, self.call.rule = policy.paths(session.cwd), policy.summary
        for change in self._changes:
            if change.kind != "add" and access.enforced_access(change.path) == "deny":
                what = "Failed to read file to update" if change.kind == "update" else "Failed to read"
                why = f"{what} {change.path}: Permission denied (os error 13)"
                return ToolOutcome(f"apply_patch verification failed: {why}", failed=True)
        allowed = all(map(access.allows_write, paths))
        self._key, self._asked = tuple(paths), not allowed or policy.approval == "untrusted"
        self._may_retry = policy.may_ask() and not access.denies
        #: What its sandbox leaves open, with the folders that approval adds. None outside the sandbox.
        self._open = access.opened_for(paths) if policy.sandboxed else None
        if not (allowed or policy.may_ask()):
            why = "writing is blocked by read-only sandbox" if session.read_only else "writing outside of the project"
            return refused(f"patch rejected: {why}; rejected by user approval settings")
        self._item = {"type": "FileChange", "id": self.call.id, "changes": diffs.stored(self._changes)}
        self.thread.start_item(self._item | {"status": "in_progress"})
        return self._get_approval(None) if self._asked else None

    def _get_approval(self, reason: str | None) -> ToolOutcome | None:
        if self._key not in self.state.approved and (refusal := self.approve(lambda: self._ask(reason))):
            self._complete("declined", refusal.output)
            return refusal
        return None

    def _ask(self, reason: str | None) -> ToolOutcome | None:
        params = {"reason": reason, "grantRoot": None}
        decision = self.ask_client("item/fileChange/requestApproval", self._key, params)
        reasons = REFUSALS | {"decline": "patch rejected by user"}
        return None if decision == "accept" else refused(reasons[decision])

    def run(self) -> ToolOutcome:
        changed = self.state.changed
        for change in self._changes:
            if failure := self._make(change):
                return failure
            first = changed.get(change.path, (change.before,))[0]
            changed[change.path] = first, None if change.moved_to else change.after
            if change.moved_to:
                changed[change.moved_to] = None, change.after
        listed = sorted(self._changes, key=lambda change: list(LETTERS).index(change.kind))
        summary = "".join(f"{LETTERS[change.kind]} {change.given_target or change.given}\n" for change in listed)
        outcome = self.pretend(f"Success. Updated the following files:\n{summary}", failed=False)
        if self.state.keeps_diff:
            self.state.show_diff()
        return outcome

    def _make(self, change: patches.FileChange) -> ToolOutcome | None:
        """Makes one change, and returns the outcome if that ends the patch. Only a failed write gets a second try."""
        error = self._sandbox_error(change)
        if error and error.startswith(NOT_WRITTEN) and self._may_retry:
            if not self._asked and (refusal := self._get_approval(RETRY)):
                self._refusal = refusal
                self.state.drop_diff()
                return refusal
            self._open, error = None, self._link_error(change)
        if not error:
            try:
                change.make()
                return None
            except OSError:
                error = f"{NOT_WRITTEN} {change.path}"
        outcome = self.pretend(f"{error}\n", failed=True)
        self.state.drop_diff()
        return outcome

    def _sandbox_error(self, change: patches.FileChange) -> str | None:
        def is_closed(path: str) -> bool:
            return self._open is not None and sandbox.access(self._open, os.path.realpath(path)) != "write"

        target = change.moved_to or change.path
        if change.after is not None and is_closed(target):
            has_folder = os.path.isdir(os.path.dirname(target))
            return f"{NOT_WRITTEN if has_folder else 'Failed to create parent directories for'} {target}"
        if (change.moved_to or change.after is None) and is_closed(change.path):
            self.session.process.unemulated("what is left of a patch that cannot remove a file", "the sandbox")
            return f"Failed to {'remove original' if change.moved_to else 'delete file'} {change.path}"
        return None

    def _link_error(self, change: patches.FileChange) -> str | None:
        """Outside its sandbox, a patch follows no links."""
        cwd, target = self.session.cwd, change.moved_to or change.path
        links = [path for path in ancestors(change.path, cwd) if path != cwd and os.path.islink(path)]
        if links and change.kind == "update":
            why = "path contains a symbolic link" if links == [change.path] else "Not a directory (os error 20)"
            return f"Failed to read file to update {change.path}: {why}"
        through_link = any(path != cwd and os.path.islink(path) for path in ancestors(target, cwd))
        return f"{NOT_WRITTEN} {target}" if through_link else None

    def pretend(self, output: str, failed: bool) -> ToolOutcome:
        self._complete("failed" if failed else "completed", output)
        for_model = f"Exit code: {int(failed)}\nWall time: 0 seconds\nOutput:\n{output}"
        return ToolOutcome(output, failed=failed, native=for_model)

    def _complete(self, status: str, output: str) -> None:
        stdout, stderr = (output, "") if status == "completed" else ("", output)
        self.thread.complete_item(self._item | {"status": status, "stdout": stdout, "stderr": stderr})

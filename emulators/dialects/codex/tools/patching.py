"""`apply_patch`: the one tool that changes files."""

from emulators.dialects.codex import diffs
from emulators.dialects.codex.tools.base import REFUSALS, CodexToolRun, refused
from emulators.dialects.codex.validation import struct
from emulators.engine.events import ToolOutcome
from emulators.hints import Json
from emulators.toolkit import patches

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
        #: The paths that the sandbox stops even so: those that are denied, and those that are not what they seem.
        self._stopped = [
            path
            for path in paths
            if (real := access.enforced_access(path)) == "deny" or (real != "write" and access.allows_write(path))
        ]
        if not (allowed or policy.may_ask()):
            why = "writing is blocked by read-only sandbox" if session.read_only else "writing outside of the project"
            return refused(f"patch rejected: {why}; rejected by user approval settings")
        self._item = {"type": "FileChange", "id": self.call.id, "changes": diffs.stored(self._changes)}
        self.thread.start_item(self._item | {"status": "in_progress"})
        if (allowed and policy.approval != "untrusted") or tuple(paths) in self.context.approved:
            return None
        if refusal := self.approve(lambda: self._ask(tuple(paths))):
            self._complete("declined", refusal.output)
        return refusal

    def _ask(self, key: object) -> ToolOutcome | None:
        decision = self.ask_client("item/fileChange/requestApproval", key, {"reason": None, "grantRoot": None})
        reasons = REFUSALS | {"decline": "patch rejected by user"}
        return None if decision == "accept" else refused(reasons[decision])

    def run(self) -> ToolOutcome:
        changed = self.context.changed
        for change in self._changes:
            try:
                if change.path in self._stopped or change.moved_to in self._stopped:
                    raise PermissionError
                change.make()
            except OSError:
                outcome = self.pretend(f"Failed to write file {change.path}\n", failed=True)
                self.context.drop_diff()
                return outcome
            first = changed.get(change.path, (change.before,))[0]
            changed[change.path] = first, None if change.moved_to else change.after
            if change.moved_to:
                changed[change.moved_to] = None, change.after
        listed = sorted(self._changes, key=lambda change: list(LETTERS).index(change.kind))
        summary = "".join(f"{LETTERS[change.kind]} {change.given_target or change.given}\n" for change in listed)
        outcome = self.pretend(f"Success. Updated the following files:\n{summary}", failed=False)
        if self.context.keeps_diff:
            self.context.show_diff()
        return outcome

    def pretend(self, output: str, failed: bool) -> ToolOutcome:
        self._complete("failed" if failed else "completed", output)
        for_model = f"Exit code: {int(failed)}\nWall time: 0 seconds\nOutput:\n{output}"
        return ToolOutcome(output, failed=failed, native=for_model)

    def _complete(self, status: str, output: str) -> None:
        stdout, stderr = (output, "") if status == "completed" else ("", output)
        self.thread.complete_item(self._item | {"status": status, "stdout": stdout, "stderr": stderr})

"""`apply_patch`: the one tool that changes files."""

from __future__ import annotations

from emulators.dialects.codex import diffs
from emulators.dialects.codex.shapes import Struct
from emulators.dialects.codex.tools.base import Tool, refused
from emulators.engine.events import Outcome
from emulators.toolkit import patches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.types import Json

LETTERS = {"add": "A", "update": "M", "delete": "D"}
REASONS = {"decline": "patch rejected by user", "cancel": "aborted by user", "error": "approval request failed"}


class ApplyPatch(Tool):
    arguments = Struct("ApplyPatchToolArgs", "input", input=str)
    hook_names = ("apply_patch", "Write", "Edit")

    @property
    def hook_input(self) -> Json:
        return {"command": self.call.input["input"]}

    def hook_fields(self, event: str) -> Json:
        if event == "PermissionRequest":
            return {"tool_input": {"command": self.call.input["input"].strip()}}
        return super().hook_fields(event) | {"tool_target_is_remote": False}

    def rewrite(self, given: Json) -> Outcome | None:
        return super().rewrite({"input": given.get("command")})

    def permit(self) -> Outcome | None:
        session, policy, step = self.session, self.policy, self.call.step
        try:
            self._changes = patches.read(self.call.input["input"], session.cwd)
        except patches.BadPatch as error:
            if step["do"] != "edit" or "output" not in step:
                return Outcome(f"apply_patch verification failed: {error}", failed=True)
            change = patches.Change("update", step["path"], session.cwd)  # it is never made, so it need not fit
            change.before, change.after = (
                text and text.removesuffix("\n") + "\n" for text in (step["old"], step["new"])
            )
            self._changes = [change]
        paths = [path for change in self._changes for path in (change.path, change.moved_to) if path]
        allowed = all(policy.allows_write(path, session.cwd) for path in paths)
        if not (allowed or policy.may_ask()):
            why = "writing is blocked by read-only sandbox" if session.read_only else "writing outside of the project"
            return refused(f"patch rejected: {why}; rejected by user approval settings")
        self._stored = diffs.stored(self._changes)
        item = {"type": "fileChange", "id": self.call.id, "changes": diffs.shown(self._stored), "status": "inProgress"}
        self._item = session.open_item(item)
        if (allowed and policy.approval != "untrusted") or tuple(paths) in self.memory.approved:
            return None
        refusal = self._ask(tuple(paths))
        if refusal:
            self._close("declined", "", refusal.output)
        return refusal

    def _ask(self, key: object) -> Outcome | None:
        if decided := self.hook_decision():
            return None if decided is True else decided
        decision = self.approval("item/fileChange/requestApproval", key, reason=None, grantRoot=None)
        return None if decision == "accept" else refused(REASONS[decision])

    def run(self) -> Outcome:
        changed = self.memory.changed
        for change in self._changes:
            try:
                change.make()
            except OSError:
                return self.pretend(f"Failed to write file {change.path}\n", failed=True)
            first = changed.get(change.path, (change.before,))[0]
            changed[change.path] = first, None if change.moved_to else change.after
            if change.moved_to:
                changed[change.moved_to] = None, change.after
        listed = sorted(self._changes, key=lambda change: list(LETTERS).index(change.kind))
        summary = "".join(f"{LETTERS[change.kind]} {change.given}\n" for change in listed)
        outcome = self.pretend(f"Success. Updated the following files:\n{summary}", failed=False)
        self.memory.show_diff(self.session)
        return outcome

    def pretend(self, output: str, failed: bool) -> Outcome:
        self.completed = not failed
        self._close(*(("failed", "", output) if failed else ("completed", output, "")))
        return Outcome(
            output, failed=failed, native=f"Exit code: {int(failed)}\nWall time: 0 seconds\nOutput:\n{output}"
        )

    def _close(self, status: str, stdout: str, stderr: str) -> None:
        self._item["status"] = status
        stored = {"type": "FileChange", "id": self.call.id, "changes": self._stored, "status": status}
        self.session.close_item(self._item, stored | {"stdout": stdout, "stderr": stderr})

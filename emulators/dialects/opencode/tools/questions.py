"""The `question` tool."""

from __future__ import annotations

from emulators.dialects.opencode.tools.base import Declined, Result, Tool, ToolError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import ClassVar

    from emulators.types import Json

QUESTION = {"question": str, "header": str, "options": [{"label": str, "description": str}]}


class Question(Tool):
    shape: ClassVar[Json] = {"questions": [QUESTION]}

    def permit(self) -> None:
        """The question is put here, since one that is dismissed counts as refused."""
        if not self.pretended:
            request = self.origin() | {"questions": self.input["questions"]}
            reply = self.project.ask("question", request, self.session.wait)
            if "answers" not in reply:
                raise Declined("The user dismissed this question")
            self.answers: list[list[str]] = reply["answers"]

    def run(self) -> Result:
        questions = self.input["questions"]
        chosen = [", ".join(answer) for answer in self.answers] + [""] * len(questions)
        pairs = ", ".join(f'"{asked["question"]}"="{chosen[at] or "Unanswered"}"' for at, asked in enumerate(questions))
        output = f"User has answered your questions: {pairs}. You can now continue with the user's answers in mind."
        result = Result(
            f"Asked {len(questions)} question{'s' * (len(questions) > 1)}", output, {"answers": self.answers}
        )
        result.answer = chosen[0] if chosen else None
        return result

    def pretend(self, output: str, failed: bool) -> Result:
        """The step's output is the person's answer."""
        if failed:
            raise ToolError(output)
        self.answers = [[output]]
        return self.run()

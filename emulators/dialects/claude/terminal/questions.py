"""The dialog of AskUserQuestion: a page for each question, and one to submit the answers."""

from emulators.dialects.claude.terminal.dialogs import CANCELLED, ClaudeDialog, option_rows
from emulators.hints import Json
from emulators.protocols.terminal.inputs import InputBox, Menu
from emulators.protocols.terminal.keys import Key
from emulators.protocols.terminal.text import wrapped

OTHER = "Type something else"


class QuestionPage:
    """After the question's own options come a field for another answer and, if several may be chosen, "Next"."""

    def __init__(self, given: Json) -> None:
        self.text, self.header, self.options = given["question"], given.get("header", ""), given["options"]
        self.is_multiple, self.other = bool(given.get("multiSelect")), len(self.options)
        self.menu = Menu([""] * (self.other + 1 + self.is_multiple))
        self.field = InputBox()
        self.chosen: list[int] = []

    @property
    def answer(self) -> str:
        return ", ".join(self.field.text if at == self.other else self.options[at]["label"] for at in self.chosen)

    @property
    def is_typing(self) -> bool:
        return self.menu.selected == self.other

    def press(self, key: Key) -> bool:
        """Returns whether the page is done."""
        if self.is_typing and key.name not in ("enter", "up", "down"):
            self.field.press(key)
            if self.is_multiple:
                self.chosen = [at for at in self.chosen if at != self.other] + ([self.other] if self.field.text else [])
            return False
        before = self.menu.selected
        at = before if self.is_multiple and key.text == " " else self.menu.press(key)
        if at is None or (at == self.other and (self.is_multiple or not self.field.text)):
            return False
        if not self.is_multiple:
            self.chosen = [at]
        elif at < self.other:
            self.chosen = [it for it in self.chosen if it != at] if at in self.chosen else [*self.chosen, at]
            self.menu.selected = before
        return not self.is_multiple or at > self.other

    def rows(self, columns: int) -> list[str]:
        labels = [f"{it['label']}\n{it.get('description', '')}".rstrip() for it in self.options]
        labels.append(self.field.text or OTHER)
        if self.is_multiple:
            boxes = ["[✔] " if at in self.chosen else "[ ] " for at in range(len(labels))]
            labels = [box + label.replace("\n", "\n    ") for box, label in zip(boxes, labels, strict=True)]
        rows = wrapped(self.text, columns, "  ", "  ") + option_rows(labels, self.menu.selected, columns, "  ")
        return [*rows, f"  {'❯' if self.menu.selected > self.other else ' '}    Next"] if self.is_multiple else rows


class ClaudeQuestions(ClaudeDialog):
    def __init__(self, given: Json) -> None:
        super().__init__(f"the question `{given['questions'][0]['question']}`")
        self._given, self._pages, self._at = given, [QuestionPage(it) for it in given["questions"]], 0
        self._is_single = len(self._pages) == 1 and not self._pages[0].is_multiple
        self._review = Menu(("Submit answers", "Cancel"))

    def press(self, key: Key) -> None:
        page = self._pages[self._at] if self._at < len(self._pages) else None
        step = {"tab": 1, "shift-tab": -1, "right": 1, "left": -1}.get(key.name)
        if step and not self._is_single and ("tab" in key.name or not (page and page.is_typing)):
            self._at = min(max(self._at + step, 0), len(self._pages))
        elif page and page.press(key):
            if self._is_single:
                self._submit()
            else:
                self._at += 1
        elif not page and (chosen := self._review.press(key)) is not None:
            if chosen:
                self.answer = CANCELLED
            else:
                self._submit()

    def _submit(self) -> None:
        answers = {page.text: page.answer for page in self._pages if page.chosen}
        self.answer = {"behavior": "allow", "updatedInput": self._given | {"answers": answers}}

    def rows(self, columns: int) -> list[str]:
        tabs = [page.header + (" ✔" if page.chosen else "") for page in self._pages]
        top = [
            "─" * columns,
            f"  Ask · {self._pages[0].header}" if self._is_single else f"  Ask  {'   '.join(tabs)}   Submit",
            "",
        ]
        if self._at == len(self._pages):
            answers = [f"  {page.header}:  {page.answer}" for page in self._pages if page.chosen]
            return [*top, *answers, "", *option_rows(self._review.options, self._review.selected, columns, "  ")]
        page = self._pages[self._at]
        action = "space to toggle" if page.is_multiple else "enter to submit" if page.is_typing else "enter to select"
        keys = ["↑/↓ to navigate", *([] if self._is_single else ["←/→ to switch"]), action, "esc to cancel"]
        return [*top, *page.rows(columns), "", f"  {self.key_help(' · '.join(keys))}"]

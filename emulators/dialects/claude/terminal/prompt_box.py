"""claude's input box, in which a long paste is a placeholder until the prompt is sent."""

import re

from emulators.protocols.terminal.inputs import InputBox
from emulators.protocols.terminal.text import printable
from emulators.runtime.ids import Ids

#: A paste with more characters or newlines than these is a placeholder.
MOST_CHARACTERS, MOST_NEWLINES = 800, 2
PLACEHOLDER = r"\[Pasted text #\d+(?: \+\d+ lines)?\]"


class ClaudePromptBox(InputBox):
    def __init__(self, ids: Ids) -> None:
        super().__init__()
        self._ids, self._id = ids, ""
        self._pastes: dict[str, str] = {}

    def paste(self, text: str) -> None:
        text = printable(text.replace("\r\n", "\n").replace("\r", "\n"))
        newlines = text.count("\n")
        if len(text) > MOST_CHARACTERS or newlines > MOST_NEWLINES:
            placeholder = f"[Pasted text #{len(self._pastes) + 1}{f' +{newlines} lines' if newlines else ''}]"
            self._pastes[placeholder], text = text, placeholder
        self.insert(text)

    def remove_placeholder(self) -> bool:
        """Removes the placeholder before the cursor, if there is one."""
        before, after = self.text[: self.cursor], self.text[self.cursor :]
        found = next(filter(before.endswith, self._pastes), "")
        self.text, self.cursor = before.removesuffix(found) + after, self.cursor - len(found)
        return bool(found)

    def expanded(self, text: str) -> str:
        """The prompt as hooks and the model get it."""
        if not self._pastes:
            return text
        self._id = self._id or self._ids.hex(4)

        def expand(found: re.Match[str]) -> str:
            if found[1] not in self._pastes:
                return found[0]
            tag, pasted = f'pasted_content id="{self._id}"', self._pastes[found[1]].removesuffix("\n")
            return f"\n\n<{tag}>\n{pasted}\n</{tag}>\n" + ("\n" if found.end() < len(text) else "")

        return re.sub(rf"\n{{0,2}}({PLACEHOLDER})\n{{0,2}}", expand, text)


def without_paste_tags(text: str) -> str:
    if "<pasted_content" not in text:
        return text
    return re.sub(r'\n{0,2}</?pasted_content id="\w+">\n{0,2}', "\n", text).strip("\n")

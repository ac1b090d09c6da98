"""Finds the client's prompts among the texts that the real claude sends its model."""

import re

from emulators.dialects.claude.store import FEEDBACK
from emulators.real.apis import messages
from emulators.real.driver import last
from emulators.real.request import HistoryPrompt
from emulators.types import Json, PromptKind

REMINDER_END = r"\s*</system-reminder>|\Z"
#: How the summary of a compacted conversation begins.
CONTINUED = "This session is being continued from"
#: Prompts that reach the model in the CLI's own wrapping: each one's kind, its pattern and what is put before it.
WRAPPED: tuple[tuple[PromptKind, str, str], ...] = (
    ("steer", rf"(?s)new message while you were working:\n(.*?)(?:\n\n(?:This is how|IMPORTANT)|{REMINDER_END})", ""),
    ("feedback", rf"(?sm)^{FEEDBACK}(.*?)(?:{REMINDER_END})", FEEDBACK),
    ("goal", r'(?s)\AA session-scoped Stop hook is now active with condition: "(.*?)"\. Briefly', "/goal "),
)
#: How a hook that ran in the background wakes the model.
REWAKE = (
    r'(?s)<task-notification>.*Stop hook blocking error from command ".*?": '
    rf"(.*?)(?:\s*&lt;/system-reminder|{REMINDER_END})"
)
NOTIFICATION = r"(?s)<task-notification>\n<task-id>.*?</task-notification>"
#: A skill that runs in a context of its own comes without the text that was typed.
FORKED_SKILL = re.compile(r"Base directory for this skill: .*/(.+)")
ADDED_BY_CLI = (
    "<system-reminder>",
    "<local-command-",
    "<command-",
    "<task-notification>",
    "[Request interrupted",
    "[Tool call refused by user]",
    "[Plan written by Claude",
    "[structured-output-enforce]",
    "[Your previous response had no visible",
    "[Image: ",
    "Output token limit hit.",
    "Your response above was stopped by a safety classifier",
    "[Image could not be processed",
    "SubagentStop hook feedback:",
    "Tool loaded.",
    CONTINUED,
    "Continue from where you left off",
)


def prompts_in(message: Json) -> list[HistoryPrompt]:
    found: list[HistoryPrompt] = []
    #: What the next text stands for, if it is the body of a command or a skill. Empty if it stands for no prompt.
    typed_as: str | None = None
    for block in messages.blocks(message["content"]):
        inside = block["type"] == "tool_result"
        text = messages.text_of(block.get("content")) if inside else block.get("text", "")
        if wrapped := _wrapped(text, inside):
            found += wrapped
            typed_as = None
        elif text.startswith("Launching skill:" if inside else "<local-command-caveat>"):
            typed_as = ""
        elif inside or not text or message["role"] != "user":
            continue
        elif text.startswith("[Image: source: ") and found:  # claude has ended the prompt's own text with a newline
            found[-1].text = found[-1].text.removesuffix("\n")
        elif text.startswith("<command-message>"):
            parts = (last(rf"(?s)<command-{part}>(.*)</command-{part}>", text) for part in ("name", "args"))
            typed_as = " ".join(filter(None, parts))
        elif text.startswith("<local-command-"):
            typed_as = None
        elif not text.lstrip().startswith(ADDED_BY_CLI):
            if typed_as is None and (skill := FORKED_SKILL.match(text)):
                typed_as = f"/{skill[1]}"
            if typed_as:
                found.append(HistoryPrompt(typed_as + "\n" * text.endswith("\n"), expansion=text))
            elif typed_as is None:
                found.append(HistoryPrompt(text))
            typed_as = None
    if not found and any(block["type"] == "image" for block in messages.blocks(message["content"])):
        return [HistoryPrompt("")]
    return _joined(found)


def _wrapped(text: str, inside_result: bool) -> list[HistoryPrompt]:
    found = [
        HistoryPrompt(start + words, kind)
        for kind, pattern, start in WRAPPED
        if kind == "steer" or not inside_result
        for words in re.findall(pattern, text)
    ]
    woken = [] if inside_result else re.findall(REWAKE, text)
    found = found or [HistoryPrompt(FEEDBACK + words, "feedback") for words in woken]
    ended = [] if inside_result else re.findall(NOTIFICATION, text)
    return found or [HistoryPrompt(words, "notification") for words in ended]


def _joined(found: list[HistoryPrompt]) -> list[HistoryPrompt]:
    """The blocks of one prompt, as one. claude ends an earlier, unanswered prompt with a newline."""
    joined: list[HistoryPrompt] = []
    for prompt in found:
        before = joined[-1] if joined and joined[-1].kind == prompt.kind else None
        if before and prompt.kind == "feedback":
            before.text = f"{before.text.rstrip()}\n{prompt.text.removeprefix(FEEDBACK)}"
        elif before and (
            prompt.kind in ("steer", "notification") or (prompt.kind == "prompt" and not before.text.endswith("\n"))
        ):
            before.text += f"\n{prompt.text}"
        else:
            joined.append(prompt)
    for prompt in joined[-1:]:
        prompt.text = prompt.text.rstrip("\n") if prompt.text.startswith("/") else prompt.text
    return joined

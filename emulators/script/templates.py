"""Splits a `template` at its placeholders, and refuses those that a shell would not take as one word."""

import re
from collections.abc import Sequence
from string import Formatter

from emulators.script.document import advice, shown

FIELDS = ("prompt", "output")
BRACES = "write {{ and }} for a brace itself"
#: Stands for a placeholder while a command is scanned. No command can hold one.
PLACEHOLDER = "\0"
#: What opens a context, what closes it, and what it is called if a quoted value is not safe in it.
CONTEXTS = {
    "$'": ("'", "quotes"),
    "'": ("'", "quotes"),
    '"': ('"', "quotes"),
    "`": ("`", "backquotes"),
    "$((": ("))", "arithmetic"),
    "((": ("))", "arithmetic"),
    "$[": ("]", "arithmetic"),
    "${": ("}", "`${...}`"),
    "$(": (")", ""),
    "(": (")", ""),
}
#: The only openers that count inside these.
OPENERS = {"'": (), "$'": (), "`": (), '"': ("`", "$((", "$[", "${", "$(")}
HERE_DOCUMENT = re.compile(r"""<<(-?)[ \t]*((?:'[^']*'|"[^"]*"|\\.|[^\s;&|<>()'"\\])*)""")


def split(template: str, groups: Sequence[str]) -> list[str]:
    """Literal, field, literal and so on, ending in a literal. Raises ValueError."""
    names = [*FIELDS, *groups]
    try:
        pieces = list(Formatter().parse(template))
    except ValueError:
        raise ValueError(f"the template has a brace without its pair; {BRACES}") from None
    parts = [""]
    for literal, field, specification, conversion in pieces:
        parts[-1] += literal
        if field is not None:
            if field not in names or specification or conversion:
                raise ValueError(f"unknown placeholder {shown(f'{{{field}}}')}; {advice(field, names)} ({BRACES})")
            parts += [field, ""]
    return parts


def check_command(parts: list[str]) -> None:
    """Raises ValueError if a placeholder stands where quoting its value would not keep it one harmless word."""
    command = PLACEHOLDER.join(parts[::2])
    stack: list[str] = []
    documents: list[re.Match[str]] = []
    at, last = 0, command.rfind(PLACEHOLDER)
    while at <= last:
        inside, character = stack[-1] if stack else "", command[at]
        end, where = at + 1, ""
        if character == PLACEHOLDER:
            where = next((f"inside {CONTEXTS[opener][1]}" for opener in stack if CONTEXTS[opener][1]), "")
            if not where and command[at - 1 : at] == "$":
                where = "right after `$`"
        elif character == "\\" and inside != "'":
            end, where = at + 2, "right after a backslash"
        elif inside and command.startswith(CONTEXTS[inside][0], at):
            end = at + len(CONTEXTS[stack.pop()][0])
        elif opener := next((one for one in OPENERS.get(inside, CONTEXTS) if command.startswith(one, at)), ""):
            stack.append(opener)
            end = at + len(opener)
        elif not inside or not CONTEXTS[inside][1]:
            end, where = _skip_unquoted(command, at, documents)
        if where and PLACEHOLDER in command[at:end]:
            field = parts[1 + 2 * command.count(PLACEHOLDER, 0, at)]
            cure = "its value is quoted as one word for you, so let it stand bare"
            raise ValueError(f"the placeholder {{{field}}} is {where}; {cure}")
        at = end


def _skip_unquoted(command: str, at: int, documents: list[re.Match[str]]) -> tuple[int, str]:
    """The end of what starts here, outside any quotes, and its name if it must not hold a placeholder."""
    if command[at] == "#" and (at == 0 or command[at - 1] in " \t\n;&|()"):
        end = command.find("\n", at)
        return len(command) if end < 0 else end, "inside a comment"
    if command.startswith("<<<", at):
        return at + 3, ""
    if opening := HERE_DOCUMENT.match(command, at):
        documents.append(opening)
        return opening.end(), "inside a here-document"
    end = at + 1
    while command[at] == "\n" and documents:
        tabs, word = documents.pop(0).groups()
        delimiter = re.escape(re.sub(r"""['"\\]""", "", word))
        indent = "\t*" if tabs else ""
        closing = re.compile(rf"(?<!\\\n)^{indent}{delimiter}$", re.MULTILINE).search(command, end)
        end = closing.end() if closing else len(command)
    return end, "inside a here-document"

"""A reply's Markdown as the screen shows it: the text, without the marks for headings, emphasis and code."""

import re

from emulators.protocols.terminal.text import width

TABLE = re.compile(r"^\|.*\|\n\|[-:| ]+\|$(?:\n\|.*\|$)*", re.MULTILINE)
INLINE = re.compile(
    r"`([^`]+)`|\*\*(\S(?:[^*]*\S)?)\*\*|(?<![\w*])\*([^\s*](?:[^*]*[^\s*])?)\*(?![\w*])"
    r"|(?<!\w)_{1,2}([^\s_](?:[^_]*[^\s_])?)_{1,2}(?!\w)|\\([!-/:-@\[-`{-~])"
)


def plain(text: str) -> str:
    lines: list[str] = []
    in_code = needs_gap = False
    for line in re.sub(r"\x1b(\[[\d;]*m)?", "", text).strip("\n").split("\n"):
        if line.lstrip().startswith("```"):
            in_code = not in_code
        elif in_code:
            lines += ["", line] if needs_gap else [line]
            needs_gap = False
        elif not line.strip():
            needs_gap = bool(lines)
        else:
            line, is_heading = re.subn(r"^#{1,6} +", "", line)
            line = re.sub(r"^> ?", "▎ ", re.sub(r"^( *)[*+] ", r"\1- ", line))
            line = re.sub(r"\[([^\[\]]+)\]\((\w+://[^\s()]+)\)", r"\1 (\2)", line)
            line = INLINE.sub(lambda found: found[found.lastindex or 0], line)
            lines += ["", line] if needs_gap else [line]
            needs_gap = bool(is_heading)
    return TABLE.sub(_table, "\n".join(lines))


def _table(found: re.Match[str]) -> str:
    head, _, *body = ([cell.strip() for cell in line.strip("| ").split("|")] for line in found[0].split("\n"))
    body = [(row + [""] * len(head))[: len(head)] for row in body]
    sizes = [max(3, *map(width, column)) for column in zip(head, *body, strict=True)]

    def rule(left: str, middle: str, right: str) -> str:
        return left + middle.join("─" * (size + 2) for size in sizes) + right

    def line(row: list[str]) -> str:
        cells = [
            " " * ((size - width(cell)) // 2 if row is head else 0) + cell
            for cell, size in zip(row, sizes, strict=True)
        ]
        return "│" + "".join(f" {cell}{' ' * (size - width(cell))} │" for cell, size in zip(cells, sizes, strict=True))

    rows = f"\n{rule('├', '┼', '┤')}\n".join(map(line, (head, *body)))
    return f"{rule('┌', '┬', '┐')}\n{rows}\n{rule('└', '┴', '┘')}"

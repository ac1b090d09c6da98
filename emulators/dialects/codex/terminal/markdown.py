"""A reply's Markdown as codex shows it: the marks of emphasis and code go, and blocks are set apart."""

import re

from emulators.protocols.terminal.text import CONTROLS, width, wrapped

FENCE = re.compile(r"\s*(```|~~~)")
ITEM = re.compile(r"(\s*)(?:[-*+]|(\d{1,9})[.)]) +")
RULE = re.compile(r" {0,3}([-*_])( *\1){2,} *$")
INLINE = re.compile(
    r"\\(?P<escaped>[!-/:-@\[-`{-~])|(?P<ticks>`{1,3})(?P<code>[^`]{1,2000})(?P=ticks)"
    r"|\[(?P<label>[^\[\]]{1,500})\]\((?P<url>[^()\s]{1,2000})\)"
    r"|(?P<mark>\*{1,3}|~~)(?P<marked>[^\s*~](?:.{0,500}?[^\s*])??)(?P=mark)"
    r"|(?<!\w)(?P<line>_{1,2})(?P<underlined>[^\s_](?:.{0,500}?[^\s_])??)(?P=line)(?!\w)"
    r"|&(?P<entity>amp|lt|gt|quot);"
)


def plain(text: str) -> str:
    return INLINE.sub(_unmarked, text)


def _unmarked(found: re.Match[str]) -> str:
    if found["entity"]:
        return {"amp": "&", "lt": "<", "gt": ">", "quot": '"'}[found["entity"]]
    if found["url"]:
        return f"{plain(found['label'])} ({found['url']})"
    return found["escaped"] or found["code"] or plain(found["marked"] or found["underlined"])


def rendered(text: str, columns: int) -> list[str]:
    rows: list[str] = []
    before, in_code, table = "blank", False, list[str]()
    #: By a list item's indent, the number of the last one.
    numbers: dict[str, int] = {}
    for line in [*CONTROLS.sub("", text.replace("\t", "    ")).split("\n"), ""]:
        if not in_code and line.startswith("|"):
            table.append(line)
            continue
        if table:
            rows += [""] * bool(rows) + [row for one in _table(table) for row in wrapped(one, columns)]
            before, table = "blank", []
        if FENCE.match(line):
            in_code, before = not in_code, "blank"
            continue
        indented = line.startswith("    ") and before in ("blank", "code") and not numbers and not ITEM.match(line)
        kind, prefix, content = ("code", "", line) if in_code or indented else _parsed(line, numbers)
        if kind == "text" and before in ("item", "quote"):
            kind, prefix = before, "  " if before == "item" else "> "
        if kind not in ("item", "blank") and not line.startswith(" "):
            numbers.clear()
        if kind != "blank":
            rows += [""] if rows and (kind != before or kind == "heading") else []
            rows += wrapped(content, columns, prefix, prefix if kind == "quote" else " " * width(prefix))
        before = kind
    return rows


def _parsed(line: str, numbers: dict[str, int]) -> tuple[str, str, str]:
    """The kind of a line's block, what goes before its text, and that text."""
    if not line.strip():
        return "blank", "", ""
    if RULE.match(line):
        return "heading", "", "———"
    if item := ITEM.match(line):
        indent = "    " * min((len(item[1]) + 2) // 4, 8)
        earlier = {at: number for at, number in numbers.items() if at <= indent}
        number = numbers.get(indent, -1) + 1 or int(item[2] or 0)
        numbers.clear()
        numbers |= earlier | {indent: number if item[2] else -1}
        return "item", indent + (f"{number}. " if item[2] else "• "), plain(line[item.end() :])
    if line.startswith(">"):
        return "quote", "> ", plain(line[1:].strip())
    return "heading" if re.match(r"#{1,6} ", line) else "text", "", plain(line.strip())


def _table(lines: list[str]) -> list[str]:
    if len(lines) < 2 or lines[1].strip("|:- "):
        return [*map(plain, lines)]
    rows = [[plain(cell.strip()) for cell in line.strip().strip("|").split("|")] for line in (lines[0], *lines[2:])]
    sizes = [max(3, *(width(row[at]) for row in rows if at < len(row))) for at in range(len(rows[0]))]
    head, *body = (
        "  ".join(f" {cell}{' ' * (size - width(cell))} " for cell, size in zip(row, sizes, strict=False))
        for row in rows
    )
    heavy, light = ("  ".join(mark * (size + 2) for size in sizes) for mark in "━─")
    return [head, heavy, *[one for row in body for one in (light, row)][1:]]

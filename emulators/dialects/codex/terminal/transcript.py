"""What has been said and done, and its two layouts: rows that scroll away, or the end of it on the full screen."""

from emulators.dialects.codex.terminal import cells
from emulators.dialects.codex.terminal.cells import TranscriptCell
from emulators.hints import Iterator, Json

CALLS = ("call", "exploring")
#: What the full screen hides once a turn has its answer.
WORK = (*CALLS, "edit", "commentary")
DIFF_ROWS = 12


class TerminalTranscript:
    def __init__(self, full_screen: bool) -> None:
        self.full_screen = full_screen
        #: Without the full screen, only those that have not been written yet.
        self.cells: list[TranscriptCell] = []
        self.written: list[TranscriptCell] = []
        #: The calls that an interrupt has taken off the screen.
        self._dropped: set[str] = set()

    def add(self, cell: TranscriptCell | None, item_id: str = "") -> None:
        """A cell takes the place of the pending one of its item."""
        if cell is None or item_id in self._dropped:
            return
        at = next((at for at, one in enumerate(self.cells) if one.pending == item_id), None) if item_id else None
        if at is None:
            self.cells.append(cell)
        else:
            self.cells[at] = cell

    def end_turn(self, turn: Json, interrupted: str = cells.INTERRUPTED) -> None:
        if turn["status"] == "interrupted" and not self.full_screen:
            self._dropped |= {cell.pending for cell in self.cells if cell.pending and cell.kind in CALLS}
            self.cells = [cell for cell in self.cells if cell.pending not in self._dropped]
        for cell in self.cells:
            if cell.kind not in CALLS or not self.full_screen:  # a command may go on in the background
                cell.pending = ""
        if (turn["error"] or {}).get("codexErrorInfo") == "cyberPolicy":
            self.add(cells.note("ⓘ This content can\N{RIGHT SINGLE QUOTATION MARK}t be shown"))
        elif turn["status"] == "failed":
            self.add(cells.note(f"■ {turn['error']['message']}"))
        elif turn["status"] != "completed":
            self.add(cells.note(interrupted))
        elif not (self.full_screen and self._fold(turn)):
            self.add(TranscriptCell("end", f"  {cells.worked(turn)}"))

    def _fold(self, turn: Json) -> bool:
        start = len(self.cells)
        while start and self.cells[start - 1].kind not in ("prompt", "end"):
            start -= 1
        kinds = [cell.kind for cell in self.cells[start:]]
        if "reply" not in kinds or not any(kind in WORK for kind in kinds):
            return False
        kept = [cell for cell in self.cells[start:] if cell.kind not in WORK]
        self.cells[start:] = [cells.note(f"▸ {cells.worked(turn)}"), *kept]
        return True

    def take_rows(self, columns: int) -> tuple[list[str], list[str]]:
        """The rows that are final, which are given only once, and those that may still change."""
        groups = [*_groups(self.cells, ("exploring",))][::-1]
        final = next((at for at, group in enumerate(groups) if any(cell.pending for cell in group)), len(groups))
        if groups and groups[-1][0].kind == "exploring":  # the next call may join it
            final = min(final, len(groups) - 1)
        self.written += [cell for group in groups[:final] for cell in group]
        self.cells = [cell for group in groups[final:] for cell in group]
        shown = [_explored(group).rows(columns) for group in groups]
        rows = [["", *one] if one else [] for one in shown]
        return [row for one in rows[:final] for row in one], [row for one in rows[final:] for row in one]

    def last_rows(self, columns: int, count: int) -> list[str]:
        """If a turn's prompt is out of sight, the first row repeats it."""
        rows: list[str] = []
        joins = False
        groups = _groups(self.cells, CALLS)
        for group in groups:
            first = group[0]
            if own := _brief(group, columns):
                rows = [*own[-count - 1 :], *([""] if rows and not (joins and first.kind != "prompt") else []), *rows]
                joins = first.kind in CALLS
            if len(rows) >= count:
                earlier = (one[0] for one in groups if one[0].kind == "prompt")
                prompt = None if first.kind == "prompt" else next(earlier, None)
                rows = rows[len(rows) - count :]
                return [prompt.rows(columns)[1], *rows[1:]] if prompt and count > 3 else rows
        return ["", *rows] + [""] * (count - len(rows) - 1)


def _groups(shown: list[TranscriptCell], kinds: tuple[str, ...]) -> Iterator[list[TranscriptCell]]:
    """From the last to the first. Neighbours of these kinds are one group."""
    end = len(shown)
    while end:
        start = end - 1
        while start and shown[start].kind in kinds and shown[start - 1].kind in kinds:
            start -= 1
        yield shown[start:end]
        end = start


def _explored(group: list[TranscriptCell]) -> TranscriptCell:
    if len(group) == 1:
        return group[0]
    lines: list[str] = []
    for line in (one[4:] for cell in group for one in cell.details):
        if not (lines and all(one.startswith("Read ") and not one.endswith(")") for one in (lines[-1], line))):
            lines.append(line)
        elif line[5:] not in lines[-1][5:].split(", "):
            lines[-1] += f", {line[5:]}"
    return TranscriptCell("exploring", group[-1].text, cells.branch(lines))


def _brief(group: list[TranscriptCell], columns: int) -> list[str]:
    last = group[-1]
    if last.kind == "edit":
        return [*last.rows(columns)[:DIFF_ROWS], "    + Show details"]
    if last.kind not in CALLS:
        return last.rows(columns)
    if len(group) == 1:
        return [f"    ▸ {last.summary}"]
    if all(cell.kind == "exploring" for cell in group):
        return ["    ⌕ Explored files"]
    return [f"    ▸ {len(group)} tool calls · {last.summary}"]

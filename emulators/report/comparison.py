"""Where a run on the emulators differs from the same run on the real CLIs."""

import difflib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

from emulators import files
from emulators.dialects import spec
from emulators.report import transcript
from emulators.report.history import History, Session
from emulators.report.text import escaped
from emulators.report.transcript import Line
from emulators.report.volatile import RunMasks
from emulators.state import secrets
from emulators.state.events import Event
from emulators.state.journal import JournalReader

#: Each file's size, time and mode, by its path.
Listing = dict[str, tuple[int, ...]]
#: Their files differ between any two runs.
SKIPPED_FOLDERS = (".git", "__pycache__", ".pytest_cache")
#: A larger file is compared by its size.
LARGEST_FILE = 16 << 20
FILES_SHOWN, LINES_SHOWN = 20, 12
#: A real CLI may end its turn before it tells its model how a call went.
UNKNOWN = str(Line("verdict", "unknown"))
REMOVED = "<removed>"


@dataclass
class RunSummary:
    #: How the command or test ended.
    outcome: str
    #: The sessions' prompts, calls and verdicts.
    lines: list[str]
    #: The content of each file that the run made, changed or removed.
    changed: dict[str, str]
    clis: set[str]


class RunRecord:
    """One run's journal, from an offset on."""

    def __init__(self, state: str, since: int) -> None:
        self.history = History()
        for event in JournalReader(state, since).events():
            self.history.add(secrets.hidden(event))
        self._masks = RunMasks(state, self.history)

    def changed_files(self, folder: str, before: Listing) -> dict[str, str]:
        after = listing(folder)
        paths = [path for path in before | after if before.get(path) != after.get(path)]
        contents = {path: _content(os.path.join(folder, path)) if path in after else REMOVED for path in paths}
        return {self._masks.apply(path, folder): self._masks.apply(text, folder) for path, text in contents.items()}

    def summary(self, outcome: str, changed: dict[str, str]) -> RunSummary:
        """Sessions are sorted by what was said in them, since their order in time may differ."""
        sessions = [session for session in self.history.sessions if session.prompts]
        sessions.sort(key=lambda one: (one.cli, [self._masks.apply(prompt, one.cwd) for prompt in one.prompts]))
        lines = [line for session in sessions for line in self._lines(session, f"{session.cli}, a session")]
        return RunSummary(outcome, lines, changed, {session.cli for session in sessions})

    def _lines(self, session: Session, heading: str) -> Iterator[str]:
        yield heading
        calls = iter(session.tools)
        for event in cast(list[Event], session.events):
            if event["event"] == "prompt":
                label = "MISS" if event.get("miss") else transcript.prompt_line(event).label
                yield str(Line(label, self._masks.apply(event["prompt"], session.cwd)))
            elif event["event"] == "tool":
                yield str(Line("tool", self._masks.apply(transcript.call_text(event), session.cwd)))
                call = next(calls)
                verdict = "refused" if not call.allowed else "allowed, and failed" if call.failed else "allowed"
                yield UNKNOWN if call.allowed is None else str(Line("verdict", verdict))
        for subagent in session.subagents:
            yield from self._lines(subagent, f"{session.cli}, a subagent")


def listing(folder: str) -> Listing:
    found: Listing = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name not in SKIPPED_FOLDERS]
        for path in (os.path.join(parent, name) for name in names + folders):
            if os.path.islink(path) or os.path.isfile(path):
                status = os.lstat(path)
                found[os.path.relpath(path, folder)] = (status.st_size, status.st_mtime_ns, status.st_mode)
            elif os.path.isdir(path):
                found[os.path.relpath(path, folder) + "/"] = ()
    return found


def differences(emulated: RunSummary, real: RunSummary) -> str:
    """A report, or nothing if the two agree."""
    found = []
    if emulated.outcome != real.outcome:
        found += ["the outcome:", f"- {real.outcome}", f"+ {emulated.outcome}"]
    if rows := _diff(real.lines, emulated.lines):
        found += ["the prompts, calls and verdicts:", *rows]
    paths = sorted(
        path for path in real.changed | emulated.changed if real.changed.get(path) != emulated.changed.get(path)
    )
    own = tuple(ending for cli in real.clis for ending in spec(cli).housekeeping)
    paths = [path for path in paths if path in emulated.changed or not path.endswith(own)]
    for path in paths[:FILES_SHOWN]:
        sides = real.changed.get(path), emulated.changed.get(path)
        if sides[0] is None or sides[1] is None:
            verb = "removed" if REMOVED in sides else "made or changed"
            found.append(f"the file {path}: {verb} only on the {'emulators' if sides[0] is None else 'real CLIs'}")
        else:
            found += [f"the file {path}:", *_diff(sides[0].split("\n"), sides[1].split("\n"))[:LINES_SHOWN]]
    if len(paths) > FILES_SHOWN:
        found.append(f"and {len(paths) - FILES_SHOWN} more files")
    heading = "the real CLIs (-) and the emulators (+) differ in"
    return escaped(secrets.hidden("\n".join([heading, *found]))) if found else ""


def _diff(real: list[str], emulated: list[str]) -> list[str]:
    rows: list[str] = []
    for group in difflib.SequenceMatcher(None, real, emulated).get_grouped_opcodes(2):
        shown, differs = [], False
        for tag, start, end, own_start, own_end in group:
            theirs, ours = real[start:end], emulated[own_start:own_end]
            # An emulator journals no call whose turn is interrupted before its verdict.
            is_undecided = theirs[1:] == [UNKNOWN] and not ours
            if tag == "equal" or is_undecided or (theirs == [UNKNOWN] and len(ours) == 1):
                shown += [f"  {line}" for line in ours]
            else:
                shown += [f"- {line}" for line in theirs] + [f"+ {line}" for line in ours]
                differs = True
        rows += map(transcript.brief, shown) if differs else ()
    return rows


def _content(path: str) -> str:
    if os.path.islink(path.rstrip("/")):
        return f"<a link to {os.readlink(path)}>"
    if os.path.isdir(path):
        return "<a folder>"
    if (size := os.path.getsize(path)) > LARGEST_FILE or not os.access(path, os.R_OK):
        return f"<{size} bytes>"
    return files.read(path).decode(errors="backslashreplace")

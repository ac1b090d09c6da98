"""A reader for each CLI, of its session files and of the streams that it prints."""

from emulators.real.drafts.readers.claude import ClaudeReader
from emulators.real.drafts.readers.codex import CodexReader
from emulators.real.drafts.readers.opencode import OpencodeReader
from emulators.real.drafts.readers.pi import PiReader
from emulators.real.drafts.readers.reader import Reader

READERS: tuple[type[Reader], ...] = (ClaudeReader, CodexReader, PiReader, OpencodeReader)

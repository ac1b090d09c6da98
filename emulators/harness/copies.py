"""A throwaway copy of the working folder, and a replay of stdin, so that a command can be run twice from one start."""

import itertools
import os
import shutil
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from emulators import files
from emulators.errors import EmulatorError, cause
from emulators.harness import places
from emulators.toolkit.config import git_root, listing


class WorkingCopy:
    """Inside a git repository the whole work tree is copied, since the CLIs look for settings up to its top."""

    def __init__(self) -> None:
        cwd = Path.cwd()
        top = git_root(str(cwd))
        self.original = Path(top) if top and top != os.path.expanduser("~") else cwd
        if Path(places.temp_root()).is_relative_to(self.original) or self.original == Path.home():
            raise EmulatorError(f"--compare copies the working folder, so run it in a project, not in {self.original}")
        self._inside = cwd.relative_to(self.original)

    @contextmanager
    def made(self) -> Iterator[tuple[Path, Path]]:
        """Gives the top of a fresh copy, and the working folder in it."""
        with tempfile.TemporaryDirectory(prefix="copy-", dir=places.temp_root(), ignore_cleanup_errors=True) as parent:
            top = Path(parent, self.original.name)
            try:
                shutil.copytree(self.original, top, symlinks=True, ignore=_special_files)
                self._correct_links(top)
                self._copy_git_folder(top)
                for neighbour in set(listing(str(self.original.parent))) - set(listing(parent)):
                    Path(parent, neighbour).symlink_to(self.original.with_name(neighbour))  # for `../driver`
            except shutil.Error as error:
                raise EmulatorError(f"cannot copy {self.original}: {error.args[0][0][2]}") from None
            except OSError as error:
                raise EmulatorError(f"cannot copy {self.original}: {cause(error)}") from None
            yield top, top / self._inside

    def _correct_links(self, top: Path) -> None:
        """A link into the original must lead into the copy, and a link out of it to where it led."""
        for parent, folders, names in os.walk(top):
            for link in filter(Path.is_symlink, (Path(parent, name) for name in folders + names)):
                given = link.readlink()
                target = Path(os.path.normpath(self.original / link.parent.relative_to(top) / given))
                if not target.is_relative_to(self.original):
                    places.link(str(link), str(target))
                elif given.is_absolute():
                    places.link(str(link), str(top / target.relative_to(self.original)))

    def _copy_git_folder(self, top: Path) -> None:
        """A linked work tree or a submodule keeps its history elsewhere, where a commit in the copy must not go."""
        if not (top / ".git").is_file():
            return
        own = (self.original / (top / ".git").read_text().strip().removeprefix("gitdir: ")).resolve()
        common = (own / (own / "commondir").read_text().strip()).resolve() if (own / "commondir").exists() else own
        copy = Path(shutil.copytree(common, top.with_name(f"{top.name}.git"), symlinks=True, ignore=_special_files))
        (top / ".git").write_text(f"gitdir: {copy / own.relative_to(common)}\n")
        settings = (copy / "config").read_text().splitlines(keepends=True)
        (copy / "config").write_text("".join(line for line in settings if not line.strip().startswith("worktree =")))


def _special_files(parent: str, names: list[str]) -> list[str]:
    """Sockets, pipes and devices, which cannot be copied."""
    paths = (Path(parent, name) for name in names)
    return [path.name for path in paths if not (path.is_symlink() or path.is_file() or path.is_dir())]


class InputReplay:
    """Gives each of several commands all of this process's stdin, as it comes. A terminal is shared instead."""

    def __init__(self) -> None:
        #: The last is empty once the input has ended.
        self._chunks: list[bytes] = []
        self._arrived = threading.Condition()
        if not os.isatty(0):
            threading.Thread(target=self._read, daemon=True).start()

    @contextmanager
    def opened(self) -> Iterator[int]:
        if os.isatty(0):
            yield 0
            return
        reading, writing = os.pipe()
        threading.Thread(target=self._write, args=[writing], daemon=True).start()
        try:
            yield reading
        finally:
            os.close(reading)

    def _read(self) -> None:
        while not self._chunks or self._chunks[-1]:
            chunk = b""
            with suppress(OSError):
                chunk = os.read(0, 1 << 16)
            with self._arrived:
                self._chunks.append(chunk)
                self._arrived.notify_all()

    def _write(self, descriptor: int) -> None:
        with suppress(OSError):
            for index in itertools.count():
                with self._arrived:
                    while len(self._chunks) <= index:
                        self._arrived.wait()
                if not self._chunks[index]:
                    break
                files.write_all(descriptor, self._chunks[index])
        os.close(descriptor)

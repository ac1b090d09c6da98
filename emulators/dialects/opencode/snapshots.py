"""Snapshots of a repository's working files. Unlike opencode's own, they are only in memory."""

import os
import stat
import subprocess

from emulators import files
from emulators.dialects.opencode import diffs
from emulators.hints import Json
from emulators.toolkit import edits
from emulators.toolkit.edits import git_id

#: opencode leaves larger untracked files out too.
MAX_FILE_BYTES = 2 << 20
#: How much of the changed and untracked files is kept, to show later changes to them as diffs.
MAX_KEPT_BYTES = 32 << 20
#: How many snapshots a session can be reverted to.
MAX_SNAPSHOTS = 64
GIT_SECONDS = 60
FOLDER, FILE, PROGRAM, LINK = b"40000", b"100644", b"100755", b"120000"
#: The latest snapshots, by their hashes.
taken: dict[str, "WorkingFiles"] = {}


def git(folder: str, *arguments: str) -> bytes:
    """What git prints; nothing if it is missing or fails."""
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=GIT_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired):
        return b""
    return b"" if done.returncode else done.stdout


class WorkingFiles:
    def __init__(self, root: str, inside: str) -> None:
        """Files that are not under the folder `inside` count as they were staged."""
        self.root = root
        self._inside = os.path.join(inside, "")
        #: The mode and the blob id of each file.
        self._entries: dict[str, tuple[bytes, str]] = {}
        self._contents: dict[str, bytes] = {}
        self._bytes_left = MAX_KEPT_BYTES
        listed = git(root, "ls-files", "-z", "-t", "--stage", "--modified", "--others", "--exclude-standard")
        for line in os.fsdecode(listed).split("\0")[:-1]:
            if line.startswith("?"):
                self._read(line[2:])
                continue
            facts, _, name = line.partition("\t")
            tag, mode, blob, _ = facts.split()
            self._entries[name] = mode.encode(), blob
            if tag == "C":  # changed or deleted since it was staged
                self._read(name)
        self.hash = self._hash()
        taken.pop(self.hash, None)
        taken[self.hash] = self
        for old in list(taken)[:-MAX_SNAPSHOTS]:
            taken.pop(old, None)

    def __contains__(self, name: str) -> bool:
        return name in self._entries

    def restore(self, name: str) -> bool:
        """Makes a file what it is in this snapshot. False if that cannot be done."""
        path = os.path.join(self.root, name)
        mode, blob = self._entries.get(name, (b"", ""))
        if os.path.commonpath([self.root, os.path.realpath(os.path.dirname(path))]) != self.root:
            return False
        if mode and git_id(b"blob", content := self._content(name)) != blob:
            return False
        try:
            if os.path.islink(path) or (mode in (b"", LINK) and os.path.exists(path)):
                edits.delete(path)
            if mode == LINK:
                os.symlink(content, path)
            elif mode:
                edits.write(path, content.decode("utf-8", "surrogateescape"))
                bits = os.stat(path).st_mode
                os.chmod(path, bits | (bits & 0o444) >> 2 if mode == PROGRAM else bits & ~0o111)
        except OSError:
            return False
        return True

    def git_diff(self, earlier: "WorkingFiles", only: str | None = None) -> str:
        """The changes, or those of one file, as `git diff` shows them."""
        shown = ""
        for name in [only] if only else self.changed(earlier):
            (old_mode, old), (new_mode, new) = (side._entries.get(name, (b"", "0" * 7)) for side in (earlier, self))
            mode, index = (old_mode or new_mode).decode(), f"index {old[:7]}..{new[:7]}"
            shown += f"diff --git a/{name} b/{name}\n"
            shown += (
                f"{index} {mode}"
                if old_mode and new_mode
                else f"{'deleted' if old_mode else 'new'} file mode {mode}\n{index}"
            )
            shown += "\n"
            if hunks := edits.unified(earlier._text(name), self._text(name), bare_ones=True):
                sides = f"a/{name}" if old_mode else "/dev/null", f"b/{name}" if new_mode else "/dev/null"
                shown += f"--- {sides[0]}\n+++ {sides[1]}\n{hunks}"
        return shown

    def changed(self, earlier: "WorkingFiles") -> list[str]:
        return sorted({name for name, _ in self._entries.items() ^ earlier._entries.items()})

    def diffs(self, earlier: "WorkingFiles") -> list[Json]:
        found = []
        for name in self.changed(earlier):
            before, after = earlier._text(name), self._text(name)
            status = "added" if name not in earlier._entries else "modified" if name in self._entries else "deleted"
            patch = diffs.patch(name, before, after, whole=True)
            found.append({"file": name, "patch": patch, **diffs.counts(patch), "status": status})
        return found

    def _read(self, name: str) -> None:
        path = os.path.join(self.root, name)
        if not path.startswith(self._inside):
            return
        try:
            facts = os.lstat(path)
            if stat.S_ISLNK(facts.st_mode):
                mode, content = LINK, os.fsencode(os.readlink(path))
            elif stat.S_ISREG(facts.st_mode) and facts.st_size <= MAX_FILE_BYTES:
                mode, content = PROGRAM if facts.st_mode & stat.S_IXUSR else FILE, files.read(path)
            else:
                return
        except OSError:
            self._entries.pop(name, None)
            return
        blob = git_id(b"blob", content)
        self._entries[name] = mode, blob
        self._bytes_left -= len(content)
        latest = next(reversed(taken.copy().values()), self)  # snapshots share the content that has not changed
        self._contents[blob] = (latest._contents.get(blob) or content) if self._bytes_left > 0 else b""

    def _text(self, name: str) -> str:
        content = self._content(name) if name in self._entries else b""
        return "" if b"\0" in content else content.decode("utf-8", "replace")

    def _content(self, name: str) -> bytes:
        blob = self._entries[name][1]
        if blob not in self._contents:
            self._contents[blob] = git(self.root, "cat-file", "blob", blob)
        return self._contents[blob]

    def _hash(self) -> str:
        top: Json = {}
        for name, entry in self._entries.items():
            *folders, last = name.split("/")
            holder = top
            for folder in folders:
                holder = holder.setdefault(f"{folder}/", {})  # git sorts a folder as if its name ended so
            holder[last] = entry
        return _tree_id(top)


def _tree_id(tree: Json) -> str:
    rows = []
    for name in sorted(tree, key=os.fsencode):
        mode, id = (FOLDER, _tree_id(tree[name])) if name.endswith("/") else tree[name]
        rows.append(b"%s %s\0%s" % (mode, os.fsencode(name.rstrip("/")), bytes.fromhex(id)))
    return git_id(b"tree", b"".join(rows))

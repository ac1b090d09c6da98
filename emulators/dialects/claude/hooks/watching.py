"""Watches files for FileChanged and ConfigChange hooks. A change counts once the file is at rest."""

import os
from time import monotonic

from emulators.dialects.claude import layers, reloading
from emulators.dialects.claude.agent import ClaudeAgent
from emulators.dialects.claude.agent_types import folders
from emulators.runtime import waiting

POLL_SECONDS = 0.1
#: For how long a file has to stay as it is.
FILE_SECONDS, CONFIG_SECONDS = 0.5, 1
#: When a file last changed, and its size. None if it is missing.
Stamp = tuple[int, int] | None


class FileWatcher:
    def __init__(self, agent: ClaudeAgent) -> None:
        self._agent, self._app = agent, agent.app
        #: For each file and what it is watched as: the stamp that hooks know of, the latest, and since when that holds.
        self._stamps: dict[tuple[str, str], tuple[Stamp, Stamp, float]] = {}
        self._look(is_first=True)

    def run(self) -> None:
        while not waiting.wait(waiting.never, POLL_SECONDS):
            self._look(is_first=False)

    def _look(self, is_first: bool) -> None:
        for key in dict.fromkeys([*self._watched(), *self._stamps]):
            (path, source), stamp = key, _stamp(key[0])
            is_new_skill = source == "skills" and not is_first
            known, latest, since = self._stamps.get(key, (None if is_new_skill else stamp, stamp, monotonic()))
            since = since if stamp == latest else monotonic()
            if stamp != known and monotonic() - since >= (CONFIG_SECONDS if source else FILE_SECONDS):
                self._report(path, source, "unlink" if stamp is None else "change" if known else "add")
                known = stamp
            self._stamps[key] = known, stamp, since

    def _watched(self) -> list[tuple[str, str]]:
        """Each file, with its source if it is for ConfigChange hooks."""
        app, root = self._app, self._app.workspace.root
        matchers = [hook.matcher for hook in app.hooks.get("FileChanged", ())]
        matchers += [group.get("matcher") for group in app.callbacks.get("FileChanged", ()) if isinstance(group, dict)]
        names = [name.strip() for matcher in matchers if isinstance(matcher, str) for name in matcher.split("|")]
        found = [(app.workspace.absolute(name), "") for name in [*names, *self._agent.watched_paths] if name]
        if self._agent.has_hooks("ConfigChange"):
            found += [(path, f"{source}_settings") for source, path in layers.paths(app.arguments, app.home, root)]
            tops = [top for kind in ("skills", "commands") for _, top in folders(app.arguments, app.home, root, kind)]
            walked = (f"{parent}/{name}" for top in tops for parent, _, names in os.walk(top) for name in names)
            found += [(path, "skills") for path in walked if path.endswith(".md")]
        return found

    def _report(self, path: str, source: str, event: str) -> None:
        agent = self._agent
        if not source:
            agent.run_hooks("FileChanged", os.path.basename(path), {"file_path": path, "event": event}, waiting.wait)
        elif source == "skills" or not self._app.watch.is_own_change(path):
            hooks = agent.run_hooks("ConfigChange", source, {"source": source, "file_path": path}, waiting.wait)
            if hooks and hooks.blocked:
                self._app.watch.ignore_change(path)
            elif source == "skills":
                reloading.reload(self._app, with_plugins=False)
        self._app.client.wire.flush()


def start(agent: ClaudeAgent) -> None:
    waiting.spawn(FileWatcher(agent).run)


def _stamp(path: str) -> Stamp:
    try:
        found = os.stat(path)
    except (OSError, ValueError):
        return None
    return found.st_mtime_ns, found.st_size

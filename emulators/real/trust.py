"""Makes a real CLI trust its working folder while the script says `trusted: true`, and no longer."""

import json
import threading
from collections.abc import Mapping
from pathlib import Path

from emulators import files
from emulators.real.driver import Driver


class FolderTrust:
    def __init__(self, driver: Driver, env: Mapping[str, str]) -> None:
        self._driver = driver
        self._env = env
        #: Lists the folders that were trusted from here. It is in the CLI's home, which may outlast the run.
        self._list = Path(env[driver.session_files.variable], "agentemu-trusted.json")
        self._wanted = False
        self._lock = threading.Lock()

    def load(self, trusted: bool) -> None:
        with self._lock:
            self._wanted = trusted
            if not trusted and self._list.exists():
                for folder in self._added():
                    self._driver.distrust(self._env, folder)
                self._list.unlink()

    def add(self, folders: list[str]) -> None:
        with self._lock:
            for folder in folders if self._wanted else ():
                if self._driver.trust(self._env, folder):
                    files.replace(self._list, json.dumps([*self._added(), folder]).encode())

    def _added(self) -> list[str]:
        return json.loads(self._list.read_bytes()) if self._list.exists() else []

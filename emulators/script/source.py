"""Finds the plan for a script: in the user's cache, in the state folder, or by having it compiled."""

import fcntl
import os

from emulators import files, jsontext
from emulators.errors import ScriptError, cause
from emulators.hints import Json
from emulators.script.plan import FORMAT, Plan
from emulators.state import secrets

MAX_SCRIPT_BYTES = 32 << 20
PLANS_KEPT = 1000
#: The state folder's copy of the plan. `verify` reads it, and so does an emulator that a sandbox
#: keeps from reading the script.
PINNED = "plan.json"
#: A copy with its secrets, for an emulator that lacks them. Only a live folder has one, and it ends with its run.
UNMASKED = "plan.unmasked.json"


def compiler_id() -> str:
    """A digest of the compiler's source. A launcher's copy of the package has it ready, in `compiler.id`."""
    here = os.path.dirname(__file__)
    try:
        return files.read(os.path.join(here, "compiler.id")).decode()
    except FileNotFoundError:
        paths = [os.path.join(inner, name) for inner, _, names in os.walk(here) for name in names if name[-3:] == ".py"]
        paths += [os.path.join(here, os.pardir, name) for name in ("encoding.py", "jsontext.py", "registry.py")]
        return files.digest(b"".join(map(files.read, sorted(paths))))[:16]


def cache_home() -> str:
    base = os.environ.get("XDG_CACHE_HOME", "")
    return os.path.join(base if os.path.isabs(base) else files.expand_home("~/.cache"), "agentemu")


def read_script(path: str) -> bytes:
    """The script's bytes. A PermissionError is left to the caller, who may have a pinned plan."""
    try:
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
            if not os.path.isfile(path):
                raise ScriptError(f"{path}: a script must be a regular file, since every emulator reads it")
            if os.fstat(file.fileno()).st_size > MAX_SCRIPT_BYTES:
                raise ScriptError(f"{path}: the script is larger than the limit of {MAX_SCRIPT_BYTES >> 20} MiB")
            return file.read()
    except PermissionError:
        raise
    except OSError as error:
        raise ScriptError(f"{path}: cannot read the script: {cause(error)}") from None


def pinned(state: str, name: str = PINNED) -> Plan | None:
    data = _stored(os.path.join(state, name))
    if data:
        secrets.reveal(data)
    return Plan(data, data["path"]) if data else None


def pin(plan: Plan, state: str) -> None:
    data = plan.data | {"path": plan.path}
    masked = secrets.dumps(data)
    files.replace(os.path.join(state, PINNED), jsontext.encode(masked))
    unmasked = os.path.join(state, UNMASKED)
    if os.path.exists(unmasked) or (secrets.MASKS in masked and os.path.islink(os.path.join(state, "origin"))):
        files.replace(unmasked, jsontext.line(data))


def cache(path: str, data: Json) -> None:
    """Keeps a compiled script in the user's cache, if that can be written."""
    _keep(_cached(path, data["digest"], data["compiler"]), data)


class PlanSource:
    """The current plan of one script. Cheap to ask again, so an edit takes effect at the next prompt.

    `python` is an interpreter that has this package's dependencies; with None, this one has them.
    """

    def __init__(self, path: str, state: str, python: str | None = None) -> None:
        self.path = os.path.abspath(path)
        self._state = state
        self._python = python
        self._pinned = os.path.join(state, PINNED)
        self._compiler = compiler_id()
        self._plan: Plan | None = None
        self._watched = [self.path]
        self._stamps: list[object] = []

    def current(self) -> Plan:
        stamps = [_stamp(path) for path in self._watched]
        if self._plan is None or stamps != self._stamps:
            self._watched = [self.path]
            self._plan = None
            self._plan = self._load()
            self._stamps = stamps[:1] + [_stamp(path) for path in self._watched[1:]]
        return self._plan

    def _load(self) -> Plan:
        try:
            content = read_script(self.path)
        except PermissionError as error:
            plan = pinned(self._state, UNMASKED) or pinned(self._state)
            if plan is None or plan.path != self.path:
                raise ScriptError(f"{self.path}: cannot read the script: {cause(error)}") from None
            self._watched.append(self._pinned)
            return plan
        digest = files.digest(content)
        cached = _cached(self.path, digest, self._compiler)
        # The pinned plan comes first, since its ids may be those of an earlier compiler.
        data = self._found(digest, self._pinned, os.path.join(self._state, UNMASKED))
        data = data or self._with_pinned_ids(self._found(digest, cached) or self._compiled(digest, cached))
        self._watched += [self._beside(name) for name in data["files"]]
        return Plan(data, self.path)

    def _beside(self, name: str) -> str:
        return os.path.join(os.path.dirname(self.path), name)

    def _found(self, digest: str, *paths: str) -> Json | None:
        for data in filter(None, map(_stored, paths)):
            current = data["digest"] == digest and data.get("compiler") == self._compiler
            # `reveal` returns the secrets that this process lacks.
            if current and not secrets.reveal(data) and all(self._intact(*file) for file in data["files"].items()):
                return data
        return None

    def _with_pinned_ids(self, data: Json) -> Json:
        """Keeps the ids that another compiler gave the entries, since the state folder counts uses by them."""
        old = _stored(self._pinned)
        if old and old["digest"] == data["digest"] and old["files"] == data["files"]:
            for before, entry in zip(old["turns"] + old["start"], data["turns"] + data["start"], strict=False):
                entry["id"] = before["id"]
        return data

    def _intact(self, name: str, digest: str) -> bool:
        try:
            return files.digest(files.read(self._beside(name))) == digest
        except OSError as error:
            return isinstance(error, PermissionError)

    def _compiled(self, digest: str, cached: str) -> Json:
        """Compiles under a lock, so that a hundred emulators that start together compile once."""
        for target in (cached, self._pinned):
            try:
                os.makedirs(os.path.dirname(target), 0o700, exist_ok=True)
                lock = os.open(os.path.join(os.path.dirname(target), "plan.lock"), os.O_RDWR | os.O_CREAT, 0o600)
            except OSError:
                continue
            try:
                fcntl.flock(lock, fcntl.LOCK_EX)
                data = self._found(digest, target)
                if data is None:
                    data = self._compile()
                    if data["digest"] == digest:  # else the script was edited meanwhile
                        _keep(target, (data if target == cached else self._with_pinned_ids(data)) | {"path": self.path})
                return data
            finally:
                os.close(lock)
        return self._compile()

    def _compile(self) -> Json:
        if self._python is None:
            from emulators.script.compiler import compile_script

            return compile_script(self.path)
        import subprocess

        command = [self._python, "-P", "-m", "emulators.script.compiler", self.path]
        try:
            done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
        except OSError as error:
            raise ScriptError(
                f"{self.path}: cannot start {self._python} to compile the script: {cause(error)}. "
                "Compile it first with `agentemu validate`, or use `agentemu run`"
            ) from None
        if done.returncode:
            raise ScriptError(done.stderr.decode(errors="replace").strip() or f"{self.path}: the compiler died")
        data: Json = jsontext.loads(done.stdout)
        return data | {"compiler": self._compiler}  # after an upgrade, an installed launcher still finds it again


def _cached(path: str, digest: str, compiler: str) -> str:
    # The extension picks the parser, so the same bytes under another one are another script.
    return os.path.join(cache_home(), "plans", f"of-{digest}-{compiler}{os.path.splitext(path)[1].lower()}.json")


def _stamp(path: str) -> object:
    try:
        found = os.stat(path)
    except OSError:
        return None
    return found.st_mtime_ns, found.st_ctime_ns, found.st_size, found.st_ino


def _stored(path: str) -> Json | None:
    try:
        data = jsontext.loads(files.read(path))
    except (OSError, ValueError):
        return None
    return data if isinstance(data, dict) and data.get("format") == FORMAT else None


def _keep(path: str, data: Json) -> None:
    try:
        os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
        files.replace(path, jsontext.encode(secrets.dumps(data)))
        if os.path.dirname(path) == os.path.join(cache_home(), "plans"):
            for old in files.surplus(os.path.dirname(path), "of-", PLANS_KEPT, 0):
                os.unlink(old)
    except OSError:
        pass  # only a cache

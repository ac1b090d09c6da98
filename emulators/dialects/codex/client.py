"""The client that threads report to. A thread speaks the app server's protocol, and `exec` translates it."""

import os

from emulators import files
from emulators.dialects.codex import models
from emulators.dialects.codex.layers import CodexConfig
from emulators.dialects.codex.permissions import CodexPermissions
from emulators.dialects.codex.settings import CodexConfigError, CodexSettings
from emulators.dialects.codex.spec import SPEC, STORES
from emulators.engine.process import Process
from emulators.hints import Any, Json, Wait
from emulators.toolkit.config import listing
from emulators.toolkit.flags import Arguments


class InvalidRequest(Exception):
    """Refuses a request with this message. `violation` is true if no correct client could have sent it."""

    def __init__(self, message: str, violation: bool = False, code: int = -32600) -> None:
        super().__init__(message)
        self.code = code
        self.violation = violation


class CodexClient:
    """One view of threads: a subclass shows their notifications and answers their requests."""

    #: How rollouts name it.
    originator = ""
    source = ""
    trigger: str | None = "exec"
    #: Whether it can steer, and answer requests.
    interactive = False
    initialized = False
    #: Whether it has asked for the experimental part of the protocol.
    experimental = False
    #: Whether so many threads are loaded that an idle one must close its file.
    many_threads = False

    def __init__(self, process: Process, arguments: Arguments) -> None:
        self.process = process
        self.wire = process.wire
        #: Where rollouts are kept. It differs from `settings.home` if that is the user's own.
        self.home = process.home("CODEX_HOME", stores=STORES)
        self.settings = CodexSettings(process, arguments, self.home)
        self.version: str = process.settings.get("version", SPEC.version)
        self.models = models.catalogue(process.settings)
        #: The threads of subagents, by their ids. They stay loaded once their turns have ended.
        self.subthreads: dict[str, Any] = {}
        #: The ids of the threads that it has unsubscribed from.
        self.unsubscribed: set[str] = set()
        self._ignores_rules = "--ignore-rules" in arguments
        self.rule_warnings: list[Json] = []
        #: The warnings about the configuration that it was given at its start.
        self.first_warnings: list[str] = []

    def set_originator(self, name: str) -> None:
        self.originator = os.environ.get("CODEX_INTERNAL_ORIGINATOR_OVERRIDE") or name

    def configuration(self, cwd: str, more: Json | None = None) -> CodexConfig:
        try:
            return self.settings.load(cwd, more)
        except CodexConfigError as error:
            raise InvalidRequest(f"failed to load configuration: {error.reason}") from None

    def permissions(self, config: CodexConfig, cwd: str, params: Json) -> CodexPermissions:
        """The permissions of a thread that is opened with these parameters. Raises CodexConfigError."""
        policy = CodexPermissions(config, cwd, params)
        for path in policy.breaking_paths(cwd):
            self.process.unemulated("that its sandbox fails to start with this path's permission", path)
        homes = () if self._ignores_rules else dict.fromkeys([self.settings.home, self.home, *config.project_folders])
        listed = (os.path.join(home, "rules", name) for home in homes for name in listing(os.path.join(home, "rules")))
        to_migrate = self._rules_to_migrate() if homes else ""
        if paths := [path for path in listed if path.endswith(".rules") and os.path.isfile(path)]:
            from emulators.dialects.codex.permissions import rule_loading

            policy.rules, error = rule_loading.load(paths, self.process, to_migrate, self.home == self.settings.home)
            if error and not self.interactive:
                raise rule_loading.refusal(error)
            if error and (warning := rule_loading.warning(error)) not in self.rule_warnings:
                self.rule_warnings.append(warning)
                if self.initialized:
                    self.notify("configWarning", warning)
        return policy

    def _rules_to_migrate(self) -> str:
        """`default.rules`, on the first start in a home: codex then removes its too wide rules, and leaves a mark."""
        mark = os.path.join(self.settings.home, ".sandbox_migration")
        if os.path.exists(mark):
            return ""
        try:
            if self.home == self.settings.home:
                files.replace(mark, b"v1\n")
        except OSError:
            pass  # it is migrated again next time
        return os.path.join(self.settings.home, "rules", "default.rules")

    def notify(self, method: str, params: Json) -> None:
        raise NotImplementedError

    def ask(self, method: str, params: Json, wait: Wait) -> Json | None:
        """Sends a request and returns its result, or None if the client answers with an error."""
        return None

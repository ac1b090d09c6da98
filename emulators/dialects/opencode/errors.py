"""Why opencode refuses a directory."""

from emulators.hints import Json


class ConfigError(Exception):
    def __init__(self, message: str, body: Json) -> None:
        super().__init__(message)
        #: As the server reports it.
        self.body = body

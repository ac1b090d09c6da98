"""What a dialect says of itself, for `capabilities`, `validate --cli` and the set-up of a run."""

from __future__ import annotations


class About:
    def __init__(
        self,
        version: str,
        *,
        homes: tuple[str, ...],
        model: str,
        modes: tuple[str, ...],
        features: tuple[str, ...],
        skips: tuple[str, ...] = (),
    ) -> None:
        #: The release of the real CLI that is emulated.
        self.version = version
        #: The variables that name the folders where it keeps logins, settings and sessions.
        self.homes = homes
        #: A model that it knows, as a client would name it.
        self.model = model
        self.modes = modes
        self.features = features
        #: The kinds of step that it has no way to take in any mode.
        self.skips = skips

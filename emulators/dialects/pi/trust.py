"""Whether a project's own settings, extensions and skills count."""

import os

from emulators import files, jsontext
from emulators.dialects.pi.settings import PiSettings, lookup
from emulators.errors import Refusal
from emulators.hints import Json
from emulators.toolkit.config import ancestors, listing, read_text

#: What makes a project's `.pi` need trust.
GUARDED = {"settings.json", "mcp.json", "extensions", "skills", "prompts", "themes", "SYSTEM.md", "APPEND_SYSTEM.md"}


def needs_decision(settings: PiSettings, cwd: str) -> bool:
    """Whether the project has something to trust and no flag decides. Only then are the extensions asked."""
    if settings.arguments.approval is not None:
        return False
    own = os.path.realpath(files.expand_home("~"))
    skills = (os.path.join(folder, ".agents", "skills") for folder in ancestors(os.path.realpath(cwd)) if folder != own)
    return bool(GUARDED.intersection(listing(os.path.join(cwd, ".pi")))) or any(map(os.path.exists, skills))


def is_trusted(settings: PiSettings, cwd: str) -> bool:
    """Returns the decision of the flags, or else of `trust.json` and the script, or else the default."""
    if (given := settings.arguments.approval) is not None:
        return given
    decisions = {os.path.realpath(settings.cwd): True} if settings.process.trusted else {}
    decisions |= _stored(settings)
    for folder in ancestors(os.path.realpath(cwd)) if decisions else ():
        if decisions.get(folder) is not None:
            return decisions[folder]
    return lookup(settings.own, "defaultProjectTrust", "") == "always" or not needs_decision(settings, cwd)


def remember(settings: PiSettings, cwd: str, trusted: bool) -> None:
    decisions = _stored(settings) | {os.path.realpath(cwd): trusted}
    settings.write("trust.json", dict(sorted(decisions.items())), ending="\n")


def _stored(settings: PiSettings) -> Json:
    path = os.path.join(settings.home, "trust.json")
    text = read_text(path)
    try:
        decisions = {} if text is None else jsontext.loads(text)
    except ValueError as error:
        raise Refusal(f"Error: Failed to read trust store {path}: {error}") from None
    if not isinstance(decisions, dict) or any(type(value) not in (bool, type(None)) for value in decisions.values()):
        raise Refusal(f"Error: Invalid trust store {path}: expected an object of true, false or null")
    return decisions

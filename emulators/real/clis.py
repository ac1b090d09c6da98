"""The CLIs that have a real counterpart: those whose dialect has a folder `real/`."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from importlib import import_module
from pathlib import Path

from emulators import dialects
from emulators.real.drafts.recorded import TranscriptReader
from emulators.real.driver import Driver
from emulators.registry import CLIS

#: The variables through which a CLI could reach a model's provider.
PROVIDER_VARIABLES = (
    "*_API_KEY",
    "ANTHROPIC_*",
    "AWS_*",
    "AZURE_*",
    "COPILOT_GITHUB_TOKEN",
    "GOOGLE_APPLICATION_CREDENTIALS",
    "GOOGLE_CLOUD_*",
    "HF_TOKEN",
    "OPENAI_*",
)


def folder(cli: str) -> Path:
    return Path(dialects.__file__).parent / cli.replace("-", "_") / "real"


REAL_CLIS = tuple(cli for cli in CLIS if folder(cli).is_dir())


def drivers() -> dict[str, Driver]:
    return {cli: import_module(f"{dialects.package(cli)}.real.driver").DRIVER for cli in REAL_CLIS}


def readers() -> list[type[TranscriptReader]]:
    return [import_module(f"{dialects.package(cli)}.real.reader").READER for cli in REAL_CLIS]


def point_at_stub(env: dict[str, str], url: str, steps: Mapping[str, int]) -> dict[str, str]:
    """Points the real CLIs at the model stub, and away from every account. `steps` counts the script's, by kind.

    Returns the variables that a CLI needs for that.
    """
    credentials = [*PROVIDER_VARIABLES, *(glob for driver in drivers().values() for glob in driver.credentials)]
    for name in [name for name in env if any(fnmatchcase(name, glob) for glob in credentials)]:
        del env[name]
    homes = {variable for cli in REAL_CLIS for variable in dialects.spec(cli).homes}
    needed = {name: value for name, value in env.items() if name in homes}
    for name in ("NO_PROXY", "no_proxy"):
        hosts = [*filter(None, (env.get(name) or env.get(name.swapcase(), "")).split(",")), "127.0.0.1"]
        needed[name] = ",".join(dict.fromkeys(hosts))
    for cli, driver in drivers().items():
        driver.configure(needed, f"{url}/{cli}", steps)
    env |= needed
    return needed

"""Points the real CLIs at the model stub, and away from every account."""

from __future__ import annotations

from collections.abc import Mapping
from fnmatch import fnmatchcase

from emulators.real.clis import drivers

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


def apply(env: dict[str, str], url: str, steps: Mapping[str, int]) -> None:
    """Changes the environment, and the settings in the homes that it names. `steps` counts the script's, by kind."""
    credentials = [*PROVIDER_VARIABLES, *(glob for driver in drivers().values() for glob in driver.credentials)]
    for name in [name for name in env if any(fnmatchcase(name, glob) for glob in credentials)]:
        del env[name]
    for name in ("NO_PROXY", "no_proxy"):
        hosts = [*filter(None, (env.get(name) or env.get(name.swapcase(), "")).split(",")), "127.0.0.1"]
        env[name] = ",".join(dict.fromkeys(hosts))
    for cli, driver in drivers().items():
        driver.configure(env, f"{url}/{cli}", steps)

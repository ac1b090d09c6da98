"""Points the real CLIs at the model stub, and away from every account."""

from __future__ import annotations

from collections.abc import Mapping
from fnmatch import fnmatchcase

from emulators.real.clis import DRIVERS

#: The variables through which a CLI could reach a model's provider.
PROVIDER_VARIABLES = (
    "*_API_KEY",
    "ANTHROPIC_*",
    "AWS_*",
    "AZURE_*",
    "CLAUDE_CODE_OAUTH_*",
    "CLAUDE_CODE_USE_*",
    "CODEX_ACCESS_TOKEN",
    "COPILOT_GITHUB_TOKEN",
    "GOOGLE_APPLICATION_CREDENTIALS",
    "GOOGLE_CLOUD_*",
    "HF_TOKEN",
    "OPENAI_*",
    "OPENCODE_AUTH_CONTENT",
)


def apply(env: dict[str, str], url: str, steps: Mapping[str, int]) -> None:
    """Changes the environment, and the settings in the homes that it names. `steps` counts the script's, by kind."""
    for name in [name for name in env if any(fnmatchcase(name, pattern) for pattern in PROVIDER_VARIABLES)]:
        del env[name]
    for name in ("NO_PROXY", "no_proxy"):
        hosts = [*filter(None, (env.get(name) or env.get(name.swapcase(), "")).split(",")), "127.0.0.1"]
        env[name] = ",".join(dict.fromkeys(hosts))
    for cli, driver in DRIVERS.items():
        driver.configure(env, f"{url}/{cli}", steps)

"""What pi answers without a session: its help, its models, its logins."""

import os
import re

from emulators import jsontext
from emulators.dialects.pi import flags, frames, trust
from emulators.dialects.pi.export import export
from emulators.dialects.pi.models import NO_MODELS, OTHER_PROVIDERS, PiModels
from emulators.dialects.pi.resources import Resources
from emulators.dialects.pi.settings import PiSettings, absolute
from emulators.dialects.pi.store import SessionDirectory
from emulators.engine.process import Process
from emulators.errors import NotEmulated, Refusal
from emulators.toolkit.flags import SWITCH
from emulators.types import Json

USAGE = "pi, as agent-emulators plays it from a script\n\nUsage:\n  pi [options] [@files...] [messages...]\n\nOptions:"
COLUMNS = ("provider", "model", "context", "max-out", "thinking", "images")


def answer(settings: PiSettings) -> int:
    arguments, wire = settings.arguments, settings.process.wire
    if source := arguments.get("--export"):
        store = SessionDirectory(settings, settings.cwd).open(absolute(source))
        if not store.written:
            raise Refusal(f"Error: File not found: {store.path}")
        wire.write(f"Exported to: {export(store, ''.join(arguments.words[:1]))}\n")
        return 0
    settings.enter(settings.cwd, trust.is_trusted(settings, settings.cwd))
    if Resources(settings).extensions:
        flag = "--help" if "--help" in arguments else "--list-models"
        settings.process.unemulated(f"flags and models that extensions add to {flag}", flag)
    catalogue = PiModels(settings)
    if not catalogue.available:
        settings.warn(NO_MODELS)
    text = _help() if "--help" in arguments else _models(catalogue.available, arguments.get("--list-models") or "")
    # With a mode, pi keeps stdout for that mode's output.
    (wire.error if "--print" in arguments or "--mode" in arguments else wire.write)(f"{text}\n")
    return 0


def subcommand(process: Process, argv: list[str], home: list[str]) -> int:
    """Runs a subcommand. `home` is the `--agent-dir` and its value, if those came before it."""
    if argv[0] == "list" and set(argv[1:]) <= flags.APPROVALS.keys():
        process.wire.write(f"{_packages(PiSettings(process, flags.parse(home + argv[1:])))}\n")
        return 0
    if argv[:2] != ["auth", "check"]:
        raise NotEmulated(f"`pi {' '.join(argv[: 2 if argv[0] in ('auth', 'mcp') else 1])}`")
    arguments = flags.parse(home + [word for word in argv[2:] if word not in ("--json", "--no-refresh")])
    if arguments.unknown:
        raise Refusal(f'Unknown option --{next(iter(arguments.unknown))} for "auth check".')
    catalogue = PiModels(PiSettings(process, arguments))
    provider, model = arguments.get("--provider"), arguments.get("--model")
    if not (provider or model):
        raise Refusal("Error: Auth checks require --provider <provider> or --model <model>", 2)
    provider = catalogue.resolve(model, provider)[0]["provider"] if model else provider
    ready = any(one["provider"] == provider for one in catalogue.available)
    known = provider in OTHER_PROVIDERS or any(one["provider"] == provider for one in catalogue.models)
    result = frames.present(
        status="ready" if ready else "not_ready",
        provider=provider,
        authType="api_key" if ready else None,
        reason=None if ready else "credentials_not_configured" if known else "provider_not_found",
    )
    process.wire.write(jsontext.line(result) if "--json" in argv else f"{result['status']}\n")
    return int(not ready)


def _packages(settings: PiSettings) -> str:
    from emulators.dialects.pi.discovery import packages

    settings.enter(settings.cwd, trust.is_trusted(settings, settings.cwd))
    lists = []
    for scope in ("user", "project"):
        lines = []
        for package in packages.listed(settings, scope):
            lines.append(f"  {package.source}{'' if package.filter is None else ' (filtered)'}")
            lines += [f"    {package.root}"] if os.path.exists(package.root) else []
        lists += ["\n".join([f"{scope.capitalize()} packages:", *lines])] if lines else []
    return "\n\n".join(lists) or "No packages installed."


def _help() -> str:
    usages = (names.replace(" ", ", ") + ("" if takes == SWITCH else " VALUE") for names, takes in flags.TABLE.items())
    return "\n  ".join([USAGE, *usages])


def _models(models: list[Json], search: str) -> str:
    if not models:
        return NO_MODELS
    patterns = [".*?".join(map(re.escape, word)) for word in search.lower().replace("/", " ").split()]
    rows = sorted(
        (
            *(model["provider"], model["id"], _count(model["contextWindow"]), _count(model["maxTokens"])),
            *("yes" if can else "no" for can in (model["reasoning"], "image" in model["input"])),
        )
        for model in models
        if all(re.search(pattern, f"{model['provider']} {model['id']}".lower()) for pattern in patterns)
    )
    if not rows:
        return f'No models matching "{search}"'
    widths = [max(map(len, column)) for column in zip(COLUMNS, *rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)) for row in (COLUMNS, *rows))


def _count(tokens: int) -> str:
    for unit, letter in ((1_000_000, "M"), (1000, "K")):
        if tokens >= unit:
            return f"{tokens / unit:.{1 if tokens % unit else 0}f}{letter}"
    return str(tokens)

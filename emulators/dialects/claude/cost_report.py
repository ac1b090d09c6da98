"""The text of `/cost`."""

from emulators.dialects.claude.usage import Totals
from emulators.engine.events import Usage


def cost_report(totals: Totals, now: int) -> str:
    added, removed = (f"{count} line{'' if count == 1 else 's'}" for count in totals.changed_lines.values())
    minutes, seconds = divmod((now - totals.began) // 1000, 60)
    lines = [
        f"Estimated cost:        {_dollars(totals.cost)}",
        "Total duration (API):  0s",
        f"Total duration (wall): {f'{minutes}m ' if minutes else ''}{seconds}s",
        f"Total code changes:    {added} added, {removed} removed",
        "Usage by model:" if totals.by_model else f"Usage:                 {_tokens(Usage())}",
    ]
    for model, usage in totals.by_model.items():
        lines.append(f"{model:>20}:  {_tokens(usage)} ({_dollars(usage.cost or 0)})")
    if totals.requests:
        lines.append(f"Prompt cache (main):   {_cache(totals.requests, sum(totals.by_model.values(), Usage()))}")
    return "\n".join(lines)


def _cache(requests: int, usage: Usage) -> str:
    share = round(100 * usage.cache_read / max(1, usage.total - usage.output))
    is_used = usage.cache_read or usage.cache_write
    state = "warm (5m TTL, last activity 0s ago)" if is_used else "no prompt caching reported by the API"
    return (
        f"{requests} request{'' if requests == 1 else 's'} · {share}% of input tokens from cache · no misses · {state}"
    )


def _dollars(cost: float) -> str:
    return f"${cost:.2f}" if cost > 0.5 else f"${cost:.4f}"


def _tokens(usage: Usage) -> str:
    counts = {"input": usage.input, "output": usage.output}
    counts |= {"cache read": usage.cache_read, "cache write": usage.cache_write}
    return ", ".join(f"{short(count)} {kind}" for kind, count in counts.items())


def short(count: int) -> str:
    return str(count) if count < 1000 else f"{count / 1e3:.1f}k" if count < 999_950 else f"{count / 1e6:.1f}m"

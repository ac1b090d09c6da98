"""List prices of the built-in models, as the CLIs' own catalogues give them."""

from emulators.engine.events import Usage

Rates = tuple[float, float, float, float]
#: Dollars for a million tokens: input, output, cache read, cache write.
PRICES: dict[str, Rates] = {
    "claude-fable-5": (10, 50, 1, 12.5),
    "claude-fable-5-1": (10, 50, 0.25, 12.5),
    "claude-fable-5-2": (8, 40, 0.2, 10),
    "claude-haiku-4-5": (1, 5, 0.1, 1.25),
    "claude-haiku-4-5-20251001": (1, 5, 0.1, 1.25),
    "claude-haiku-5-5": (0.1, 0.5, 0.01, 0.125),
    "claude-opus-4-5": (5, 25, 0.5, 6.25),
    "claude-opus-4-5-20251101": (5, 25, 0.5, 6.25),
    "claude-opus-4-6": (5, 25, 0.5, 6.25),
    "claude-opus-4-7": (5, 25, 0.5, 6.25),
    "claude-opus-4-8": (5, 25, 0.5, 6.25),
    "claude-opus-5": (5, 25, 0.5, 6.25),
    "claude-opus-5-5": (4, 20, 0.2, 5),
    "claude-opus-5-6": (4, 20, 0.2, 5),
    "claude-sonnet-4-5": (3, 15, 0.3, 3.75),
    "claude-sonnet-4-6": (3, 15, 0.3, 3.75),
    "claude-sonnet-5": (2, 10, 0.2, 2.5),
    "claude-sonnet-5-5": (2, 10, 0.1, 2.5),
    "claude-sonnet-5-6": (2, 10, 0.1, 2.5),
    "gpt-5.3-codex": (1.75, 14, 0.175, 0),
    "gpt-5.4": (2.5, 15, 0.25, 0),
    "gpt-5.4-mini": (0.75, 4.5, 0.075, 0),
    "gpt-5.5": (5, 30, 0.5, 0),
    "gpt-5.6-luna": (0.2, 1.2, 0.02, 0.25),
    "gpt-5.6-sol": (4, 20, 0.4, 5),
    "gpt-5.6-terra": (2, 12, 0.2, 2.5),
    "gpt-6-astra": (10, 50, 1, 12.5),
    "gpt-6-luna": (0.1, 0.5, 0.01, 0.125),
    "gpt-6-sol": (2, 10, 0.2, 2.5),
    "gpt-6.1-sol": (2, 10, 0.1, 2.5),
    "gpt-6.1-terra": (1, 5, 0.05, 1.25),
    "gpt-6.2-astra": (8, 40, 0.4, 10),
    "gpt-6.2-sol": (2, 10, 0.1, 2.5),
    "gpt-6.3-astra": (8, 40, 0.4, 10),
}
FREE: Rates = (0, 0, 0, 0)


def itemised(usage: Usage, rates: Rates) -> list[float]:
    """Dollars for each kind of token at these rates, in the order of `PRICES`."""
    counts = (usage.input, usage.output, usage.cache_read, usage.cache_write)
    return [count * rate / 1_000_000 for count, rate in zip(counts, rates, strict=True)]


def cost(usage: Usage, rates: Rates) -> float:
    """The script's own figure, or else the list price."""
    return sum(itemised(usage, rates)) if usage.cost is None else usage.cost

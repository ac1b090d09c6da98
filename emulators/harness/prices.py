"""The built-in models' prices as hmz takes them. Without a list, hmz fetches one, or counts every turn as free."""

import os

from emulators import files, jsontext
from emulators.dialects import spec
from emulators.registry import CLIS
from emulators.toolkit.prices import PRICES, Rates

NAME = "agentemu-prices.json"
CATEGORIES = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")


def listed() -> dict[str, Rates]:
    return PRICES | {model: rates for cli in CLIS for model, rates in spec(cli).prices.items()}


def write(folder: str) -> str:
    models = []
    for model, prices in listed().items():
        items = [{"category": name, "price": price} for name, price in zip(CATEGORIES, prices, strict=True)]
        models.append({"id": model, "pricingItems": items})
    listing = {"currency": "USD", "unit": "per 1M tokens", "versions": [{"date": "2026-01-01", "models": models}]}
    path = os.path.join(folder, NAME)
    files.replace(path, jsontext.dumps(listing).encode())
    return path

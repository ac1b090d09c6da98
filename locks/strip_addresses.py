"""Leaves only versions and checksums in npm lock files, so that they work with any registry or mirror."""

import json
import sys
from pathlib import Path

for path in map(Path, sys.argv[1:]):
    lock = json.loads(path.read_text())
    for package in lock["packages"].values():
        for key in ("resolved", "funding", "deprecated"):
            package.pop(key, None)
    path.write_text(json.dumps(lock, indent=2) + "\n")

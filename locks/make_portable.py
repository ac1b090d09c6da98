"""Makes npm lock files work with any registry or mirror.

It leaves only versions and checksums. Where a mirror lacks another platform's package, npm writes an entry with no
version, on which `npm ci` fails with a registry that has the package. Such an entry gets its version and platform.
"""

import json
import re
import sys
from pathlib import Path

PLATFORM = re.compile(r"-(darwin|linux|win32|windows)-(arm64|x64)\b")

for path in map(Path, sys.argv[1:]):
    lock = json.loads(path.read_text())
    packages = lock["packages"]
    for place, package in list(packages.items()):
        for key in ("resolved", "funding", "deprecated"):
            package.pop(key, None)
        if place and "version" not in package:
            parent, _, name = place.rpartition("/node_modules/")
            [(system, cpu)] = PLATFORM.findall(name)
            package["version"] = packages[parent]["optionalDependencies"][name]
            package |= {"cpu": [cpu], "os": [system.replace("windows", "win32")]}
    path.write_text(json.dumps(lock, indent=2) + "\n")

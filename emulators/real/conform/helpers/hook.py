"""A hook command: logs its payload, and decides as its options say."""

import argparse
import json
import os
import sys

if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("log")
    parser.add_argument("--match", default="", help="decide only if the payload holds this text")
    parser.add_argument("--unless", help="do not decide if the payload, as compact JSON, holds this text")
    parser.add_argument("--env", action="append", default=[], help="log this variable too")
    parser.add_argument("--stdout", default="")
    parser.add_argument("--stderr", default="")
    parser.add_argument("--exit", type=int, default=0)
    options = parser.parse_args()
    payload = json.load(sys.stdin)
    text = json.dumps(payload, ensure_ascii=False, separators=(",", ":"))
    with open(options.log, "a", encoding="utf-8") as log:
        log.write(json.dumps(payload | {f"env {name}": os.environ.get(name) for name in options.env}) + "\n")
    if options.match not in text or (options.unless and options.unless in text):
        sys.exit(0)
    for words, stream in ((options.stdout, sys.stdout), (options.stderr, sys.stderr)):
        if words:
            print(words, file=stream)
    sys.exit(options.exit)

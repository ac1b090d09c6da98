"""The real opencode on the model stub."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Mapping
from contextlib import suppress
from email.message import Message as Headers
from pathlib import Path

from emulators.dialects.opencode.spec import SPEC
from emulators.engine.events import Call, Outcome
from emulators.real import stores
from emulators.real.apis import messages
from emulators.real.asked import Asked, Result, Said
from emulators.real.driver import KEY, Driver, last, merge_json
from emulators.real.stores import SessionFiles
from emulators.types import Json

CHATTER = ("<system-reminder>", "Called the Read tool", "<path>", "What did we do so far?", "Continue if you have next")
NOT_OFFERED = "The arguments provided to the tool are invalid: Model tried to call unavailable tool"
DENIED = "The user has specified a rule"
REJECTED = ("The user rejected permission", "The user dismissed this question")
ABORTED = ("Tool execution aborted", "[Tool execution was interrupted]")
#: How the errors of the built-in tools begin. Any other is a plugin's refusal.
FAILED = ("File ", "Could not find", "Found multiple", "No changes", "Cannot read", "Path is", "E", "Unknown agent")
NEWEST_ROLE = "select json_extract(data, '$.role') role from message where session_id = ? order by id desc limit 1"
EXIT_STATUS = (
    "select json_extract(data, '$.state.metadata.exit') exit from part "
    "where session_id = ? and json_extract(data, '$.callID') = ?"
)
BUDGETS = {16000: "high", 31999: "max"}


class Opencode(Driver):
    name = "opencode"
    session_files = SessionFiles("XDG_DATA_HOME", ".local/share", "opencode/opencode.db")
    credentials = ("OPENCODE_AUTH_CONTENT",)

    def configure(self, env: dict[str, str], url: str, steps: Mapping[str, int]) -> None:
        folder = Path(env["XDG_CONFIG_HOME"], "opencode")
        provider = {"anthropic": {"options": {"baseURL": f"{url}/v1", "apiKey": KEY}}}
        defaults = {"$schema": "https://opencode.ai/config.json", "model": SPEC.model}
        forced = {"enabled_providers": ["anthropic"], "provider": provider}
        merge_json(folder / "config.json", defaults=defaults, forced=forced)
        # With these two, opencode takes its plugin package for installed and does not call on npm.
        (folder / "node_modules").mkdir(exist_ok=True)
        merge_json(
            folder / "package-lock.json", defaults={"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}
        )
        env.update(
            {f"OPENCODE_DISABLE_{name}": "1" for name in ("MODELS_FETCH", "AUTOUPDATE", "LSP_DOWNLOAD", "SHARE")}
        )
        env["npm_config_offline"] = "true"
        homes = os.path.dirname(env["XDG_DATA_HOME"])
        for variable, name in (("XDG_STATE_HOME", "state"), ("XDG_CACHE_HOME", "cache")):
            env[variable] = os.path.join(homes, name)
            os.makedirs(os.path.join(env[variable], "opencode"), exist_ok=True)
        env["OPENCODE_TEST_HOME"] = homes  # else it loads the plugins and settings in ~/.opencode

    def read(self, headers: Headers, body: Json) -> Asked:
        asked = messages.read(body, headers.get("x-opencode-session-id", ""), _prompts)
        asked.parent = headers.get("x-parent-session-id")
        asked.aliases = (f"anthropic/{asked.model}",)
        asked.cwd = last(r"Working directory: (.*)", asked.system)
        asked.effort = asked.effort or BUDGETS.get(body.get("thinking", {}).get("budget_tokens"))
        asked.read_only = not asked.tools.keys() & {"write", "edit", "apply_patch"}
        if asked.prompts and asked.prompts[0].text.startswith("Generate a title for this conversation"):
            asked.errand = "A title"
        elif not asked.tools and "summar" in asked.system[:400]:
            asked.errand, asked.compaction = "A summary.", True
        return asked

    def opens_turn(self, outcome: Outcome, fresh: list[Said]) -> bool:
        return bool(fresh) and outcome.output.startswith(REJECTED)

    def steerable(self, asked: Asked) -> bool:
        return asked.argv[:1] != ["run"]

    def steered(self, asked: Asked) -> bool:
        return any(row["role"] == "user" for row in _stored(asked, NEWEST_ROLE, asked.session))

    def outcome(self, call: Call, result: Result, asked: Asked) -> Outcome:
        text = result.text
        if text.startswith((NOT_OFFERED, DENIED, *REJECTED)):
            return Outcome(text, allowed=False)
        if text.startswith(ABORTED) or "User aborted the command" in text:
            return Outcome(text, failed=True, final=True)
        if result.is_error:
            ran = call.step["do"] in ("tool", "answer") or text.startswith(FAILED)
            return Outcome(text, failed=True) if ran else Outcome(text, allowed=False)
        answer = last(r'(?s)"="(.*?)"\. ', text) if call.step["do"] == "ask" else None
        # The model is not told a command's exit status.
        exits = _stored(asked, EXIT_STATUS, asked.session, call.id) if call.name == "bash" else []
        return Outcome("" if text == "(no output)" else text, failed=any(row["exit"] for row in exits), answer=answer)


def _stored(asked: Asked, statement: str, *values: str) -> list[Json]:
    rows = []
    for path in Opencode.session_files.find("opencode", asked.env):
        with suppress(sqlite3.Error):
            rows += stores.query(path, statement, *values)
    return rows


def _prompts(message: Json) -> list[Said]:
    texts = [block["text"] for block in messages.blocks(message["content"]) if block["type"] == "text"]
    return [Said(text) for text in texts if message["role"] == "user" and not text.startswith(CHATTER)]


DRIVER = Opencode()

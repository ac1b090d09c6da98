"""Hooks of the type `http`. Only a server on this machine is contacted."""

import http.client
import os
import re
from urllib.parse import SplitResult, urlsplit

from emulators import jsontext
from emulators.dialects.claude.hooks import output
from emulators.dialects.claude.hooks.results import HookAnswer
from emulators.dialects.claude.hooks.running import RunningHook
from emulators.dialects.claude.rule_syntax import fits
from emulators.protocols.mcp_http import is_loopback
from emulators.runtime import waiting
from emulators.toolkit.commands import MAX_OUTPUT_BYTES

HEADERS = {"Accept": "application/json, text/plain, */*", "Content-Type": "application/json"}
VARIABLE = re.compile(r"\$\{([A-Z_][A-Z0-9_]*)\}|\$([A-Z_][A-Z0-9_]*)")


def run(running: RunningHook) -> HookAnswer:
    url, allowed = running.handler["url"], running.app.settings.get("allowedHttpHookUrls")
    if allowed is not None and not any(fits(pattern.split("*"), url) for pattern in allowed):
        return _failed(f"HTTP hook blocked: {url} does not match any pattern in allowedHttpHookUrls")
    try:
        parts = urlsplit(url)
    except ValueError:
        return _failed("Invalid URL")
    if parts.scheme != "http" or not is_loopback(parts.hostname or ""):
        running.app.process.unemulated(f"http hook to {parts.scheme}://{parts.hostname}", running.hook.origin.where)
        return _failed("agentemu: an emulator reaches only http:// servers on this machine's loopback")
    answers: list[HookAnswer] = []

    def post() -> None:
        answers.append(_post(running, parts))
        waiting.wake()

    waiting.spawn(post)  # on a thread of its own, so that an interrupt need not wait for the server
    if running.wait(lambda: answers, running.seconds):
        return answers[0]
    return HookAnswer().fail("", timed_out=True).shown_as("cancelled", None, output="Hook cancelled")


def _failed(why: str, status: int | None = None) -> HookAnswer:
    return HookAnswer().fail(why).shown_as("error", status, stderr=why)


def _post(running: RunningHook, parts: SplitResult) -> HookAnswer:
    target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    try:
        connection = http.client.HTTPConnection(parts.hostname or "", parts.port)
        try:
            connection.request("POST", target, jsontext.encode(jsontext.dumps(running.payload)), _headers(running))
            response = connection.getresponse()
            body = response.read(MAX_OUTPUT_BYTES).decode("utf-8", "replace")
        finally:
            connection.close()
    except ConnectionRefusedError:
        return _failed(f"connect ECONNREFUSED {parts.hostname}:{parts.port or 80}")
    except (OSError, ValueError, http.client.HTTPException) as error:
        return _failed(str(error))
    if not 200 <= response.status < 300:
        return _failed(f"HTTP {response.status} from {running.handler['url']}", response.status)
    try:
        answer = running.answer_from(_parsed(output.trimmed(body) or "{}"))
    except output.InvalidHookOutput as invalid:
        return HookAnswer().fail(str(invalid)).shown_as("error", response.status, body, str(invalid), output=body)
    return answer if answer.response else answer.shown_as("success", response.status, body)


def _parsed(body: str) -> dict[str, object]:
    if not body.startswith("{"):
        raise output.InvalidHookOutput(f"HTTP hook must return JSON, but got non-JSON response body: {body[:200]}")
    try:
        return output.validated(jsontext.loads(body))
    except ValueError as error:
        why = f"HTTP hook must return valid JSON, but parsing failed: SyntaxError: JSON Parse error: {error}"
        raise output.InvalidHookOutput(why) from None


def _headers(running: RunningHook) -> dict[str, str]:
    """A variable is filled in only if the hook, and the settings too if they have a list, allow it."""
    allowed = set(running.handler.get("allowedEnvVars", ()))
    allowed &= set(running.app.settings.get("httpHookAllowedEnvVars", allowed))

    def value_of(found: re.Match[str]) -> str:
        return os.environ.get(name, "") if (name := found[1] or found[2]) in allowed else ""

    given = {name.title(): value for name, value in running.handler.get("headers", {}).items()}
    for name in ("Content-Length", "Transfer-Encoding"):
        given.pop(name, None)
    return HEADERS | {name: re.sub(r"[\r\n\0]", "", VARIABLE.sub(value_of, value)) for name, value in given.items()}

"""The common values of JSON Schema's `format`, by the RFCs that define them."""

import datetime
import ipaddress
import re

from emulators.hints import Callable
from emulators.toolkit import js_regex

_LABEL = r"[a-z\d](?:[a-z\d-]{0,61}[a-z\d])?"
_HOST = rf"{_LABEL}(?:\.{_LABEL})*"
_ATOM = r"[\w!#$%&'*+/=?^`{|}~-]+"
_URI_TEXT = r"(?:[\w.~:/?@!$&'()*+,;=\[\]-]|%[\da-f]{2})*"
_REFERENCE = rf"{_URI_TEXT}(?:#{_URI_TEXT})?"
_POINTER = r"(?:/(?:[^/~]|~[01])*)*"
_CLOCK = r"T(?=\d)(?:\d+H)?(?:\d+M)?(?:\d+S)?"
PATTERNS = {
    "duration": rf"P(?:\d+W|(?=.)(?:\d+Y)?(?:\d+M)?(?:\d+D)?(?:{_CLOCK})?)",
    "email": rf'(?:{_ATOM}(?:\.{_ATOM})*|"[^"]*")@(?:{_HOST}|\[[\w:.]+\])',
    "hostname": rf"(?=.{{1,253}}\Z){_HOST}",
    "json-pointer": _POINTER,
    "relative-json-pointer": rf"(?:0|[1-9]\d*)(?:#|{_POINTER})",
    "uri": rf"[a-z][a-z\d+.-]*:{_REFERENCE}",
    "url": r"[a-z][a-z\d+.-]*:.+",
    "uri-reference": _REFERENCE,
    "uuid": r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}",
}
UNCHECKED = ("idn-email", "idn-hostname", "iri", "iri-reference", "json-pointer-uri-fragment", "uri-template")


def fits(text: str, name: str) -> bool:
    """True for a format that is not known here."""
    try:
        if name in PARSERS:
            PARSERS[name](text)
        elif name in PATTERNS:
            _matched(PATTERNS[name], text)
    except ValueError:
        return False
    return True


def _matched(pattern: str, text: str) -> re.Match[str]:
    if not (found := re.fullmatch(pattern, text, re.ASCII | re.IGNORECASE)):
        raise ValueError(text)
    return found


def _date(text: str) -> object:
    return datetime.date(*map(int, _matched(r"(\d{4})-(\d\d)-(\d\d)", text).groups()))


def _time(text: str) -> None:
    clock = r"([01]\d|2[0-3]):([0-5]\d)"
    found = _matched(rf"{clock}:([0-5]\d|60)(?:\.\d+)?(?:Z|([+-]){clock})", text)
    hour, minute, second, sign, *offset = found.groups("0")
    utc = int(hour) * 60 + int(minute) + (int(offset[0]) * 60 + int(offset[1])) * (1 if sign == "-" else -1)
    if second == "60" and utc % 1440 != 1439:  # a leap second ends a day in UTC
        raise ValueError(text)


def _date_time(text: str) -> None:
    date, time = _matched("(.*)T(.*)", text).groups()
    _date(date)
    _time(time)


#: Each raises ValueError.
PARSERS: dict[str, Callable[[str], object]] = {
    "date": _date,
    "time": _time,
    "date-time": _date_time,
    "ipv4": ipaddress.IPv4Address,
    "ipv6": lambda text: ipaddress.IPv6Address(_matched("[^%]*", text)[0]),
    "regex": js_regex.compiled,
}

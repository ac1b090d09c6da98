"""Says which of the environment's values are secrets."""

import os

from emulators.hints import Iterator

SIGNS = ("KEY", "TOKEN", "SECRET", "PASSWORD", "PASSWD", "CREDENTIAL")
MORE_SIGNS = ("PASSPHRASE", "_PASS_", "_PWD_", "_PAT_")
#: Parts of a name that hold a sign by chance.
FALSE_SIGNS = (
    *("KEYBOARD", "KEYMAP", "KEYRING", "KEYCHAIN", "KEYCLOAK", "KEYWORD", "KEYSPACE", "HOTKEY", "MONKEY", "TOKENIZER"),
    *("PROJECT_KEY", "PUBLIC_KEY", "CACHE_KEY", "CONFIG_KEY", "ISSUE_KEY", "SORT_KEY", "PARTITION_KEY"),
)
#: A name that ends so says something about a secret, and does not hold it.
ABOUT = ("_PATH", "_FILE", "_DIR", "_NAME", "_TYPE", "_HEADER", "_PREFIX", "_BACKEND", "_ENDPOINT", "TOKEN_URL")
SHORTEST = 8
LONGEST_WORD = 11
LONGEST_NUMBER = 15


def names_a_secret(name: str) -> bool:
    """Whether a variable of this name, in upper case, is taken to hold a secret."""
    rest = f"{name}_"
    for part in FALSE_SIGNS:
        rest = rest.replace(part, "")
    return any(sign in rest for sign in SIGNS + MORE_SIGNS) and not name.endswith(ABOUT)


def is_path(value: str) -> bool:
    """A key in base64 may start with a slash too, but not with a folder that exists."""
    top = value.split("/")[1] if value.startswith("/") else ""
    return value.startswith(("~/", "./", "../")) or (bool(top) and os.path.isdir(f"/{top}"))


def is_ordinary(value: str) -> bool:
    """Whether it is a word or a number that any text might have."""
    if value.isdigit():
        return len(value) <= LONGEST_NUMBER
    return value.isalpha() and len(value) <= LONGEST_WORD and (value[1:].islower() or value.isupper())


def passwords_in(value: str) -> Iterator[tuple[str, str, str]]:
    """The passwords in URLs and connection strings, each between the texts that stand beside it."""
    for rest in value.split("://")[1:]:
        # A password should have its slashes escaped, but often does not.
        authority = rest.partition("/")[0]
        login = (authority if "@" in authority else rest.partition("?")[0]).rpartition("@")[0]
        user, _, password = login.partition(":")
        if password and "/" not in user and not ("/" in password and password.partition("/")[0].isdigit()):
            yield ":", password, "@"
            if "%" in password:
                from urllib.parse import unquote

                yield ":", unquote(password), "@"
        elif len(login) > 2 * SHORTEST and "/" not in login:  # a token in the user's place
            yield "/", login, "@"
    if "password=" in value.lower():
        for setting in value.replace("&", " ").replace(";", " ").replace("?", " ").split():
            key, _, password = setting.partition("=")
            if password and key.lower().endswith("password"):
                yield f"{key}=", password, ""

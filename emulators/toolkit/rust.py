"""How Rust shows values, for the messages of a CLI that is written in it."""

_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"})


def os_error(error: BaseException) -> str:
    """Any other kind of error is shown as its own text."""
    return f"{error.strerror} (os error {error.errno})" if isinstance(error, OSError) else str(error)


def quoted(text: str) -> str:
    return f'"{text.translate(_ESCAPES)}"'

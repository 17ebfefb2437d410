"""Makes text safe to print."""

import re

from kb.redaction.redact import redact

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """The text as one line, without secrets or characters that could steer a terminal."""
    return "".join(character if character.isprintable() else " " for character in redact(text))


def without_controls(text: str) -> str:
    """The text without control characters, other than tabs and line feeds."""
    return _CONTROLS.sub("", text)

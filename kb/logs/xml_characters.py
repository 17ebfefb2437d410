"""Removes the control characters that XML forbids. Trackers and test runners copy them in from logs."""

import re

_FORBIDDEN = re.compile(
    rb"(?:\x1b|&#27;|&#x0*1[bB];)\[[\d;]*m|[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]"
    rb"|&#0*(?:[0-8]|1[124-9]|2\d|3[01]);|&#x0*(?:[0-8bBcCeEfF]|1[\da-fA-F]);"
)


def without_forbidden(xml: bytes) -> bytes:
    return _FORBIDDEN.sub(b"", xml)

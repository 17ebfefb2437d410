"""Finds the secrets that one pattern describes: tokens, private keys and the forms in `surroundings`."""

import re
from collections.abc import Iterator

from kb.redaction.patterns import regex
from kb.redaction.scanning import Cues, Finder, Span
from kb.redaction.secret_names import Secrecy
from kb.redaction.secret_values import Value, is_error, is_secret
from kb.redaction.surroundings import DOUBTFUL_SURROUNDINGS, LIKELY_SURROUNDINGS, SIGN_IN_CALL, SURROUNDINGS
from kb.redaction.token_shapes import TOKENS

# These patterns open with a repeat that ordinary text keeps matching, so the scan looks for a later part.
_HINTS = {
    "Azure client secret": r"\dQ~",
    "Telegram bot token": r"\d:AA[\w-]{4}",
    "Terraform Cloud token": r"\.atlasv1\.",
    "password in a URL": r"://[^\s/]*:\S*@",
    "token as the user of a URL": r"://[^\s/]*@",
    "password in a Go database address": r"@(?:tcp|unix)\(",
    "user and password in code": SIGN_IN_CALL,
    "password before a host": r"@[a-z\d.-]+:\d",
    "key of a TACACS or RADIUS server": r"(?:tacacs|radius)-server |server-private ",
    "key of a network device": r"key [067] |key-string |server-key |wpa-psk |-key \d+ (?:md5|sha)",
    "key of an IPsec peer": r"isakmp key ",
    "SCRAM verifier": r"SCRAM-SHA-256\$",
    "SNMP user's password": r"createUser |snmp-server user ",
    "SNMP user's privacy password": r"createUser ",
    "key of a TACACS or RADIUS server, in a sentence": r"(?:tacacs|radius)-server |server-private ",
    "FTP command in quotes": r"""["']user """,
    "PgBouncer's user in quotes": r"""(?:echo|printf) '\x22""",
    "FTP command": r"> user |quote (?:PASS|pass) ",
}

# A token may follow a colour code or an escaped line end, which leave no word boundary.
_TOKEN = rf"(?:\b|\\[nrt]|\x1b\[[0-9;]*m|%3[AD])((?:{'|'.join(TOKENS.values())})[\w-]*)"
_KEY_HEADER = r"BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)? ?-{4,5}|Private-Lines: \d+"
# Between a key's lines of base64 there may be log prefixes and escapes, and its end may be cut off.
_GAP = rb"(?:(?!----|\[REDACTED).){0,200}?"
_KEY_BODY = regex(rb"(?s)(?:%b[A-Za-z0-9+/=]{32,}+)*+(?:%b(?=-{4,5} ?END))?" % (_GAP, _GAP))
_LINE_CONTENT = regex(rb"\w[^\r\n]*|[+/][^\r\n]*")
_AUTHORIZATION = (
    r"""(?i:authorization)[\\"']*(?: ?[:=]>?|,)[ \[\\"']*([A-Za-z][\w-]*) +"""
    r"""(?:\w+=(?:[^\r\n]*?\b(?:response|mac|sig|\w*[Ss]ignature)=)?[\\"]*)?([\w.~+/:%!@#$^&*-]{6,}=*)"""
)
_COMMON_SCHEMES = (b"basic", b"bearer", b"token", b"negotiate", b"ntlm", b"apikey")


def _tokens(data: bytes, cues: Cues) -> Iterator[Span]:
    return (found.span(1) for found in cues)


def _private_keys(data: bytes, cues: Cues) -> Iterator[Span]:
    done = 0
    for header in cues:
        if header.start() >= done and (body := _KEY_BODY.match(data, header.end())):
            done = body.end()
            yield from (line.span() for line in _LINE_CONTENT.finditer(data, *body.span()))


def _authorizations(data: bytes, cues: Cues) -> Iterator[Span]:
    """The credentials in Authorization headers.

    Any word may be the scheme, but "Authorization: request denied" holds no secret.
    """
    for found in cues:
        is_common = (
            found[1].lower() in _COMMON_SCHEMES and not is_error(found[2]) and found[2] != b"authentication"
        )
        if is_secret(_value(data, *found.span(2)), Secrecy.CERTAIN if is_common else Secrecy.LIKELY):
            yield found.span(2)


def _surrounded(patterns: dict[str, str], secrecy: Secrecy) -> Finder:
    """A finder for patterns whose one group is the secret."""

    def find(data: bytes, cues: Cues) -> Iterator[Span]:
        spans = (found.span(found.lastindex) for found in cues)
        return (span for span in spans if is_secret(_value(data, *span), secrecy))

    return Finder("|".join(patterns.values()), find, _hint(patterns))


def _hint(patterns: dict[str, str]) -> str:
    """A hint for all these patterns. Each count of ten or more, such as {20,}, is eased to four or more."""
    hints = (_HINTS.get(name, pattern) for name, pattern in patterns.items())
    return re.sub(r"\{\d\d+,?\}", "{4,}", "|".join(hints))


def _value(data: bytes, start: int, end: int) -> Value:
    return Value(data[start:end], start, True, end)


FINDERS = [
    Finder(_TOKEN, _tokens, _hint(TOKENS)),
    Finder(_KEY_HEADER, _private_keys),
    Finder(_AUTHORIZATION, _authorizations),
    _surrounded(SURROUNDINGS, Secrecy.CERTAIN),
    _surrounded(LIKELY_SURROUNDINGS, Secrecy.LIKELY),
    _surrounded(DOUBTFUL_SURROUNDINGS, Secrecy.POSSIBLE),
]

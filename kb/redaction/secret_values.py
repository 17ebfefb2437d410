"""Reads a value, and tells a secret from a placeholder, code, an error's code or prose."""

import re
from typing import NamedTuple

from kb.redaction.patterns import regex
from kb.redaction.scanning import Span
from kb.redaction.secret_names import Secrecy

# A longer value is judged by its start.
_LONGEST_DOUBTFUL = 200
QUOTE = r"""(?:\\{0,7}["'`]|&quot;)"""
QUOTED = rf"[bu]?(?P<quote>{QUOTE})(?P<quoted>[^\r\n]{{0,4096}}?)(?<!\\)(?P=quote)"
# A separator ends a bare value only where another field or the end of the sentence follows it.
_BARE = (
    r"""(?:(?!\xc2\xa0|</)[^\s"'`\\&;,\x1b]|[&;,](?!(?:amp;)?[\w.-]{1,40}[=:]|[\s"']|$)|\\(?![\\"'nrt\s]))"""
)
_VALUE = regex(rf"""{QUOTED}|(?:\\{{0,7}}["'])?(?P<bare>{_BARE}{{1,{_LONGEST_DOUBTFUL}}}+)""".encode())
_REST_OF_BARE = regex(f"{_BARE}*+".encode())

# This matches what stands in for a secret, such as `xxx`, `null`, `$TOKEN`, `{{ password }}` or `<hidden>`.
_PLACEHOLDER = regex(
    rb"""(?ix) \W* (?: x{3,} | null | none | nil | true | false | yes | no | undefined | empty | n/a
                     | (?:not\ |un)set | str | string | text | bool | optional | omitted | redacted | purged
                     | hidden | masked | secure | filtered | sensitive(?:\ value)? | known\ after\ apply
                     | \w*no_log_\w+ )? \W*
       | (?-i: \$[A-Z_][A-Z_\d]* | \$[a-z_]+ | %[A-Z_]+% ) | \$env:\w+ | %[svq] | \{\w*\}
       | [~^]?\d+\.\d+(?:\.\d+|s) | (?:aes|rsa|sha|pkcs|hs|rs|es)-?\d{1,4}
       | (?: \$[{(] | \{\{ | %[({] | \#\{ | < | \[redacted | \s(?!\s*\w+$) | \*\*\* | !(?:vault|ref|sub)\b
           | -----BEGIN ) .*"""
)
# This matches where a secret is kept, such as a path, an address or an ARN.
_LOCATION = regex(
    rb"[~.]*/(?:[a-z_.-]+|Users)(?:/[\w.@+-]*)*:?|[A-Z]:\\.*|\w+://.*|arn:aws.*|\d+:\d+|.*@sha256:.*"
)
# This matches source code, such as `self.password`, `getPassword()` or `String@1b6d3586`.
_CODE = regex(
    rb"""(?x) (?:self|this|var|local|data|module|process\.env|settings|config)\.[A-Za-z_].*
       | [:=].* | new | await
       | [A-Za-z_.]+(?:::\w+)*[(\[<](?:[A-Za-z_.]*|\d+)[)\]>]* | \w+(?:::\w+)+.* | [\[\w.$]+@[0-9a-f]{6,8}
       | [A-Z][a-z]+[A-Za-z]*\{.* | &[A-Za-z]+ | !\[.* | \\[Uux][\da-f]+ | 0x[\da-f]{1,16}
       | (?:[a-z]+\.){2,}[A-Z][\w$.]+:?"""
)
_OUTCOMES = (
    "err(?:or)?|fail(?:ed|ure)?|denied|invalid|expired|required|missing|incorrect|wrong|unauthori[sz]ed|"
    "forbidden|refused|rejected|unknown|unavailable|unsupported|unexpected|mismatch|timed?out|timed|"
    "interrupted|cancell?ed|aborted|locked|revoked|bad|not|cannot|unable|malformed|unbound|illegal|exceeded"
)
OUTCOME = regex(rf"(?i)(?<![a-z])(?:{_OUTCOMES})(?![a-z])|n't\b".encode())
_ERROR = regex(
    rf"""(?x) (?: [\w.$]*[a-z](?:Exception|Error) | \w+\.Err[A-Z][A-Za-z]+ | EOF
                | E(?:NO[A-Z]+|ACCES|PERM|INVAL|CONN[A-Z]+|TIMEDOUT|IO|PIPE)
                | [A-Z\d_]*(?:STATUS_|ERR_|_ERR)[A-Z\d_]* | 0x[\dA-Fa-f]{{1,8}} | (?:ORA|TNS|SQL)-?\d+
                | (?:[A-Za-z]+(?:[_.-]|(?=[A-Z])))?
                  (?i:{_OUTCOMES})(?:[A-Z_.-][A-Za-z_.-]*)? ) [.:,!]?
              | [\w./-]+:""".encode()
)
_ERROR_CODE = regex(
    rb"\W?(?:[A-Z][A-Z\d]*(?:[_-][A-Z\d]+)+|[A-Z]+-?\d+[A-Z]?|\d+[A-Z]\d+|[a-z]+(?:8|16|32|64|256|512))\W{0,2}"
)
# This matches a hyphenated or dotted name, a mail address, a version, or an amount such as `30s`.
_NAME_OF_A_THING = regex(
    rb"[A-Za-z][a-z]*\d{0,2}[a-z]*"
    rb"(?>[-_./:]+(?:[A-Za-z]++\d{0,3}[a-z]?|\d+|[a-z\d]{5}|[a-z\d]{8,10}(?=-))(?![A-Za-z\d]))++\.?"
    rb"|[\w.+-]+@[a-z\d-]+(?:\.[a-z\d-]+)*\.[A-Za-z]{2,}|v?\d+(?:[-.:T]\d+)+[\w.+-]*|\d+[a-z]{1,5}"
)
_PROSE = regex(
    rf"(?i)\b(?:{_OUTCOMES}|an?|the|is|are|was|be|been|must|should|may|can|has|have|no|to|of|for|in|on|at|or|and"
    r"|with|from|if|this|that|your?|please|too|does|will|it|sorry|password|bytes|value)\b|n't\b".encode()
)
_MIXED = regex(rb"(?=.*[A-Za-z\x80-\xff])(?=.*(?:\d|[!@#$%^&*+?]\w))[^\s(){}<>\[\]]{6,}")
_WORD_AND_NUMBER = regex(rb"[A-Za-z][a-z]{3,}[._-]\d{3,}")
_RUN = regex(rb"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_ALPHANUMERIC = regex(rb"[A-Za-z\d]+")
_SPEAKABLE = regex(
    rb"(?=[A-Z]?[a-z]*[aeiouy]|[AEIOU])[A-Za-z][a-z]{2,}|(?:Id|By|To|Of|In|Is|On|No|Ok)(?![a-z])"
)
_DIGITS_INSIDE = regex(rb"[A-Za-z]\d+(?=[A-Za-z])")
_HEXADECIMAL = regex(rb"[\da-f-]+")
_UNSPEAKABLE = regex(rb"(?i)[b-df-hj-np-tv-xz]{7}")


class Value(NamedTuple):
    text: bytes
    start: int
    is_quoted: bool
    after: int  # Where the text goes on, past any closing quote.

    @property
    def span(self) -> Span:
        return self.start, self.start + len(self.text)


def value_at(data: bytes, position: int) -> Value | None:
    found = _VALUE.match(data, position)
    return value_of(found) if found else None


def whole_value(data: bytes, value: Value) -> Value:
    """The value to its end. Of a long one without quotes, `value_at` reads only enough to judge it."""
    rest = _REST_OF_BARE.match(data, value.after)
    if value.is_quoted or not rest or not rest[0]:
        return value
    return Value(data[value.start : rest.end()], value.start, False, rest.end())


def value_of(found: re.Match[bytes]) -> Value:
    """The value in a match that has the groups `quoted` and `bare`."""
    if found["quoted"] is not None:
        return Value(found["quoted"], found.start("quoted"), True, found.end())
    return Value(found["bare"].rstrip(b")]}>"), found.start("bare"), False, found.end())


def is_secret(value: Value, secrecy: Secrecy) -> bool:
    """Whether a value is a secret, given how much its name or its place says."""
    text = value.text[:_LONGEST_DOUBTFUL]
    if not secrecy or len(text) < 3 or _PLACEHOLDER.fullmatch(text) or _LOCATION.fullmatch(text):
        return False
    if not value.is_quoted and _CODE.fullmatch(text):
        return False
    if secrecy is Secrecy.CERTAIN:
        return True
    if secrecy is Secrecy.LIKELY and _WORD_AND_NUMBER.fullmatch(text):
        return True
    if is_error(text) or _NAME_OF_A_THING.fullmatch(text):
        return False
    if _ERROR_CODE.fullmatch(text) and not (len(text) >= 16 and looks_generated(text) and b"_" not in text):
        return False
    return looks_generated(text) or (secrecy is Secrecy.LIKELY and _looks_chosen(text))


def is_error(text: bytes) -> bool:
    """Whether a word is plainly the outcome of an operation: `EOF`, `expired`, `BadPaddingException`."""
    return len(text) <= _LONGEST_DOUBTFUL and bool(_ERROR.fullmatch(text))


def is_prose(text: bytes) -> bool:
    return b" " in text and bool(_PROSE.search(text))


def names_a_thing(text: bytes) -> bool:
    """Whether it reads like `serving-cert`, `team/pull-secret` or a host's name."""
    return len(text) <= _LONGEST_DOUBTFUL and bool(_NAME_OF_A_THING.fullmatch(text))


def looks_generated(text: bytes) -> bool:
    """Whether text looks random.

    Random text changes between digits, capitals and small letters far more often than names do.
    """
    if len(text) < 8 or b" " in text:
        return False
    parts = _ALPHANUMERIC.findall(text)
    changes = len(_RUN.findall(text)) - len(parts)
    if len(_DIGITS_INSIDE.findall(text)) >= 3:
        return True
    if changes >= max(3, sum(map(len, parts)) / 6) and not _is_made_of_words(text):
        return True
    return len(text) >= 16 and len(parts) == 1 and bool(_UNSPEAKABLE.search(text))


def _looks_chosen(text: bytes) -> bool:
    """Whether it has the digits or signs that people put in a password: `hunter22`, `Summer!Time`."""
    return bool(_MIXED.fullmatch(text)) and not (len(_RUN.findall(text)) > 3 and _is_made_of_words(text))


def _is_made_of_words(text: bytes) -> bool:
    """Whether at least 70% of its letters and digits are in words that could be spoken."""
    in_words = sum(len(word) for word in _SPEAKABLE.findall(text))
    return in_words >= 0.7 * sum(map(len, _ALPHANUMERIC.findall(text))) and not _HEXADECIMAL.fullmatch(text)

"""Reads a secret's name where it stands in a text, and what joins it to a value."""

import re
from typing import NamedTuple

from kb.redaction.patterns import regex
from kb.redaction.secret_names import NAME_CUE, secrecy_of
from kb.redaction.secret_values import QUOTE

_COLOUR = r"(?:\x1b\[[0-9;]*m)*"
_SPACE = rf"{_COLOUR}(?:[ \t]|\xc2\xa0)*{_COLOUR}"  # Web pages copy with no-break spaces.
# A name may be in quotes or brackets or, in Markdown, emphasised.
_NAME_END = rf"{_COLOUR}(?:{QUOTE}?\]|{QUOTE}|\*\*?|\[\d*\])?"
# This takes what qualifies a name, as in "password for user admin:", "password (again):" and "key 1:".
_WHOSE = (
    r"(?: (?:is \w+ )?(?i:for|of|to)(?: \S{1,100}?){1,5}?(?=:\s| is | was | to | = )"
    r"| \([\w ]{1,40}\)| \d{1,2}(?=[: ]))"
)
_TYPE = r": ?&?(?i:str|string) | string "
# This takes the verb in "the password is" and "the password was reset to".
_BECOMES = r"(?: (?:is|was|has been))?(?: now| \.{3,}| (?:set |reset |changed )?(?:to|from)| ->)?:?"
# In a directive, this says how the value is written: `rootpw --plaintext word`, `secret 0 word`.
_FORM = r" (?:--plaintext|--iscrypted|password|\d)(?= \S+\r?(?:\n|$))"
# After its arrow, PHP's var_dump prints a string's length.
_EQUALS = rf"=>(?:\s{{0,80}}string\(\d+\))?|[:?]?=|%3D|\\u003d|:-|<-(?= {QUOTE})"
# What may stand between a name and its value. The first that fits is taken.
_JOINTS = {
    # The name is the value of one field, and the secret that of the next: `name: DB_PASSWORD, value: ...`.
    "pair": (
        r"""</\w+>\s{0,200}<(?:value|string|td)>|[\\"',;]{0,8}(?:\s|(?<=\n)\d[\d:.TZ-]{7,40}){0,200}+"""
        r"""(?!- value)[\\"'+-]{0,8} *(?:Parameter)?[Vv]alue(?:[\\"']* *[:=] *|(?<=--value) )"""
    ),
    "equals": rf"{_NAME_END}(?:{_TYPE}|{_WHOSE})?[ \t]*(?:{_EQUALS}){_SPACE}",
    "colon": rf"{_NAME_END}{_WHOSE}?[ \t]*:(?:\*\*? )?{_SPACE}(?:(?:&\w+|!!\w+) )?",
    # An element is `<password>…`, a block is `variable "password" {`, and an argument is `setPassword("…")`.
    "element": r"""(?:"| [^<>\n]{1,200}")?>(?:<!\[CDATA\[)?(?=[^<\r\n]{1,4096}+</|\r?\n)""",
    "block": r'"? (?=\{)',
    "argument": rf"""(?:{QUOTE}(?:,\s{{0,80}}| )|\(|, (?="[^"\n]*"\}}))(?=[bu]?{QUOTE})""",
    "words": rf"(?:\*\*?|`|\](?= ))?"
    rf"(?:(?:{_FORM}|(?P<sentence>{_WHOSE}?{_BECOMES}))[ \t]{_SPACE}(?:\\(?=\r?\n))?|(?=\r?\n))",
}
_JOINT = regex("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _JOINTS.items()).encode())
# Most mentions of a secret are followed by more words or a quoted name, and the scan passes over those.
_WORTH_READING = (
    r"""[\x1b"'`\\&*\[\]:=?%<>\t\r\n]|\([bu]?[\\"'`&]|, "[^"\n]*"\}"""
    r"""|[,;][\\"',; \t+-]*(?:[\r\n]|(?:Parameter)?[Vv]alue)"""
    r"""| (?:[^A-Za-z"-]|-(?:[^ ]| [^A-Z])"""
    r"""|(?:is|was|has|for|of|to|from|set|reset|changed|string|password)\b"""
    r"""|"?[A-Za-z][a-z]*[^a-z\s.,:;"/-]|"[^A-Za-z]|"[A-Za-z]+"\)|"?[A-Za-z]+[.-]\d{3}"""
    r"""|"?[A-Za-z-]+"?(?m:;? ?\r?$| #))"""
)
_OPTION = "-(?:src|dest)?(?:store|key)?"
MENTION_CUE = rf"{NAME_CUE}(?:{_WORTH_READING})|{_OPTION}{NAME_CUE} "
_CUED_NAME = regex(rf"(?:{_OPTION})?{NAME_CUE}(?![\w.-])".encode())
_NAME_CHARACTERS = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
# The end of an escaped line end or of a colour code, which would otherwise pass for the start of the name.
_ESCAPE = regex(rb"(?<=\\)[nrt]|(?<=\x1b\[)\d*m|(?<=;)\d+m")
_QUALIFIER = regex(
    rb"(?i)\b(?:api|access|secret|client|private|account|license|master|app|auth|root|unseal) $"
)
_LOOK_BACK = 120

_IN_SENTENCE = regex(rb"""(?:[a-z]|\b[A-Z]{2,3}) [\\"'`]*$""")


class Mention(NamedTuple):
    """A secret's name in a text, with what stands on either side of it."""

    name: bytes
    start: int
    before: bytes  # The end of what precedes it on its line.
    # What joins the name to its value. Its `lastgroup` is the kind of joint, such as "colon".
    joint: re.Match[bytes]

    @property
    def is_option(self) -> bool:
        return self.name.startswith(b"-") and self.joint.lastgroup in ("words", "argument")

    @property
    def in_sentence(self) -> bool:
        return bool(_IN_SENTENCE.search(self.before[-12:]))


def mention_at(data: bytes, cue: int) -> Mention | None:
    """The name in which a cue starts, if it is a secret's and could be followed by a value."""
    if not ((cued := _CUED_NAME.match(data, cue)) and (joint := _JOINT.match(data, end := cued.end()))):
        return None
    line = data[max(end - _LOOK_BACK, 0) : end].rpartition(b"\n")[2]
    before = line.rstrip(_NAME_CHARACTERS)
    if escape := _ESCAPE.match(line, len(before)):
        before = line[: escape.end()]
    elif line[len(before) :].lower() in (b"key", b"secret", b"token") and (
        qualifier := _QUALIFIER.search(before[-10:])
    ):
        before = before[: -len(qualifier[0])]
    name = line[len(before) :]
    if not secrecy_of(name):
        return None
    return Mention(name, end - len(name), before.rpartition(b"\\n")[2], joint)

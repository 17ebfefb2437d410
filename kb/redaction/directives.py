"""Tells a line of configuration that has no sign between a name and its value from a line of English.

For example: `requirepass word`, `ENV DB_PASSWORD word` and `neighbor 192.0.2.1 password word`.
"""

from kb.redaction.mentions import Mention
from kb.redaction.patterns import regex
from kb.redaction.secret_names import Secrecy, secrecy_of, secrecy_of_setting
from kb.redaction.secret_values import is_error, is_prose

_MARGIN = rb"^(?:\d[\d:.TZ-]{7,40} )?[ \t#>+]*"
_STARTS_STATEMENT = regex(
    rb"(?:%b|(?:\b(?i:set|setx|setenv|\w+_param|-g?x)|\bENV|\bARG) +|\[(?:\w+:)?)$" % _MARGIN
)
# This matches words that say whose secret follows: a user's, a host's or that of a setting with a path.
_NAMES_OWNER = regex(
    rb"%b(?:user(?:name)? \S+ |[a-z -]*\d+\.\d+\.\d+\.\d+ |[a-z-]+ [a-z-]+/)[a-z\d. -]*$" % _MARGIN
)
_LONE_VALUE = regex(rb"""[ \t]*("?)([^\s";]+)"?[;)]?[ \t]*(?: #|\r?\n|$)""")
# These words tell a secret's state, as in "password changed", and are not its value.
_STATE = regex(
    rb"(?i)(?:un|re)?(?:set|changed|updated|accepted|saved|created|generated|loaded|provided|configured|rotated"
    rb"|removed|deleted|deprecated|ignored|used|"
    rb"added|verified|defined|specified|found|present|absent|passed|skipped|started|done|ok"
    rb"|valid|on|off|enabled|disabled|variable|option|parameter|property|field|column|\d+\.\d+)\W*"
)
# These are as likely to be English, a compiler's pass or a class: "password policy", "AuthToken failing".
_AMBIGUOUS = regex(
    rb"(?i:pass(?:word|wd|phrase|code)s?|token|secret|\w+ \w+)|\w+(?:-pass|Pass)|[A-Z][a-z]+[A-Z]\w*"
)
_USER_FIELD = regex(
    rb"""(?im)\b(?:user(?:_?name)?|login|uid)[\\"']* ?[:=]|^[ \t]*(?:user(?:name)?|login) +\S+\r?$"""
)
_NEARBY = 120


def secrecy_in_directive(data: bytes, mention: Mention) -> Secrecy:
    """How surely the one word that ends the line is a secret. It is NONE if the line is no directive."""
    name, _, before, joint = mention
    value = not joint["sentence"] and _LONE_VALUE.match(data, joint.end())
    if not value or is_error(value[2]) or _STATE.fullmatch(value[2]):
        return Secrecy.NONE
    secrecy = secrecy_of(name)
    # The name of a Kubernetes Secret has no capitals.
    is_password = (
        value[1] if secrecy is Secrecy.CERTAIN else name == b"secret" and _has_capital_and_digit(value[2])
    )
    if (is_password or _NAMES_OWNER.search(before)) and not is_prose(before):
        return Secrecy.CERTAIN if name == b"secret" else secrecy
    if not _STARTS_STATEMENT.search(before) or secrecy_of_setting(name, secrecy) < Secrecy.CERTAIN:
        return Secrecy.NONE
    if before.endswith(b"[") and not name.isupper():
        return Secrecy.NONE  # It names a logger or a build step.
    is_plain = not _AMBIGUOUS.fullmatch(name) or is_near_user(data, mention)
    return Secrecy.CERTAIN if is_plain else Secrecy.NONE


def _has_capital_and_digit(word: bytes) -> bool:
    return word != word.lower() and word.isalnum() and not word.isalpha()


def is_near_user(data: bytes, mention: Mention) -> bool:
    """Whether a user's name is given nearby, which makes a bare "password" more likely to be a setting."""
    return bool(_USER_FIELD.search(data, max(mention.start - _NEARBY, 0), mention.joint.end() + _NEARBY))

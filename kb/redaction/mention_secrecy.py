"""Judges how much a secret's name says where it stands: more as a setting, less in a sentence or a path."""

from kb.redaction.mentions import Mention
from kb.redaction.patterns import regex
from kb.redaction.secret_names import Secrecy, secrecy_of, secrecy_of_setting
from kb.redaction.secret_values import OUTCOME, is_error

_PRESENTS_VALUE = regex(rb"(?i)\b(?:with|using|and) $")
_ACTION = regex(
    rb"(?i)\b(?:(?:read|get|gett|load|fetch|pars|updat|chang|reset|resett|rotat|verify|check|validat|hash"
    rb"|[de][en]c(?:rypt|od)|stor|sav|retriev|refresh)(?:e|ing)?"
    rb"|(?:problem|trouble|issue) with) (?:the |an? )?$"
)
_CLASS_NAME = regex(rb"(?:[a-z]+\.)*(?:[A-Z][a-z]+){3,}")

# A directive has a line to itself, but for a timestamp, a prompt or a word that sets it: `ENV NAME value`.
_BEFORE_DIRECTIVE = regex(
    rb"(?:^(?:\d[\d:.TZ-]{7,40} )?[ \t#>+]*"
    rb"|(?:\b(?i:set|setx|setenv|\w+_param|-g?x)|\bENV|\bARG) +|\[(?:\w+:)?)$"
)
_LONE_VALUE = regex(rb"""[ \t]*"?([^\s";]+)"?;?[ \t]*(?: #|\r?\n|$)""")
_STATE = regex(
    rb"(?i)(?:un|re)?(?:set|changed|updated|accepted|saved|created|generated|loaded|provided|configured|rotated"
    rb"|removed|deleted|added|verified|defined|specified|found|present|absent|passed|skipped|started|done|ok"
    rb"|valid|on|off|enabled|disabled|variable|option|parameter|property|field|column)\W*"
)
_ONE_ENGLISH_WORD = regex(rb"(?i)pass(?:word|wd|phrase|code)s?|\w+ \w+")
_USER_FIELD = regex(
    rb"""(?im)\b(?:user(?:_?name)?|login|uid)[\\"']* ?[:=]""" rb"""|^[ \t]*(?:user(?:name)?|login) +\S+\r?$"""
)
_BEFORE_FIRST_ARGUMENT = regex(rb"""\w ?\( ?\\*["']$""")
_LAST_ARGUMENT = regex(rb"""[bu]?\\*(["'])(?:(?!\1).){1,200}+\1 ?\)""")
_SETTER = regex(rb"(?:.*\.)?(?:set|with)[A-Z_]\w+|.*\.(?:password|passphrase|apiKey)")
_NEARBY = 120


def secrecy_in_place(data: bytes, mention: Mention) -> Secrecy:
    name, _, before, joint = mention
    secrecy, kind = secrecy_of(name), joint.lastgroup
    if mention.is_option:
        return secrecy_of_setting(name, secrecy)
    if before.endswith((b"/", b"$")):
        return min(secrecy, Secrecy.POSSIBLE)
    if kind == "words":
        if _is_directive(data, mention, secrecy):
            return Secrecy.CERTAIN
        return Secrecy.NONE if name.lower().startswith(b"cred") else Secrecy(secrecy - 1)
    if kind == "argument":
        return secrecy_of_setting(name, secrecy) if _is_set_by_call(data, mention) else secrecy.weaker
    return _secrecy_of_assignment(data, mention, secrecy)


def _secrecy_of_assignment(data: bytes, mention: Mention, secrecy: Secrecy) -> Secrecy:
    name, _, before, joint = mention
    if name.lower() in (b"pass", b"pw") and (before.endswith((b"?", b"&")) or _is_near_user(data, mention)):
        return Secrecy.CERTAIN  # Elsewhere it may count the tests that passed.
    if joint.lastgroup == "colon":
        is_clause = _tells_of_action(before) or joint[0].startswith((b" for", b" of", b"]"))
        if (mention.in_sentence and is_clause) or _CLASS_NAME.fullmatch(name):
            return secrecy.weaker
        if name.isalpha() and not joint[0].startswith((b'"', b"'", b"\\")):
            return secrecy
    if name.lower() == b"token" and OUTCOME.search(before):
        return secrecy  # A parser's token.
    return secrecy_of_setting(name, secrecy)


def _is_directive(data: bytes, mention: Mention, secrecy: Secrecy) -> bool:
    """Whether the line only sets the name to one word: `requirepass word`, `[env:DB_PASSWORD] word`."""
    name, _, before, joint = mention
    if not (
        secrecy_of_setting(name, secrecy) is Secrecy.CERTAIN
        and joint[0].lstrip(b"]").isspace()
        and (value := _LONE_VALUE.match(data, joint.end()))
        and _BEFORE_DIRECTIVE.search(before)
    ):
        return False
    if is_error(value[1]) or _STATE.fullmatch(value[1]):
        return False
    if before.endswith(b"["):
        return name.isupper()  # Otherwise it names a logger or a build step.
    # "password policy" is English, unless the line beside it names the user.
    is_english = _ONE_ENGLISH_WORD.fullmatch(name) or (secrecy_of(name) < Secrecy.CERTAIN and name.isalpha())
    return not is_english or _is_near_user(data, mention)


def _is_set_by_call(data: bytes, mention: Mention) -> bool:
    """As in `define('DB_PASSWORD', 'word')` and `setPassword("word")`, but not in a list of fields' names."""
    if not _LAST_ARGUMENT.match(data, mention.joint.end()):
        return False
    if mention.joint[0] == b"(":
        return bool(_SETTER.fullmatch(mention.name))
    return bool(_BEFORE_FIRST_ARGUMENT.search(mention.before[-12:]))


def _is_near_user(data: bytes, mention: Mention) -> bool:
    return bool(_USER_FIELD.search(data, max(mention.start - _NEARBY, 0), mention.joint.end() + _NEARBY))


def _tells_of_action(before: bytes) -> bool:
    """After "failed to read password:" comes the cause, but after "failed with password:" the password."""
    return bool(
        _ACTION.search(before[-40:]) or (OUTCOME.search(before) and not _PRESENTS_VALUE.search(before[-8:]))
    )

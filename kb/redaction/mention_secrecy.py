"""Judges how surely a name announces a secret where it stands: more as a setting, less in a sentence."""

from kb.redaction.directives import is_near_user, secrecy_in_directive
from kb.redaction.mentions import Mention
from kb.redaction.patterns import regex
from kb.redaction.secret_names import Secrecy, secrecy_of, secrecy_of_setting
from kb.redaction.secret_values import OUTCOME

_PRESENTS_VALUE = regex(rb"(?i)\b(?:with|using|and) $")
# This matches a verb such as "reading the", after which "password:" leads to an error and not a value.
_ACTION = regex(
    rb"(?i)\b(?:(?:read|get|gett|load|fetch|pars|updat|chang|reset|resett|rotat|verify|check|validat|hash"
    rb"|[de][en]c(?:rypt|od)|stor|sav|retriev|refresh)(?:e|ing)?"
    rb"|(?:problem|trouble|issue) with) (?:the |an? )?$"
)
_CLASS_NAME = regex(rb"(?:[a-z]+\.)*(?:[A-Z][a-z]+){3,}")

_BEFORE_FIRST_ARGUMENT = regex(rb"""\w ?\( ?\\*["']$""")
_LAST_ARGUMENT = regex(rb"""[bu]?\\*(["'])(?:(?!\1).){1,200}+\1 ?\)""")
_SETTER = regex(rb"(?:.*\.)?(?:set|with)[A-Z_]\w+|.*\.(?:password|passphrase|apiKey)")


def secrecy_in_place(data: bytes, mention: Mention) -> Secrecy:
    name, _, before, joint = mention
    secrecy, kind = secrecy_of(name), joint.lastgroup
    if mention.is_option:
        return secrecy_of_setting(name, secrecy)
    if before.endswith(b" /") and joint[0] == b":":
        return Secrecy.CERTAIN if name.lower() == b"pass" else secrecy  # A switch of a Windows command.
    if kind == "words" and (in_directive := secrecy_in_directive(data, mention)):
        return in_directive
    if before.endswith((b"/", b"$")):
        return min(secrecy, Secrecy.POSSIBLE)
    if kind == "words":
        if joint[0].endswith((b" is ", b" was ")) and data.startswith((b'"', b"'"), joint.end()):
            return secrecy
        is_remark = name.lower().startswith(b"cred") or joint[0].startswith(b"]")
        return Secrecy.NONE if is_remark else Secrecy(secrecy - 1)
    if kind == "argument":
        return secrecy_of_setting(name, secrecy) if _is_set_by_call(data, mention) else secrecy.weaker
    return _secrecy_of_assignment(data, mention, secrecy)


def _secrecy_of_assignment(data: bytes, mention: Mention, secrecy: Secrecy) -> Secrecy:
    name, _, before, joint = mention
    if joint[0] == b":" and before.endswith((b"(", b":")):
        return secrecy.weaker  # A part of a longer label, such as `pam_unix(passwd:chauthtok)`.
    if name.lower() in (b"pass", b"pw") and (before.endswith((b"?", b"&")) or is_near_user(data, mention)):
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


def _is_set_by_call(data: bytes, mention: Mention) -> bool:
    """Whether a call sets the secret, as `define('DB_PASSWORD', 'word')` and `setPassword("word")` do.

    A list of fields' names looks alike, and does not.
    """
    if mention.joint[0] == b", ":
        return mention.before.endswith(b"{")  # A pair in Erlang: {password, "word"}.
    if not _LAST_ARGUMENT.match(data, mention.joint.end()):
        return False
    if mention.joint[0] == b"(":
        return bool(_SETTER.fullmatch(mention.name))
    return bool(_BEFORE_FIRST_ARGUMENT.search(mention.before[-12:]))


def _tells_of_action(before: bytes) -> bool:
    """Whether the words before the name tell of something done to it.

    After "failed to read password:" comes the cause, but after "failed with password:" comes the password.
    """
    return bool(
        _ACTION.search(before[-40:]) or (OUTCOME.search(before) and not _PRESENTS_VALUE.search(before[-8:]))
    )

"""Tells what part a message plays in a log."""

import re

from ahocorasick_rs import AhoCorasick

from kb.logs.formats import (
    builds,
    ci_systems,
    compilers,
    containers,
    packages,
    runtimes,
    system,
    testing,
    translations,
    wording,
)
from kb.logs.frames import frame_of
from kb.logs.roles import LineRole
from kb.logs.text_cache import TextCache

# The first rule that matches decides, so particular tools come before the general wording.
_COMMANDS = [rule for rule in system.RULES if rule.role == LineRole.COMMAND]
_ERRNO = [rule for rule in system.RULES if rule.role == LineRole.COMPLAINT]
RULES = [
    *_COMMANDS,
    *ci_systems.RULES,
    *containers.RULES,
    *packages.RULES,
    *builds.RULES,
    *compilers.RULES,
    *testing.RULES,
    *(rule for rule in system.RULES if rule.role not in (LineRole.COMMAND, LineRole.COMPLAINT)),
    *runtimes.RULES,
    *wording.RULES,
    *translations.RULES,
    *_ERRNO,
]
_ERROR_WORDS = wording.ERROR_WORDS.split("|")
_RULES_BY_CUE: dict[str, list[int]] = {cue: [] for cue in _ERROR_WORDS}
for _number, _rule in enumerate(RULES):
    for _cue in _rule.cues.lower().split("|"):
        _RULES_BY_CUE.setdefault(_cue, []).append(_number)
_FINDER = AhoCorasick(list(_RULES_BY_CUE))
_RULES_OF_CUE = list(_RULES_BY_CUE.values())

# These lines are known by their form, and need no cue. Each group is named for the role that it gives.
_BY_SHAPE = re.compile(
    r"""(?P<BOUNDARY>
        (?:(?:```|~~~)\ ?[\w-]*+ | [╷╵] | \{(?:code|noformat|quote|panel)[^}]*+\} | </?(?:pre|details|code)>)$
      | \#\#\[(?:group|endgroup|section) | \[Pipeline\] | travis_\w++: | section_(?:start|end): | \^\^\^\ \+
    )
  | (?P<RULE> [-=⎯─━*\#+]{10,}+(?:\[\d++/\d++\]⎯)?$ )
  | (?P<ASIDE>
        (?:=\ )?(?i:note|help|hint|tip|suggestion): | --?>\ (?!.*Exception) | \[signal\b | ╰─> | _\ _\ _\s
      | (?:Please|See|Try|Re-?run|Run\ with|If\ (?:you|this)|To\ (?:see|view|get|learn|fix)|Make\ sure|Learn\ more
          |For\ (?:more|further|details|help)|Did\ you\ mean|Perhaps|You\ (?:can|may|might)|This\ is\ a\ bug)\b
      | Serialized\ Error: | \S+\.py:\d++:\ \w++$ | https?://\S++$
      | \*\ (?:Try|Get\ more|Where) | (?i:(?:full\ )?stack\ ?trace|backtrace|call\ stack[^:]*+|Error\ Message):?$
      | (?:\d*+\s*+\|(?:\s|$) | \d++:\s(?!\w++.*:\ ) | [\^~] | on\ \S++\ line\ \d | \S+\.[a-z]{1,5}:\d++(?:\s|$))(?!.*error:)
    )""",
    re.VERBOSE,
)
# This matches a labelled part of an error, such as `Expected: 3` or `reason=timeout`.
_DETAIL = re.compile(
    r"""(?ix) (?:expected|actual|received|but\ was|got|want|left|right|diff|symbol|location|required|found|reason
        |message|details?|cause|code|status(?:\ ?code)?|error\ ?code|request\ ?id|std(?:out|err)|output)\s*+[:=]
      | expect(?:ed\b|\() | ---\ (?:expected|std) | \+\+\+\ actual | @@\ | what\(\):"""
)
_SOURCE_CODE = re.compile(
    r"//|/\*|.*(?:\);|\) ?\{)$|(?:echo|raise|throw|except|catch|import|def|return|assert) "
)
# This matches where an error word says that there was none, as in "0 errors" or `failed=0`.
_NEGATED = re.compile(
    r"(?<=\b0 )|(?<=\bno )(?:error|fail)|\w++\"?[:=] *+(?:0|null|none|false|<nil>)(?![\w.:])"
)
_STARTS_A_NAME = re.compile(r"[a-z]++-[a-z0-9]")
# The costlier patterns look at only this many characters of a message.
_START = 600


def _role_of(message: str) -> int:
    """The role of a message, judged without its neighbours. The message must not be indented."""
    if not message:
        return LineRole.BLANK
    if frame_of(message) is not None:
        return LineRole.FRAME
    if shaped := _BY_SHAPE.match(message, 0, _START):
        # A compiler quotes what the linker said as a note.
        quotes_error = (
            shaped[0].endswith("note:") and role_of(message[shaped.end() :].lstrip()) >= LineRole.DIAGNOSTIC
        )
        return LineRole.DIAGNOSTIC if quotes_error else int(getattr(LineRole, str(shaped.lastgroup)))
    lowered = message.lower()
    found = _FINDER.find_matches_as_indexes(lowered, overlapping=True)
    if not found:
        return LineRole.DETAIL if _DETAIL.match(message) else LineRole.PLAIN
    numbers = sorted({number for cue, _, _ in found for number in _RULES_OF_CUE[cue]})
    role = next((RULES[n].role for n in numbers if RULES[n].compiled.match(message)), None)
    if role is not None and role not in (LineRole.COMPLAINT, LineRole.TEST, LineRole.DIAGNOSTIC):
        return role
    has_error_word = any(
        cue < len(_ERROR_WORDS) and _is_error_word_at(start, message, lowered) for cue, start, _ in found
    )
    if (
        has_error_word
        and len(message) < _START
        and message[0] != "•"
        and wording.only_reports_failure(lowered)
    ):
        return LineRole.BANNER if message.endswith(":") or lowered.endswith("failing") else LineRole.WRAPPER
    if role in (LineRole.TEST, LineRole.DIAGNOSTIC):
        return role
    return _unmarked_role(message, complains=role is not None, has_error_word=has_error_word)


role_of = TextCache(_role_of).__getitem__


def is_detail(message: str) -> bool:
    return bool(_DETAIL.match(message))


def _unmarked_role(message: str, *, complains: bool, has_error_word: bool) -> int:
    """The role of a line that no tool's rule marks as an error, judged by its wording alone."""
    if (complains or has_error_word) and not _SOURCE_CODE.match(message):
        if complains or wording.COMPLAINT.match(message, 0, _START):
            return LineRole.WARNING if wording.CARRIES_ON.match(message) else LineRole.COMPLAINT
        if not _DETAIL.match(message):
            return LineRole.SUSPECT
    return LineRole.DETAIL if _DETAIL.match(message) else LineRole.PLAIN


def _is_error_word_at(start: int, message: str, lowered: str) -> bool:
    """Whether the error word at `start` is meant as one.

    It is not in "0 errors", or in a name such as `test_error_page`, `error-prone` or `v2.1+incompatible`.
    """
    before = message[start - 1 : start]
    is_within = (before.isalnum() and not message[start : start + 1].isupper()) or before in tuple("_-/.+")
    return not (is_within or _NEGATED.match(lowered, start) or _STARTS_A_NAME.match(message, start))

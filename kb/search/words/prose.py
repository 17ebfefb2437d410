"""Tells what a person wrote from what a program printed, by the text alone."""

import re
import string

from kb.logs.reader import read_lines
from kb.logs.roles import LineRole
from kb.logs.symptoms import quotes_an_error
from kb.redaction.redact import redact
from kb.search.words.terms import is_stop_word

# Text of several lines is prose only if this share of its words are stop words or those of letters.
_FEWEST_SMALL_WORDS = 0.25
# A short letter has few stop words, but it has these.
_WORDS_OF_LETTERS = frozenset(
    """hi hello hey dear team please thanks thank regards cheers me us anyone what why how about since during
    still again today yesterday""".split()  # noqa: SIM905
)
# A program says "crashed" or "failed". A person says "crashes" or "fails", asks, and speaks of people.
_PERSONAL = re.compile(
    r"(?i)\b(?:crash(?:es)?|fails?|hangs?|freezes?|breaks|stuck|keeps|(?:doesn.?t|not) work(?:ing)?"
    r"|(?<!error )(?<!failed )(?:getting|seeing)|(?:after|since) (?:the |an? )?(?:upgrad|updat)\w+"
    r"|we|our|my|customers?|anyone|why)(?![./=:-]\w)\b|\?$"
)
# These are the headings of a ticket or a mail. A colon after any other word may be a program's.
_HEADING = re.compile(
    r"(?im)^(?:[ \t]*(?:problem|issue|bug|question|q|symptoms?|subject|re|fwd?|fyi|urgent|help|summary|title"
    r"|description|impact|request|complaint|steps|(?:customer|client|user)(?: [a-z]+)?|(?:case|ticket) #?\d+"
    r"|p[0-4]|sev ?[0-4]): +)+"
)
_COLOUR_OR_CONTROL = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|[\x00-\x08\x0b-\x1f\ud800-\udfff]")
# What programs print and a plain sentence lacks. "Pods fail to start" complains, but is no error message.
_PRINTED = re.compile(r"[:=()\[\]{}<>|`\\]|\s/\w|\b(?:ERR|ERROR|FAIL|FAILED|FATAL|PANIC|CRITICAL)\b")
_ENDS_IN_A_PATH = re.compile(r": ['\"]?/\S+$")
_ALL_QUOTED = re.compile(r'(?:["“„][^"“”]+["”“]\s*)+')


def cleaned(text: str) -> str:
    """The text without colours, control characters and secrets."""
    return redact(_COLOUR_OR_CONTROL.sub("", text)).strip()


def reads_as_words(text: str) -> bool:
    """Whether a person wrote this, and quoted no error in it."""
    if not (words := text.lower().split()):
        return False
    text, headings = _HEADING.subn("", text)
    small_words = sum(map(is_stop_word, words))
    personal = sum(word.rstrip(string.punctuation) in _WORDS_OF_LETTERS for word in words)
    # Several lines are a log unless they have the small words of sentences, or the headings of a ticket.
    is_form = 2 * headings > text.count("\n")
    if "\n" in text and not is_form and small_words + personal < _FEWEST_SMALL_WORDS * len(words):
        return False
    if len(words) == 1 or is_all_quoted(text) or (small_words and not _PRINTED.search(text)):
        return True
    if "\n" in text:
        return not quotes_an_error(text)
    lines = read_lines(text)
    if _PERSONAL.search(text) and not any(each.is_marked or each.level or each.stamp for each in lines):
        return True
    is_about_a_file = _ENDS_IN_A_PATH.search(text) and any(each.role >= LineRole.SUSPECT for each in lines)
    return not (is_about_a_file or quotes_an_error(text))


def is_in_a_persons_manner(text: str) -> bool:
    return bool(_HEADING.match(text) or _PERSONAL.search(text))


def is_all_quoted(text: str) -> bool:
    return bool(_ALL_QUOTED.fullmatch(text))

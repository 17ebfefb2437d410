"""Finds a workaround, a cause or a solution that someone spelled out."""

import re
from itertools import islice

from kb.sources.mining.posts import Post

ADVICE = ("workaround", "cause", "solution")
_HEADED = r"(?:^|(?<=[.!] ))[#* ]*(?:{})(?: \([\w ]+\))?[* ]*(?::[* ]*|$)\s*"
# Each cue is a heading or a phrase. A phrase is in the group `kept`, and its whole sentence is the advice.
_CUES = {
    "workaround": re.compile(
        _HEADED.format(r"(?:known |possible |temporary )?work-?arounds?")
        + r"|(?P<kept>\b(?:as a (?:\w+ )?work-?around|work-?around (?:for (?:now|this) )?"
        r"(?:is|was|would be) (?!un|no)"
        r"|work(?:ed|ing)? ?around (?:this|it|the \w+)(?: \w+)? (?:by|with)|to work ?around (?:this|it)))",
        re.IGNORECASE | re.MULTILINE,
    ),
    "cause": re.compile(
        _HEADED.format("(?:root )?cause")
        + r"|(?P<kept>\broot cause (?:of this )?(?:is|was) (?!not|un|still|found))",
        re.IGNORECASE | re.MULTILINE,
    ),
    "solution": re.compile(
        r"(?i)(?P<kept>\b(?:the (?:issue|problem|error) (?:came from|was caused by|turned out)"
        r"|the solution (?:is|was)|(?:solved|fixed|resolved) (?:it|this|the \w+) by \w+ing))"
    ),
}
# Every match of a cue holds one of these.
_WORDS_OF_CUES = {
    "workaround": ("around",),
    "cause": ("cause",),
    "solution": ("came", "caused", "turned", "solution", "solved", "fixed"),
}
_NEXT_HEADING = re.compile(
    r"\n(?:#{2,6} |\**(?:Consequence|Fix|Result|Workaround|Additional info|Steps to \w+"
    r"|(?:Actual|Expected) \w+)[^:\n]{0,20}:)"
)
_NOTHING = re.compile(r"(?i)\W*(?:$|(?:none|no|n/a|not|unknown|tbd|_no response)\b)")
_DOUBTS = re.compile(
    r"(?i)\?|\b(?:no|any|maybe|perhaps|if|whether|(?:did|does|do) not (?:work|help))\b|n't (?:work|help)"
)
_CONFIGURATION = re.compile(r"(?i)\b(?:mis)?config(?:uration|ured)?\b|\bsettings?\b")
_NEEDS_RELEASE = re.compile(r"(?i)\b(?:upgrad|releas|pull request|patch)")
_ATTRIBUTION = re.compile(r"\n\n\*From (?:comment (\S+)|the description)\.\*\Z")
_LONGEST = 3000
_MOST_CUES = 20


def attributed(text: str, source: str) -> str:
    """The text with a closing note of its source: a comment's key, or "" for the description."""
    return f"{text}\n\n*From {f'comment {source}' if source else 'the description'}.*"


def source_of(text: str) -> str | None:
    """The key of the comment that the text came from: "" for the description, None if it has no note."""
    found = _ATTRIBUTION.search(text)
    return (found[1] or "") if found else None


def copied_text(text: str) -> str:
    """The text that was copied from a comment, without the note of its source. Empty if it has none."""
    found = _ATTRIBUTION.search(text)
    return text[: found.start()] if found else ""


def find_advice(field: str, post: Post) -> str:
    """What the post says from the cue for `field` up to its next heading."""
    cue = _CUES[field]
    if not (post.mentions(*_WORDS_OF_CUES[field]) and cue.search(post.prose)):
        return ""
    text = post.text
    for found in islice(cue.finditer(text), _MOST_CUES):
        line_start = text.rfind("\n", 0, found.start()) + 1
        sentence_start = max(line_start, text.rfind(". ", line_start, found.start()) + 1)
        start = sentence_start if found["kept"] else found.end()
        advice = _NEXT_HEADING.split("\n" + text[start : start + _LONGEST])[0].strip()
        is_doubtful = found["kept"] and _DOUBTS.search(re.split(r"\.\s|\n", advice)[0])
        if not (is_doubtful or _NOTHING.match(advice) or text.startswith(">", line_start)):
            return attributed(advice, post.key)
    return ""


def blames_configuration(solution: str) -> bool:
    return bool(_CONFIGURATION.search(solution) and not _NEEDS_RELEASE.search(solution))

"""Tells a person's sentence from a program's output."""

import re

from ahocorasick_rs import AhoCorasick

# The pattern is slow, and every line that it matches holds one of these.
_CUES = AhoCorasick(
    [
        "# ",
        ". ",
        "?",
        "**",
        "expected ",
        "actual ",
        "additional ",
        "steps to",
        "how to",
        "i ",
        "i'",
        "we ",
        "we'",
        "my ",
        "our ",
        "seem",
        "looks",
        "think",
        "thank",
        "any",
        "this ",
        "following",
    ]
)
# This matches a heading, a question, a bold label, "Expected results", or words such as "I" and "thanks".
_PROSE = re.compile(
    r"""(?ix) \#{1,4}\ [a-z] | h[1-6]\.\ ?\w | [^:=]{8,200}\?(?:\ |$) | \*\*[\w\ ]++:?\*\*
      | \W*+(?:expected|actual|additional|steps\ to|how\ to)\ (?:results?|behaviou?r|info\w*+|repro\w*+)\W*+$
      | [^:=]{0,200}?(?<![\w./\\'"`-])(?:(?-i:I)(?:'\w++)?\ [a-z]{2}
          |(?:we|my|our|seems?|looks\ like|think|thanks|thank|anyone
          |any\ (?:ideas?|help)|(?:this|following)\ (?:error|exception|issue|problem))\b(?![-_./(]\w))"""
)


def is_prose(message: str) -> bool:
    return bool(_CUES.find_matches_as_indexes(message.lower()) and _PROSE.match(message))

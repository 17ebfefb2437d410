"""Puts the words of different trackers on one footing."""

from functools import lru_cache

from kb.versions.verdict import Exposure

NONE = "(none)"  # In an address, the choice of bugs with no value on record.
HIDDEN = "hidden"  # In an address, `repeats=hidden` lists each known issue once.
EVERY_PLATFORM_LABEL = "Not tied to a platform"
CERTAINTIES: dict[str, str] = {
    Exposure.RECORDED: "On record",
    Exposure.INFERRED: "Inferred",
    Exposure.CONFIGURATION: "Depending on configuration",
}

_SEVERITIES = (
    "trivial enhancement lowest",
    "minor low",
    "normal medium moderate",
    "major high important",
    "critical urgent highest",
    "blocker",
)
_RANKS = {word: rank for rank, words in enumerate(_SEVERITIES, start=1) for word in words.split()}


@lru_cache(maxsize=4096)
def plain_word(text: str) -> str:
    """Returns one spelling for "In Progress" and "IN_PROGRESS"."""
    return " ".join(text.replace("_", " ").lower().split())


def severity_rank(severity: str) -> int:
    """Returns a number that is higher for a worse severity, and 0 for an unknown one."""
    return _RANKS.get(plain_word(severity), 0)

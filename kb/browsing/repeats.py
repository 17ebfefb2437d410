"""Finds the backports and duplicates that would make one known issue count twice."""

from collections import defaultdict
from collections.abc import Mapping

from kb.browsing.conditions import platform_ids
from kb.families import members
from kb.models.browsing import EVERY_PLATFORM_ID
from kb.verdicts.evidence_reader import EvidenceReader


def repeats(reader: EvidenceReader, platforms: Mapping[int, str], insider: bool) -> set[int]:
    """Returns the bugs that add no version or platform to their original, or to an earlier copy of it."""
    copies = defaultdict(list)
    for bug in sorted(members(reader.ties) & reader.bugs.keys()):
        if (original := reader.kinship[insider].original(bug)) != bug:
            copies[original].append(bug)

    def adds_to(bug: int, other: int) -> bool:
        return _adds_platforms(platforms[bug], platforms[other]) or reader.adds_versions(bug, other, insider)

    found = set()
    for original, bugs in copies.items():
        counted = [original]
        for bug in bugs:
            if all(adds_to(bug, other) for other in counted):
                counted.append(bug)
            else:
                found.add(bug)
    return found


def _adds_platforms(own: str, theirs: str) -> bool:
    """Whether `own` names a platform that `theirs` lacks. Naming none adds none: the field was left empty."""
    covered = {*platform_ids(theirs)}
    return EVERY_PLATFORM_ID not in covered and bool({*platform_ids(own)} - covered - {EVERY_PLATFORM_ID})

"""Finds the backports and duplicates that would make one known issue count twice."""

from collections import defaultdict
from collections.abc import Mapping

from kb.browsing.conditions import platform_ids
from kb.families import members, originals
from kb.models.browsing import EVERY_PLATFORM_ID, ListingQuerySet
from kb.models.visibility import Viewer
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


def without_listed_repeats(listings: ListingQuerySet, viewer: Viewer) -> list[int]:
    """Returns the ids of these bugs, less the repeats that another of them stands for.

    An erratum may cover a backport and not its original, and the family must still be listed.
    """
    bugs = sorted(listings.values_list("is_repeat", "bug"))
    original_of = originals([bug for _, bug in bugs], viewer) if any(each for each, _ in bugs) else {}
    first_of_family = {original_of.get(bug, bug): bug for _, bug in reversed(bugs)}
    return sorted({*first_of_family.values(), *(bug for is_repeat, bug in bugs if not is_repeat)})


def _adds_platforms(own: str, theirs: str) -> bool:
    """Whether `own` names a platform that `theirs` lacks. Naming none adds none: the field was left empty."""
    covered = {*platform_ids(theirs)}
    return EVERY_PLATFORM_ID not in covered and bool({*platform_ids(own)} - covered - {EVERY_PLATFORM_ID})

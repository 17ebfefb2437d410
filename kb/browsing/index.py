"""Keeps the listings in step with the bugs."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from django.db.models import Q

from kb.batches import batched
from kb.browsing import codes
from kb.browsing.repeats import repeats
from kb.browsing.vocabulary import plain_word, severity_rank
from kb.families import family_ids
from kb.models import Bug, BugErratum, BugFix, BugLink, Platform
from kb.models.browsing import EVERY_PLATFORM_ID, Listing, ListingStamp
from kb.models.inserting import insert_values
from kb.models.verification import QaState, QaSummary
from kb.verdicts import version_records
from kb.verdicts.evidence_reader import EvidenceReader
from kb.versions.evidence import Evidence


def update(bug_ids: Collection[int]) -> None:
    """List these bugs anew, with all that are or were in their families."""
    for batch in batched(bug_ids):
        _update(batch)


def remove(bug_ids: Collection[int]) -> None:
    """Unlists bugs that are about to be deleted. Their relatives' listings no longer rest on them."""
    BugLink.objects.filter(Q(bug__in=bug_ids) | Q(target__in=bug_ids)).update(target=None)
    update(bug_ids)
    for batch in batched(bug_ids):
        _replace(batch, [], {})


def _update(bug_ids: list[int]) -> None:
    families = Listing.objects.filter(bug__in=bug_ids).values_list("family", flat=True)
    relatives = Listing.objects.filter(family__in=set(families) - {None}).values_list("bug", flat=True)
    batch = _Batch({*bug_ids, *relatives})
    listings = [listing for bug_id in batch.facts.bugs for listing in batch.listings(bug_id)]
    _replace(batch.facts.bugs, listings, batch.records)


def _replace(bug_ids: Collection[int], listings: list[dict[str, Any]], records: dict[int, Evidence]) -> None:
    """Puts these listings in the place of the bugs' former ones, and drops what only those used."""
    stale = Listing.objects.filter(bug__in=bug_ids)
    if former := list(stale.values("record", *codes.CODED_COLUMNS)):
        stale.delete()
    version_records.add(records)
    codes.add_codes(listings)
    insert_values(Listing, listings)
    ListingStamp.renew()
    version_records.drop_unused({each["record"] for each in former} - records.keys())
    codes.drop_unused(former, listings)


class _Batch:
    def __init__(self, bug_ids: set[int]) -> None:
        self.facts = EvidenceReader(bug_ids)
        self.records: dict[int, Evidence] = {}
        ids = list(self.facts.bugs)
        self._families = family_ids(self.facts.ties)
        self._fixed, self._covered = _bugs_with(BugFix, ids), _bugs_with(BugErratum, ids)
        self._qa = _qa_states(ids)
        self._has_restricted_facts = self.facts.has_restricted_facts or any(
            facts[True] != facts[False] for facts in (self._fixed, self._covered, self._qa)
        )
        self._platforms = _platform_columns(ids)
        self._repeats = {insider: repeats(self.facts, self._platforms, insider) for insider in (True, False)}

    def listings(self, bug_id: int) -> Iterator[dict[str, Any]]:
        """Yields the columns of the bug's one listing, or of two if insiders know more than the public."""
        bug = self.facts.bugs[bug_id]
        common = {
            "bug_id": bug_id,
            "family": self._families.get(bug_id),
            "product_id": bug.product_id,
            "component": " ".join(bug.component.split()),
            "platforms": self._platforms[bug_id],
            "status": plain_word(bug.status),
            "resolution": plain_word(bug.resolution),
            "severity": plain_word(bug.severity),
            "severity_rank": severity_rank(bug.severity),
            "created": bug.created or bug.changed,
            "updated": bug.updated or bug.changed,
        }
        insider = self._derived(bug_id, insider=True)
        public = (
            self._derived(bug_id, insider=False)
            if self._has_restricted_facts and not bug.restricted
            else insider
        )
        is_for_all = public == insider and not bug.restricted
        yield common | insider | {"for_insiders": True, "for_public": is_for_all}
        if public != insider:
            yield common | public | {"for_insiders": False, "for_public": True}

    def _derived(self, bug_id: int, insider: bool) -> dict[str, Any]:
        evidence, family = self.facts.evidence(bug_id, insider), self.facts.family(bug_id, insider)
        timeline = self.records.setdefault(record := version_records.digest_of(evidence), evidence).timeline
        has_erratum = bool(family & self._covered[insider])
        return {
            "record_id": record,
            "is_repeat": bug_id in self._repeats[insider],
            "has_erratum": has_erratum,
            "has_fix": has_erratum or bool(evidence.fixed_in or family & self._fixed[insider]),
            "qa": self._qa[insider].get(bug_id) or QaState.UNTESTED.value,
            "first_seen": timeline.reports[0].version.key if timeline.reports else None,
            "first_fixed": timeline.shipped[0].key if timeline.shipped else None,
        }


def _bugs_with(model: type[BugFix | BugErratum], bug_ids: list[int]) -> dict[bool, set[int]]:
    """Returns the bugs that have such a row, as insiders and as the public see it."""
    rows = model.objects.filter(bug__in=bug_ids, suggested=False).order_by().values_list("bug", "restricted")
    return {True: {bug for bug, _ in rows}, False: {bug for bug, restricted in rows if not restricted}}


def _qa_states(bug_ids: list[int]) -> dict[bool, dict[int, str]]:
    """Returns the QA state of each bug that has one, as insiders and as the public see it."""
    rows = QaSummary.objects.filter(bug__in=bug_ids).values_list("bug", "insider_state", "public_state")
    return {True: {bug: state for bug, state, _ in rows}, False: {bug: state for bug, _, state in rows}}


def _platform_columns(bug_ids: list[int]) -> dict[int, str]:
    """Returns what Listing.platforms holds for each bug."""
    for_all = {platform.pk for platform in Platform.objects.all() if platform.means_all}
    named: dict[int, set[int]] = defaultdict(set)
    rows = Bug.platforms.through.objects.filter(bug__in=bug_ids)
    for bug_id, platform_id in rows.values_list("bug_id", "platform_id"):
        named[bug_id] |= {platform_id, EVERY_PLATFORM_ID} if platform_id in for_all else {platform_id}
    return {pk: f",{','.join(map(str, sorted(named[pk] or {EVERY_PLATFORM_ID})))}," for pk in bug_ids}

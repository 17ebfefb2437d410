"""Gathers what a person needs to act on a bug, in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from django.db.models import Exists, OuterRef
from django.db.models.expressions import RawSQL

from kb.answers.clipping import clipped
from kb.answers.discussion import best_remedies, suggested_versions
from kb.models import Bug, BugErratum, BugFix, Fix
from kb.models.browsing import Listing
from kb.models.discussion import SuggestedFixedVersion, SuggestedRemedy
from kb.models.prepared import PreparedQuery, Rows
from kb.models.verification import QaState
from kb.models.visibility import Viewer
from kb.report.schema import BugDetails, BugSummary, ErratumSummary, FixSummary
from kb.verdicts.stored import read_evidence
from kb.versions import in_order


class _BugOnPlatform(NamedTuple):
    """A row of `_listings`. A bug has one for each of its platforms."""

    bug_id: int
    platform: str | None
    qa_state: str
    evidence: str
    # Most bugs have none of these, and then need no query for them.
    has_fixes: bool
    has_errata: bool
    has_remedies: bool
    has_suggested_versions: bool


def details_of(bugs: Collection[Bug], viewer: Viewer) -> dict[int, BugDetails]:
    """Returns each bug's details by its id.

    Suggested fixes and errata are left out, and the versions are those that verdicts rest on.
    """
    if not bugs:
        return {}
    listings = [_BugOnPlatform(*row) for row in _listings([bug.pk for bug in bugs], viewer)]
    evidence = defaultdict(lambda: "{}", {each.bug_id: each.evidence for each in listings})
    fixes = _fixes({each.bug_id for each in listings if each.has_fixes}, viewer)
    errata = _errata({each.bug_id for each in listings if each.has_errata}, viewer)
    unanswered = {bug.pk for bug in bugs if not (bug.workaround or bug.solution)}
    remedies = best_remedies(unanswered & {each.bug_id for each in listings if each.has_remedies}, viewer)
    suggested = suggested_versions({each.bug_id for each in listings if each.has_suggested_versions}, viewer)
    platforms = defaultdict(list)
    for each in listings:
        if each.platform:
            platforms[each.bug_id].append(each.platform)
    states = {each.bug_id: each.qa_state for each in listings}
    return {
        bug.pk: BugDetails(
            workaround=bug.workaround,
            solution=bug.solution,
            solved_by_configuration=(known := read_evidence(evidence[bug.pk])).solved_by_configuration,
            qa_state=states.get(bug.pk, QaState.UNTESTED.value),
            platforms=sorted(platforms[bug.pk]),
            affects=in_order(known.affects, known.scheme),
            fixed_in=known.timeline.fixed_in,
            targets=in_order(known.targets, known.scheme),
            fixes=fixes[bug.pk],
            errata=errata[bug.pk],
            suggested_remedy=remedies.get(bug.pk),
            suggested_fixed_in=[each for each in suggested[bug.pk] if each not in known.timeline.fixed_in],
        )
        for bug in bugs
    }


def summary_of(bug: Bug, page: str, details: BugDetails | None) -> BugSummary:
    return BugSummary(
        id=bug.pk,
        tracker=bug.tracker,
        external_id=bug.external_id,
        title=clipped(bug.title),
        url=bug.url,
        page=page,
        product=bug.product.name if bug.product else "",
        status=bug.status,
        resolution=bug.resolution,
        restricted=bug.restricted,
        details=details,
    )


def _fixes(bug_ids: set[int], viewer: Viewer) -> dict[int, list[FixSummary]]:
    fixes: dict[int, list[FixSummary]] = defaultdict(list)
    for pk, url, upstream, restricted in _fix_rows(bug_ids, viewer):
        fixes[pk].append(FixSummary(str(Fix(url=url)), url, upstream, restricted))
    return fixes


def _errata(bug_ids: set[int], viewer: Viewer) -> dict[int, list[ErratumSummary]]:
    errata: dict[int, list[ErratumSummary]] = defaultdict(list)
    for pk, erratum_id, name, url, release, restricted in _erratum_rows(bug_ids, viewer):
        errata[pk].append(ErratumSummary(erratum_id, name, url, release or "", restricted))
    return errata


@PreparedQuery
def _listings(ids: RawSQL, viewer: Viewer) -> Rows:
    listings = Listing.objects.visible_to(viewer).filter(bug__in=ids)
    parts = (BugFix, BugErratum, SuggestedRemedy, SuggestedFixedVersion)
    has_part = [Exists(part.objects.filter(bug=OuterRef("bug"))) for part in parts]
    return listings.values_list("bug", "bug__platforms__name", "qa", "record__evidence", *has_part)


@PreparedQuery
def _fix_rows(ids: RawSQL, viewer: Viewer) -> Rows:
    fixes = BugFix.objects.visible_to(viewer).filter(bug__in=ids, suggested=False)
    return fixes.values_list("bug", "fix__url", "upstream", "restricted")


@PreparedQuery
def _erratum_rows(ids: RawSQL, viewer: Viewer) -> Rows:
    errata = BugErratum.objects.visible_to(viewer).filter(bug__in=ids, suggested=False)
    return errata.values_list(
        "bug", "erratum", "erratum__name", "erratum__url", "erratum__release__version", "restricted"
    )

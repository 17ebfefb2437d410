"""Version verdicts for stored bugs."""

from collections.abc import Callable, Collection
from functools import lru_cache
from typing import Any

from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from kb.models import Bug
from kb.models.browsing import Listing
from kb.models.prepared import PreparedQuery
from kb.models.visibility import Viewer
from kb.verdicts.releases import ProductReleases
from kb.versions.evidence import Evidence
from kb.versions.rules.any_version import judge
from kb.versions.typed import UnclearVersionError
from kb.versions.verdict import Verdict, unknown

Judge = Callable[[Evidence], Verdict]

# An Evidence parses its versions on first use, so keeping it spares the next request that work.
read_evidence = lru_cache(maxsize=2048)(Evidence.from_json)


def evidence_for(bugs: Collection[Bug], viewer: Viewer) -> dict[int, Evidence]:
    """What this viewer may know about each bug's versions, by the bug's id."""
    stored = dict(_stored_evidence([bug.pk for bug in bugs], viewer))
    return {bug.pk: read_evidence(stored.get(bug.pk, "{}")) for bug in bugs}


@PreparedQuery
def _stored_evidence(ids: RawSQL, viewer: Viewer) -> QuerySet[Any, Any]:
    return Listing.objects.visible_to(viewer).filter(bug__in=ids).values_list("bug", "record__evidence")


def verdicts_for(
    bugs: Collection[Bug], version: str, viewer: Viewer, evidence: dict[int, Evidence] | None = None
) -> dict[int, Verdict]:
    """Each bug's verdict for a typed version, by the bug's id. Pass `evidence` if it is at hand."""
    evidence = evidence or evidence_for(bugs, viewer)
    judges: dict[int | None, Judge] = {}
    for bug in bugs:
        if bug.product_id not in judges:
            judges[bug.product_id] = judge_for(ProductReleases(bug.product, viewer), version)
    return {bug.pk: judges[bug.product_id](evidence[bug.pk]) for bug in bugs}


def judge_for(releases: ProductReleases, version: str) -> Judge:
    """A function that gives the verdict for this version of one product."""
    try:
        asked = releases.read(version)
    except UnclearVersionError as error:
        refusal = unknown(str(error))
        return lambda evidence: refusal

    def verdict_of(evidence: Evidence) -> Verdict:
        verdict = judge(evidence, asked)
        return judge(evidence, asked, releases.dates) if verdict.rests_on else verdict

    return verdict_of

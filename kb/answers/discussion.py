"""Reads the remedies and fixed versions that bugs' comments suggest, and that nobody has confirmed."""

from collections import defaultdict
from collections.abc import Collection

from django.db.models import OuterRef, Subquery
from django.db.models.expressions import RawSQL

from kb.models import Comment
from kb.models.discussion import SuggestedFixedVersion, SuggestedRemedy
from kb.models.prepared import PreparedQuery, Rows
from kb.models.visibility import Viewer
from kb.report.schema import RemedySummary


def best_remedies(bug_ids: Collection[int], viewer: Viewer) -> dict[int, RemedySummary]:
    """Returns the likeliest remedy of each of these bugs that has one."""
    return {
        bug_id: RemedySummary(text, source, author or "", restricted)
        for bug_id, text, source, author, restricted in _remedies_worst_first(bug_ids, viewer)
    }


def suggested_versions(bug_ids: Collection[int], viewer: Viewer) -> dict[int, list[str]]:
    versions = defaultdict(list)
    for bug_id, version in _versions(bug_ids, viewer):
        versions[bug_id].append(version)
    return versions


@PreparedQuery
def _remedies_worst_first(ids: RawSQL, viewer: Viewer) -> Rows:
    comment = Comment.objects.visible_to(viewer).filter(bug=OuterRef("bug"), key=OuterRef("source"))
    remedies = SuggestedRemedy.objects.visible_to(viewer).filter(bug__in=ids).reverse()
    return remedies.values_list("bug", "text", "source", Subquery(comment.values("author")[:1]), "restricted")


@PreparedQuery
def _versions(ids: RawSQL, viewer: Viewer) -> Rows:
    return SuggestedFixedVersion.objects.filter(bug__in=ids).values_list("bug", "version")

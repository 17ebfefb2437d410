"""Loads the bugs of an answer, with only what it shows of them."""

from collections.abc import Collection

from django.db.models.expressions import RawSQL

from kb.models import Bug
from kb.models.bug_rows import bugs_from, with_products
from kb.models.prepared import PreparedQuery, Rows
from kb.models.visibility import Viewer

_SUMMARY = [
    "id",
    "tracker",
    "external_id",
    "title",
    "url",
    "product_id",
    "status",
    "resolution",
    "restricted",
]
_ALL_BUT_BODY = [field.attname for field in Bug._meta.concrete_fields if field.name != "body"]


def summaries_of(bug_ids: Collection[int], viewer: Viewer, detailed: Collection[int] = ()) -> dict[int, Bug]:
    """The bugs by id, each with its product.

    The `detailed` ones lack only the body; the rest lack most fields.
    """
    brief = bugs_from(_summaries(set(bug_ids).difference(detailed), viewer), _SUMMARY)
    return with_products([*brief, *bugs_from(_details(detailed, viewer), _ALL_BUT_BODY)], viewer)


@PreparedQuery
def _summaries(ids: RawSQL, viewer: Viewer) -> Rows:
    return Bug.objects.visible_to(viewer).filter(pk__in=ids).values_list(*_SUMMARY)


@PreparedQuery
def _details(ids: RawSQL, viewer: Viewer) -> Rows:
    return Bug.objects.visible_to(viewer).filter(pk__in=ids).values_list(*_ALL_BUT_BODY)

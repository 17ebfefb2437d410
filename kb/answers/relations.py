"""A bug's links, from whichever side they were stated."""

from typing import NamedTuple

from django.db.models.expressions import RawSQL

from kb.linked_pages import bug_path
from kb.models import Bug, BugLink
from kb.models.prepared import PreparedQuery, Rows
from kb.models.visibility import Viewer

_Kind = BugLink.Kind
_FROM_THE_OTHER_SIDE: dict[str, str] = {
    _Kind.DUPLICATE_OF: _Kind.DUPLICATED_BY.label,
    _Kind.DUPLICATED_BY: _Kind.DUPLICATE_OF.label,
    _Kind.BACKPORT_OF: "Backported as",
    _Kind.BLOCKS: _Kind.DEPENDS_ON.label,
    _Kind.DEPENDS_ON: _Kind.BLOCKS.label,
    _Kind.RELATED: _Kind.RELATED.label,
}


class Relation(NamedTuple):
    """A link as it is shown. If the other bug is not in the base, it has no `url`."""

    label: str
    name: str
    url: str
    suggested: bool

    @property
    def names_original(self) -> bool:
        return self.label == _Kind.DUPLICATE_OF.label and not self.suggested


def relations_of(bug: Bug, viewer: Viewer) -> list[Relation]:
    relations = [
        Relation(_Kind(kind).label, f"{name}: {title}", bug_path(pk), suggested)
        if pk
        else Relation(_Kind(kind).label, stated_name, "", suggested)
        for kind, suggested, stated_name, pk, name, title in _own_links([bug.pk], viewer)
    ]
    for kind, suggested, pk, name, title in _incoming_links([bug.pk], viewer):
        relations.append(Relation(_FROM_THE_OTHER_SIDE[kind], f"{name}: {title}", bug_path(pk), suggested))
    return list(dict.fromkeys(relations))


@PreparedQuery
def _own_links(ids: RawSQL, viewer: Viewer) -> Rows:
    links = BugLink.objects.visible_to(viewer).filter(bug__in=ids)
    return links.values_list(
        "kind", "suggested", "external_id", "target", "target__external_id", "target__title"
    )


@PreparedQuery
def _incoming_links(ids: RawSQL, viewer: Viewer) -> Rows:
    links = BugLink.objects.visible_to(viewer).filter(target__in=ids)
    return links.values_list("kind", "suggested", "bug", "bug__external_id", "bug__title")

"""The visibility rule, for plain records."""

from typing import Any

from kb.models import BugLink, Erratum
from kb.models.visibility import Viewer, sees_restricted
from kb.records import BugKey, LinkRecord, Record
from kb.writing.history import is_restricted, restricted
from kb.writing.item_identity import identity
from kb.writing.parts import LISTS

# A bug holds each of these once, so a second copy would take the place of the first.
_HELD_ONCE = ("fixes", "errata", "links")


def visible_part(record: Record, viewer: Viewer) -> Record:
    """A bug that the viewer may read, without the items that they may not."""
    if sees_restricted(viewer):
        return record
    hidden_bugs = _restricted_targets(record)

    def is_visible(item: object) -> bool:
        names_hidden_bug = isinstance(item, LinkRecord) and BugKey(item.tracker, item.id) in hidden_bugs
        return not (is_restricted(item) or names_hidden_bug)

    lists = {field: getattr(record, field) for field in record.model_fields_set.intersection(LISTS)}
    return record.model_copy(
        update={field: tuple(filter(is_visible, items)) for field, items in lists.items()}
    )


def _restricted_targets(record: Record) -> set[BugKey]:
    if not record.links:
        return set()
    links = BugLink.objects.filter(
        bug__tracker=record.tracker, bug__external_id=record.id, target__restricted=True
    )
    return {BugKey(*key) for key in links.values_list("tracker", "external_id")}


def items_out_of_reach(stored: Record | None, wanted: Record, viewer: Viewer) -> list[tuple[str, Any]]:
    """The wanted items, with their fields, that would expose or overwrite what the viewer cannot see."""
    if sees_restricted(viewer):
        return []
    hidden = {("errata", name) for name in hidden_errata([each.name for each in wanted.errata], viewer)}
    if stored:
        visible = visible_part(stored, viewer)
        hidden |= {
            (field, identity(item))
            for field in _HELD_ONCE
            for item in set(getattr(stored, field)) - set(getattr(visible, field))
        }
    items = ((field, item) for field in _HELD_ONCE for item in getattr(wanted, field))
    return [(field, item) for field, item in items if (field, identity(item)) in hidden]


def hidden_errata(names: list[str], viewer: Viewer) -> set[Any]:
    if not names or sees_restricted(viewer):
        return set()
    named = Erratum.objects.filter(name__in=Erratum.objects.spellings(names).values())
    return set(named.exclude(pk__in=named.visible_to(viewer)).values_list("name", flat=True))


def within_reach(stored: Record | None, incoming: Record, viewer: Viewer) -> Record:
    """What the viewer's import may state. Where the bug has a hidden item, that stands in for theirs."""
    if sees_restricted(viewer):
        return incoming
    out_of_reach = items_out_of_reach(stored, incoming, viewer)
    visible = visible_part(stored, viewer) if stored else None
    values = {}
    for field in incoming.model_fields_set.intersection(_HELD_ONCE):
        held = [item for item in getattr(stored, field, ()) if item not in getattr(visible, field)]
        places = set(map(identity, held))
        values[field] = (
            *held,
            *(
                restricted(item) if (field, item) in out_of_reach else item
                for item in getattr(incoming, field)
                if identity(item) not in places
            ),
        )
    return incoming.model_copy(update=values)

"""Works out what a bug should hold, given what it holds and what arrives."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import filterfalse
from typing import Any

from kb.logs.symptoms import find_symptoms
from kb.models import Erratum
from kb.records import Record, SymptomRecord, VerificationRecord
from kb.redaction.redact import redact
from kb.sources.mining.advice import ADVICE, copied_text
from kb.writing.catalog import Catalog, details_of
from kb.writing.history import FieldChange, is_restricted, restricted
from kb.writing.item_identity import identity, is_repeated_symptom, paired
from kb.writing.parts import LISTS, SCALARS

FACTS = ("symptoms", "fixes", "errata", "links", "verifications", "suggested_remedies", "dismissed_errors")
# Stands between the texts of two merged bugs in one field.
RULE = "\n\n---\n\n"


def cleaned(record: Record) -> Record:
    """The record without secrets, and with the symptoms of its body unless it lists its own."""
    record = _without_private_advice(record.rewritten(redact))
    if "symptoms" in record.model_fields_set or "body" not in record.model_fields_set:
        return record
    symptoms = tuple(SymptomRecord(text=text) for text in dict.fromkeys(find_symptoms(record.body)))
    return record.model_copy(update={"symptoms": symptoms})


def reconciled(stored: Record, incoming: Record, edits: Sequence[FieldChange]) -> Record:
    """The stored record, updated by the incoming one wherever no person has had a say.

    An import never lifts a restriction: it may be reading a copy that is older than the restriction.
    """
    stated = incoming.model_fields_set
    values = {field: getattr(incoming, field) for field in SCALARS if field in stated}
    values |= {edit.field: edit.new for edit in edits if edit.field in values}
    values["restricted"] = stored.restricted or incoming.restricted
    for field in stated.intersection(LISTS) - {"verifications"}:
        held = getattr(stored, field)
        # Advisories add errata too, so a source that omits one has not withdrawn it.
        items = _updated(held, getattr(incoming, field), keep_omitted=field == "errata")
        values[field] = _edited_again(items, [edit for edit in edits if edit.field == field], held)

    gone = {each.key for each in stored.comments} - {
        each.key for each in values.get("comments", stored.comments)
    }
    values["verifications"] = tuple(
        # Its comment may have been made private, and its steps and log came from there.
        restricted(old) if new is None and old.source in gone else settled(old, new)
        for old, new in paired(stored.verifications, incoming.verifications)
    )
    return stored.model_copy(update=values)


def _updated(held: Sequence[Any], stated: Sequence[Any], *, keep_omitted: bool) -> list[Any]:
    items = []
    for old, new in paired(held, stated):
        if new is not None:
            same_origin = getattr(old, "source", "") == getattr(new, "source", "")
            items.append(restricted(new) if is_restricted(old) and same_origin else new)
        elif keep_omitted or is_restricted(old):  # The source's client may not have the right to see it.
            items.append(old)
    return items


def _edited_again(items: list[Any], edits: Sequence[FieldChange], held: Sequence[Any]) -> tuple[Any, ...]:
    """Repeat people's edits, also on an item that its source has since changed a little."""
    if not edits:
        return tuple(dict.fromkeys(items))
    hidden = {identity(item) for item in items if is_restricted(item)}
    present = {identity(item) for item in held}
    for edit in edits:
        names = {identity(item) for item in edit.items}
        replaced = [item for item in items if identity(item) in names]
        arrivals = [item for item in items if identity(item) not in present and identity(item) not in names]
        if edit.old is None:
            replaced += [
                item for item in arrivals if is_repeated_symptom(edit.new, item) and not item.restricted
            ]
        elif all(identity(item) != identity(edit.old) for item in replaced):
            replaced += [new for old, new in paired([edit.old], arrivals) if None not in (old, new)]
        items = [item for item in items if item not in replaced]
        if edit.new is not None:
            items.append(edit.new)
            if any(identity(item) in hidden for item in replaced):
                hidden.add(identity(edit.new))
    return tuple(dict.fromkeys(restricted(item) if identity(item) in hidden else item for item in items))


def settled(old: VerificationRecord | None, new: VerificationRecord | None) -> VerificationRecord | None:
    """A stored verification can only be confirmed, restricted or retracted, and never the reverse."""
    if not (old and new):
        return old or new
    standing = {"suggested": old.suggested and new.suggested, "restricted": old.restricted or new.restricted}
    retraction = old if old.retraction else new
    return old.model_copy(
        update=standing
        | {name: getattr(retraction, name) for name in ("retraction", "retracted_by", "retracted")}
    )


def alters_verification(difference: FieldChange) -> bool:
    field, old, new = difference
    if field != "verifications" or old is None:
        return False
    # A person may lift a restriction.
    return bool(new is None or restricted(settled(old, new)) != restricted(new))


def named_as_stored(record: Record, catalog: Catalog) -> Record:
    """The record with products and platforms under their own names, so that it compares with a stored one."""

    def platform(name: str) -> str:
        return str(catalog.platform(name) or "")

    namers: dict[str, Callable[[Any], Any]] = {
        "platforms": platform,
        "links": lambda link: link.model_copy(update={"tracker": link.tracker or record.tracker}),
        "verifications": lambda check: check.model_copy(update={"platform": platform(check.platform)}),
    }
    values: dict[str, Any] = {
        field: tuple(dict.fromkeys(map(name, getattr(record, field))))
        for field, name in namers.items()
        if getattr(record, field)
    }
    if record.product:
        values["product"] = str(catalog.product(record.product))
    return record.model_copy(update=values)


def with_recorded_errata(records: Sequence[Record]) -> list[Record]:
    """The records with each erratum's id in the letter case that it has on record."""
    spellings = Erratum.objects.spellings([each.name for record in records for each in record.errata])

    def respelled(record: Record) -> Record:
        errata = tuple(each.model_copy(update={"name": spellings[each.name]}) for each in record.errata)
        return record.model_copy(update={"errata": errata})

    return [respelled(record) if record.errata else record for record in records]


def canonical(record: Record, catalog: Catalog) -> Record:
    """The record as it will read back: each fact once, and as restricted as the comment that it came from."""
    values: dict[str, Any] = {}
    private = {comment.key for comment in record.comments if comment.restricted}
    for field in FACTS:
        if facts := getattr(record, field):
            facts = [restricted(fact) if fact.source in private else fact for fact in facts]
            values[field] = tuple(dict.fromkeys(facts)) if field == "symptoms" else _each_once(facts)
    if record.errata:
        values["errata"] = tuple(
            each.but(**details_of(catalog.erratum(each.but(product=each.product or record.product))))
            for each in values["errata"]
        )
    return _without_private_advice(record.model_copy(update=values))


def _without_private_advice(record: Record) -> Record:
    """A field cannot be restricted, so it loses what was copied from a comment that is."""
    private = [comment.body for comment in record.comments if comment.restricted]
    if not private:
        return record
    public = [record.body, *(comment.body for comment in record.comments if not comment.restricted)]

    def is_private(text: str) -> bool:
        return (
            bool(text) and any(text in each for each in private) and all(text not in each for each in public)
        )

    def public_part(advice: str) -> str:
        # One comment may hold a rule of its own, so the whole text is tried before its pieces.
        pieces = [] if is_private(copied_text(advice)) else advice.split(RULE)
        return RULE.join(piece for piece in pieces if not is_private(copied_text(piece)))

    public_parts: dict[str, Any] = {field: public_part(getattr(record, field)) for field in ADVICE}
    public_parts["suggested_fixed_in"] = tuple(filterfalse(is_private, record.suggested_fixed_in))
    return record.model_copy(
        update={field: part for field, part in public_parts.items() if part != getattr(record, field)}
    )


def _each_once(facts: Sequence[Any]) -> tuple[Any, ...]:
    """Of a fact that is stated twice, keep the statement that most people can rely on."""
    statements = defaultdict(list)
    for fact in facts:
        statements[identity(fact)].append(fact)
    return tuple(
        reduce(settled, same)
        if isinstance(same[0], VerificationRecord)
        else min(same, key=lambda fact: (fact.restricted, fact.suggested))
        for same in statements.values()
    )

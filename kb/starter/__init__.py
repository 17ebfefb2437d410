"""Five real bugs that give a new base something to answer with, and pastes to try on them."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from django.db import transaction

from kb.models import Bug, Change, Erratum, Fix
from kb.models.bugs import StarterDecision
from kb.models.visibility import Viewer
from kb.records import ProductRecord, Record
from kb.writing import Author, remove, store
from kb.writing.products import store_product
from kb.writing.references import bugs_by_key

# By hand, so that importing a bug's source adds to what is written here instead of replacing it.
_AUTHOR = Author("Starter bugs", by_hand=True)


class Example(NamedTuple):
    label: str
    text: str


@cache
def _read(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__name__).joinpath(name).read_text(encoding="utf-8"))


@cache
def records() -> list[Record]:
    return [Record.model_validate(fields) for fields in _read("bugs.toml")["bugs"]]


def present() -> list[Bug]:
    return list(bugs_by_key([record.key for record in records()]).values())


def examples(viewer: Viewer) -> dict[str, Example]:
    """Returns the example pastes, while the base holds the bugs that they are about."""
    held = Bug.objects.visible_to(viewer).filter(external_id__in=[record.id for record in records()])
    if held.count() < len(records()):
        return {}
    return {name: Example(**fields) for name, fields in _read("examples.toml").items()}


@transaction.atomic
def load() -> int:
    """Add the starter bugs that the base lacks, and say how many those were."""
    StarterDecision.objects.get_or_create(pk=1)
    for fields in _read("bugs.toml")["products"]:
        store_product(ProductRecord.model_validate(fields))
    held = {bug.key for bug in present()}
    return len(store([record for record in records() if record.key not in held], _AUTHOR))


@transaction.atomic
def load_into_new_base() -> int:
    """Load them only if the base has never held a bug."""
    _, is_first_start = StarterDecision.objects.get_or_create(pk=1)
    return load() if is_first_start and not Bug.objects.exists() else 0


@transaction.atomic
def unload() -> int:
    """Remove the starter bugs that nobody has added to, and say how many those were."""
    StarterDecision.objects.get_or_create(pk=1)
    held = present()
    history = Change.objects.filter(bug__in=held)
    loaded = set(history.filter(author=_AUTHOR.name, user=None).values_list("bug", flat=True))
    remove([bug for bug in held if bug.pk in loaded and bug.revision == 1])
    urls = [fix.url for record in records() for fix in record.fixes]
    Fix.objects.filter(url__in=urls, bug_fixes=None).delete()
    names = [erratum.name for record in records() for erratum in record.errata]
    Erratum.objects.filter(name__in=names, bug_errata=None).delete()
    return len(held) - len(present())

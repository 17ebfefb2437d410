"""Gives a small number to each value that lists count, since numbers are read and counted the fastest."""

import json
from collections.abc import Collection, Iterable, Mapping
from operator import itemgetter
from typing import Any

import numpy as np
from django.db.models import Exists, OuterRef
from django.db.models.expressions import RawSQL

from kb.batches import batched
from kb.browsing.scans import Numbers
from kb.models.browsing import STATE_COLUMNS, CodedValue, Listing
from kb.models.prepared import PreparedQuery, Rows
from kb.models.visibility import Operator

# Each column of codes in a listing, and the value that its code stands for.
CODED_COLUMNS = {
    "state_code": itemgetter("product_id", *STATE_COLUMNS),
    "component_code": itemgetter("component"),
    "platforms_code": itemgetter("platforms"),
}


def add_codes(listings: Collection[dict[str, Any]]) -> None:
    """Adds the codes to the columns of these new listings. The caller must hold the writer's lock."""
    for column, value_of in CODED_COLUMNS.items():
        codes = _codes_of(column, set(map(value_of, listings)))
        for listing in listings:
            listing[column] = codes[value_of(listing)]


def _codes_of(column: str, values: Iterable[Any]) -> dict[Any, int]:
    texts = {value: json.dumps(value, ensure_ascii=False) for value in values}
    codes: dict[str, int] = {}
    for some in batched(texts.values()):
        codes.update(CodedValue.objects.filter(column=column, text__in=some).values_list("text", "pk"))
    missing = [CodedValue(column=column, text=text) for text in sorted({*texts.values()} - codes.keys())]
    codes.update((each.text, each.pk) for each in CodedValue.objects.bulk_create(missing))
    return {value: codes[text] for value, text in texts.items()}


def drop_unused(former: Collection[Mapping[str, Any]], present: Collection[Mapping[str, Any]]) -> None:
    """Deletes the values that only the `former` listings had, so that no word outlives its last bug."""
    for column in CODED_COLUMNS:
        if codes := {each[column] for each in former} - {each[column] for each in present}:
            is_used = Exists(Listing.objects.filter(**{column: OuterRef("pk")}))
            CodedValue.objects.filter(~is_used, pk__in=codes).delete()


def values_of(codes: Numbers) -> dict[int, Any]:
    """Returns what each of these codes stands for. One that a write has just dropped is left out."""
    texts = dict(_texts(np.flatnonzero(np.bincount(codes)).tolist(), Operator()))
    return dict(zip(texts, json.loads(f"[{','.join(texts.values())}]"), strict=True))


@PreparedQuery
def _texts(codes: RawSQL, viewer: object) -> Rows:
    # The codes come from listings that the viewer may see.
    return CodedValue.objects.filter(pk__in=codes).values_list("pk", "text")

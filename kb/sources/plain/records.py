"""The product's own format: plain records as JSON Lines."""

import json
from collections.abc import Iterator
from typing import Any

from kb.records import LOCAL_TRACKER, Advisory, PlatformRecord, ProductRecord, Record
from kb.sources.addresses import Site
from kb.sources.entries import Knowledge, SourceError
from kb.sources.plain.exported import ExportedBug

_TYPES: dict[str, type[Advisory | ProductRecord | PlatformRecord]] = {
    "advisory": Advisory,
    "product": ProductRecord,
    "platform": PlatformRecord,
}


def line_of(knowledge: Knowledge) -> str:
    """One line of an export. Every line has an `id`, and one that is no bug says so in `record_type`."""
    fields = knowledge.model_dump(mode="json")
    for name, kind in _TYPES.items():
        if isinstance(knowledge, kind):
            fields = {"record_type": name, "id": fields.pop("name")} | fields
    if "bugs" in fields:
        # A list named "bugs" would be taken for a page of Bugzilla's search results.
        fields["covers"] = fields.pop("bugs")
    return json.dumps(fields)


def read(document: dict[str, Any], site: Site | None) -> Iterator[Knowledge]:
    if (name := document.get("record_type")) is None:
        has_past = isinstance(document.get("edits"), list) or isinstance(document.get("merged"), list)
        record = (ExportedBug if has_past else Record).model_validate(document)
        yield _filed_under(site, record) if site and record.tracker == LOCAL_TRACKER else record
    elif name in _TYPES:
        yield _TYPES[name].model_validate(document | {"name": document["id"], "bugs": document.get("covers")})
    else:
        raise SourceError(f"record_type: must be one of {', '.join(_TYPES)}.")


def _filed_under(site: Site, record: Record) -> Record:
    """The record under the given tracker.

    Another base exports its own bugs as `local`, which here would mean that they were written in this base.
    """
    links = [link.but(tracker="") if link.tracker == LOCAL_TRACKER else link for link in record.links]
    return record.but(tracker=site.name, **({"links": links} if links else {}))

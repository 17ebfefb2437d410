"""Tells a plain record from another program's JSON that also has an id and a title."""

import re
from typing import Any

from kb.sources.plain.exported import ExportedBug

# Nearly every tracker has fields of these names, so they do not mark a plain record.
_COMMON_FIELDS = frozenset(
    {"id", "tracker", "title", "url", "status", "created", "updated", "comments", "links", "edits", "merged"}
)
_PRIVACY = re.compile(r"(?i)confidential|privat|secur|visib|internal|public|embargo|restrict")


def foreign_fields(document: dict[str, Any]) -> list[str]:
    return [name for name in document if name not in ExportedBug.model_fields]


def is_record(document: dict[str, Any]) -> bool:
    """Whether this is a plain record. It may have a few unknown fields, unless one may mark it as private."""
    if "record_type" in document:
        return True
    foreign = foreign_fields(document)
    if not foreign:
        return not document.keys().isdisjoint(("id", "title", "body"))
    own = document.keys() - foreign
    return bool(own - _COMMON_FIELDS) and len(foreign) < len(own) and not any(map(_PRIVACY.search, foreign))

"""What an export holds besides plain records, so that a new base treats later imports as the old one did."""

from typing import Annotated

from pydantic import Field, JsonValue

from kb.records import BugKey, Key, Moment, Name, Plain, Record


class HandEdit(Plain):
    """A person's change to one field or item, which imports leave alone."""

    revision: Annotated[int, Field(ge=0, lt=2**30)]
    made: Moment
    author: Name
    field: Key
    old: JsonValue = None
    new: JsonValue = None
    restricted: bool = False


class ExportedBug(Record):
    edits: tuple[HandEdit, ...] = ()
    merged: tuple[BugKey, ...] = ()
    """The reports that were merged into this bug."""

    @property
    def record(self) -> Record:
        stated = self.model_fields_set & Record.model_fields.keys()
        return Record.model_construct(**{name: getattr(self, name) for name in stated})

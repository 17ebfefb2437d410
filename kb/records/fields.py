"""What plain records are made of: the types of their fields, with their limits, and their base class."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import cache
from typing import Annotated, Any, Self, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from kb.limits import FIELD_LIMIT, LOG_LIMIT

Item = TypeVar("Item")


def _storable(value: Any) -> Any:
    """Returns text without NUL, which PostgreSQL refuses, or lone surrogates, which both databases do."""
    return value.encode(errors="replace").decode().replace("\0", "") if isinstance(value, str) else value


def _web_address(url: str) -> str:
    if url and not url.lower().startswith(("http://", "https://")):
        raise ValueError("must start with http:// or https://")
    return url


def _in_utc(moment: datetime) -> datetime:
    """Returns the time in UTC, to the millisecond as the API prints it, so sending it back is no change."""
    moment = moment.replace(microsecond=moment.microsecond // 1000 * 1000)
    try:
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except OverflowError:
        raise ValueError("is out of range") from None


_Storable = BeforeValidator(_storable)
Log = Annotated[str, Field(max_length=LOG_LIMIT), _Storable]
Text = Annotated[str, Field(max_length=FIELD_LIMIT), _Storable]
Name = Annotated[str, Field(max_length=200), _Storable]
Key = Annotated[str, Field(min_length=1, max_length=200), _Storable]
Url = Annotated[str, Field(max_length=2000), _Storable, AfterValidator(_web_address)]
Count = Annotated[int, Field(ge=0, lt=2**31)]
Moment = Annotated[datetime, AfterValidator(_in_utc)]
Distinct = Annotated[tuple[Item, ...], AfterValidator(lambda items: tuple(dict.fromkeys(items)))]


class Plain(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _treat_null_as_absent(cls, data: Any) -> Any:
        return {k: v for k, v in data.items() if v is not None} if isinstance(data, dict) else data

    def but(self, **changes: Any) -> Self:
        """Returns a validated copy with some fields changed."""
        return self.model_validate({name: getattr(self, name) for name in self.model_fields_set} | changes)

    def rewritten(self, rewrite: Callable[[str], str]) -> Self:
        """Returns it with `rewrite` applied to all its text, at any depth, except the keys of bugs."""
        changes = {
            name: new
            for name, old in vars(self).items()
            if old and name not in ("id", "tracker") and name in self.model_fields_set
            if (new := self.rewritten_value(name, old, rewrite)) != old
        }
        return self.model_copy(update=changes) if changes else self

    @classmethod
    def rewritten_value(cls, field: str, value: Any, rewrite: Callable[[str], str]) -> Any:
        """Rewrites one field's value within its limit, as a marker may be longer than the secret."""
        match value:
            case str():
                return rewrite(value)[: _longest_texts(cls)[field]]
            case Plain():
                return value.rewritten(rewrite)
            case tuple() if type(value) is tuple:  # A named tuple is a bug's key.
                items = tuple([cls.rewritten_value(field, item, rewrite) for item in value])
                return value if items == value else tuple(dict.fromkeys(items))
        return value


@cache
def _longest_texts(kind: type[Plain]) -> dict[str, int | None]:
    fields = kind.model_json_schema()["properties"]
    return {name: field.get("items", field).get("maxLength") for name, field in fields.items()}

"""Says what is wrong with a plain record in a person's words, such as “The address of fix 1 is missing”."""

from collections.abc import Sequence

from pydantic import ValidationError
from pydantic_core import ErrorDetails

_FIELDS = {
    "url": "address",
    "status": "status",
    "created": "creation date",
    "updated": "date of the last change",
}
_ITEMS = {
    "affects": "affected version",
    "aliases": "alias",
    "errata": "erratum",
    "fixed_in": "fixed version",
    "fixes": "fix",
    "forbidden": "forbidden phrase",
    "not_affected": "unaffected version",
    "required": "required phrase",
    "dismissed_errors": "dismissed error",
    "suggested_remedies": "suggested remedy",
}
# By the first word of pydantic's name for the error.
_EXPECTED = {
    "bool": "true or false",
    "date": "a date, such as 2024-03-31",
    "datetime": "a date, such as 2024-03-31 or 2024-03-31T14:30",
    "dict": "an object with fields",
    "float": "a number",
    "int": "a whole number",
    "list": "a list",
    "model": "an object with fields",
    "string": "text",
    "tuple": "a list",
}


def sentences(error: ValidationError) -> list[str]:
    """Returns a sentence for each problem. None quotes a value, which might be a secret."""
    told = (f"{_subject(each['loc'])} {_complaint(each)}." for each in error.errors())
    return list(dict.fromkeys(sentence[0].upper() + sentence[1:] for sentence in told))


def _subject(path: Sequence[int | str]) -> str:
    parts = []
    for name, following in zip(path, [*path[1:], None], strict=False):
        if isinstance(name, str) and isinstance(following, int):
            parts.append(f"{_ITEMS.get(name) or name.replace('_', ' ').removesuffix('s')} {following + 1}")
        elif isinstance(name, str):
            parts.append(_field(name))
    return " of ".join(reversed(parts)) or "the record"


def _field(name: str) -> str:
    """Returns a field's name in words.

    A plural or an adjective is quoted, since "the … is" would not fit it.
    """
    if name not in _FIELDS and (name in _ITEMS or name.endswith(("s", "ed", "upstream"))):
        return f"“{name}”"
    return f"the {_FIELDS.get(name) or name.replace('_', ' ')}"


def _complaint(problem: ErrorDetails) -> str:
    kind, limits = problem["type"], problem.get("ctx", {})
    match kind:
        case "missing":
            return "is missing"
        case "too_short" | "string_too_short":
            return "must not be empty"
        case "too_long" | "string_too_long":
            return f"is over the limit of {limits['max_length']:,} characters"
        case "literal_error" | "enum":
            return f"must be {limits['expected']}"
        case "greater_than" | "greater_than_equal":
            return "is too small"
        case "less_than" | "less_than_equal":
            return "is too large"
        case "value_error":
            return problem["msg"].removeprefix("Value error, ").rstrip(".")
    expected = _EXPECTED.get(kind.partition("_")[0])
    return f"must be {expected}" if expected else "cannot be read"

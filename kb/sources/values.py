"""Dates, lists and blanks as trackers and people write them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime

from dateutil import parser

from kb.sources.entries import SourceError
from kb.versions.ranges import with_ranges_whole

_BLANKS = frozenset({"", "-", "--", "---", "none", "n/a", "unspecified", "undefined", "unresolved"})
_ZONE_HOURS = {"PST": -8, "PDT": -7, "MST": -7, "MDT": -6, "CST": -6, "CDT": -5, "EST": -5, "EDT": -4}
_ZONE_HOURS |= {"BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "AEST": 10, "AEDT": 11}
_DAY_AND_MONTH = re.compile(r"(\d\d?)([/.-])(\d\d?)\2\d\d")
_DEFAULTS = (datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 3, tzinfo=UTC))
_NAME_LENGTH = 200


def given(value: object) -> str:
    """The value as text, or "" if it is one of the ways to say "not set"."""
    text = "" if value is None else str(value).strip()
    return "" if text.lower() in _BLANKS else text


def listed(values: object, separators: str = ",") -> list[str]:
    """The items of a list, or of one text that joins them."""
    items = values if isinstance(values, list) else re.split(f"[{separators}\n]", given(values))
    return [item[:_NAME_LENGTH] for item in with_ranges_whole(filter(None, map(given, items)))]


def joined(values: Iterable[object]) -> str:
    return ", ".join(filter(None, map(given, values)))[:_NAME_LENGTH]


def moment(value: object) -> datetime | None:
    """The time that a date in any usual spelling means, or None if it is blank. No zone is taken as UTC."""
    if not (text := re.sub(r" \(\w+\)$", "", given(value))):
        return None
    with suppress(ValueError):
        is_epoch = re.fullmatch(r"\d{9,10}", text)
        return _zoned(datetime.fromtimestamp(int(text), UTC) if is_epoch else datetime.fromisoformat(text))
    day_first = _starts_with_day(text)
    with suppress(ValueError, ArithmeticError):
        # What the text leaves out is taken from the default, so two defaults show whether it is whole.
        readings = {
            parser.parse(text[:60], default=each, dayfirst=day_first, tzinfos=_zone) for each in _DEFAULTS
        }
        if len(readings) == 1:
            return _zoned(readings.pop())
    raise SourceError(f'"{text[:60]}" is not a date. Write dates as 2024-12-31.')


def _starts_with_day(text: str) -> bool:
    """Whether a date such as 31/12/2024 has its day first. Raises SourceError if that cannot be told."""
    if not (parts := _DAY_AND_MONTH.match(text)):
        return False
    first, second = int(parts[1]), int(parts[3])
    if parts[2] != "." and first != second and max(first, second) <= 12:
        raise SourceError(f'"{text[:60]}" may have the day or the month first. Write dates as 2024-12-31.')
    return parts[2] == "." or first > 12


def _zone(name: str | None, offset: int | None) -> int:
    return offset if offset is not None else _ZONE_HOURS.get(name or "", 0) * 3600


def _zoned(parsed: datetime) -> datetime:
    return parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)

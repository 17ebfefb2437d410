"""Dates, lists and blanks as trackers and people write them."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache, lru_cache
from zoneinfo import ZoneInfo, available_timezones

from dateutil import parser

from kb.sources.entries import SourceError
from kb.versions.ranges import with_ranges_whole

_BLANKS = frozenset({"", "-", "--", "---", "none", "n/a", "unspecified", "undefined", "unresolved"})
# These names get their usual meaning, though a few places use some of them for another zone.
_ZONE_HOURS = {"PST": -8, "PDT": -7, "MST": -7, "MDT": -6, "CST": -6, "CDT": -5, "EST": -5, "EDT": -4}
_ZONE_HOURS |= {"UT": 0, "BST": 1}
# A name after an offset only repeats it, as in "+0200 (EET)".
_OFFSET_AND_NAME = re.compile(r"([-+]\d\d:?\d\d) \([\w ]+\)$")
# dateutil would read "GMT+2" as POSIX does, which is two hours behind.
_UTC_BEFORE_OFFSET = re.compile(r"\b(?:GMT|UTC) ?(?=[-+]\d)")
# dateutil knows no place, such as "Europe/Prague", and takes a zone's name only in capitals.
_PLACE = re.compile(r"[ \[(]+([A-Za-z]+(?:/[A-Za-z][\w+-]*){1,2})[\])]?$")
_NAME_AFTER_TIME = re.compile(r"(?i)\d:\d\d(?: ?[ap]m)? \(?[a-z]{2,5}\)?(?=$|[-+]| \d{4}$)")
_DAY_AND_MONTH = re.compile(r"(\d\d?)([/.-])(\d\d?)\2\d\d")
_DEFAULTS = (datetime.fromisoformat("2000-01-01"), datetime.fromisoformat("2004-03-03"))
_NAME_LENGTH = 200
_USE_OFFSET = "Write its offset instead, such as +0530."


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
    if not (text := given(value)):
        return None
    if not (place := _PLACE.search(text[:100])):
        return _read(text, UTC)
    if not (zone := _all_zones().get(place[1].lower())):
        raise SourceError(f'In "{text[:60]}", {place[1]} is no time zone that is known here. {_USE_OFFSET}')
    return _read(text[: place.start()], zone)


def _read(text: str, zone: tzinfo) -> datetime:
    """Reads a date. The zone counts only if the text gives none."""
    with suppress(ValueError):
        is_epoch = re.fullmatch(r"\d{9,10}", text)
        exact = datetime.fromtimestamp(int(text), UTC) if is_epoch else datetime.fromisoformat(text)
        return exact if exact.tzinfo else exact.replace(tzinfo=zone)
    day_first = _starts_with_day(text)
    plain = _NAME_AFTER_TIME.sub(lambda found: found[0].upper(), _OFFSET_AND_NAME.sub(r"\1", text[:100]))
    plain = _UTC_BEFORE_OFFSET.sub("", plain).replace("(", "").replace(")", "")
    readings = set()
    with suppress(ValueError, ArithmeticError):
        # What the text leaves out is taken from the default, so two defaults show whether it is whole.
        readings = {
            parser.parse(plain, default=each, dayfirst=day_first, tzinfos=_zone) for each in _DEFAULTS
        }
    if len(readings) == 1:
        parsed = readings.pop()
        return _with_named_zone(parsed, text) if parsed.tzinfo else parsed.replace(tzinfo=zone)
    raise SourceError(f'"{text[:60]}" is not a date. Write dates as 2024-12-31.')


def _starts_with_day(text: str) -> bool:
    """Whether a date such as 31/12/2024 has its day first. Raises SourceError if that cannot be told."""
    if not (parts := _DAY_AND_MONTH.match(text)):
        return False
    first, second = int(parts[1]), int(parts[3])
    if parts[2] != "." and first != second and max(first, second) <= 12:
        raise SourceError(f'"{text[:60]}" may have the day or the month first. Write dates as 2024-12-31.')
    return parts[2] == "." or first > 12


def _zone(name: str | None, offset: int | None) -> timezone | None:
    """A zone that has only a name is looked up once its date is known. Until then it keeps that name."""
    if offset is not None:
        return timezone(timedelta(seconds=offset), "")
    return timezone(timedelta(), name) if name else None


def _with_named_zone(parsed: datetime, text: str) -> datetime:
    if not (name := parsed.tzname()):
        return parsed
    offsets = (
        {timedelta(hours=_ZONE_HOURS[name])}
        if name in _ZONE_HOURS
        else _offsets_in(parsed.year).get(name, set())
    )
    if len(offsets) != 1:
        problem = "may mean several time zones" if offsets else "is no time zone that is known here"
        raise SourceError(f'In "{text[:60]}", {name} {problem}. {_USE_OFFSET}')
    return parsed.replace(tzinfo=timezone(min(offsets)))


@lru_cache(maxsize=128)
def _offsets_in(year: int) -> dict[str | None, set[timedelta]]:
    """What each zone's name meant in that year, by the IANA database."""
    offsets: dict[str | None, set[timedelta]] = defaultdict(set)
    for zone in _all_zones().values():
        for month in (1, 7):
            local = datetime(year, month, 15, tzinfo=zone)
            offsets[local.tzname()].add(local.utcoffset() or timedelta())
    return offsets


@cache
def _all_zones() -> dict[str, ZoneInfo]:
    return {name.lower(): ZoneInfo(name) for name in available_timezones()}

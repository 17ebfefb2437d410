"""The periods that pages count runs over. Each ends with today, in UTC."""

from datetime import UTC, date, datetime, time, timedelta

from django.utils import timezone

WEEK, MONTH = 7, 30
CHOICES = (WEEK, 14, MONTH, 90)


def first_day(days: int) -> date:
    return timezone.localdate() - timedelta(days=days - 1)


def start_of(day: date) -> datetime:
    return datetime.combine(day, time.min, UTC)

"""Finds the ports in an error about a connection. Most vary like any number, but some name a service."""

import re
from collections.abc import Set

# These name LDAP, databases and brokers.
SERVICE_PORTS = frozenset(
    {389, 1433, 1521, 2181, 2379, 3306, 5432, 5672, 6379, 9042, 9092, 9200, 11211, 27017}
)
# This takes the port in `host:5432`, `:::5432` or `port 5432`, but no part of a time or a source position.
_PORT = re.compile(r"(?:[\w\]:]:|\bport )(\d{2,5})\b(?![:.)]\d|\))")


def ports_of(message: str) -> set[int]:
    lowered = message[:1000].lower()
    is_about_sockets = "conn" in lowered or " tcp " in lowered or "already in use" in lowered
    return set(map(int, _PORT.findall(lowered))) if is_about_sockets else set()


def are_other_services(ours: Set[int], theirs: Set[int]) -> bool:
    """Whether two errors name different ports, of which at least one is a service's."""
    return (
        bool(ours and theirs) and ours.isdisjoint(theirs) and not SERVICE_PORTS.isdisjoint({*ours, *theirs})
    )

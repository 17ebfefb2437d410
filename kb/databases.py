"""The DATABASES setting."""

from pathlib import Path
from typing import Any

import dj_database_url

from kb.environment import SettingError, database_url

_SQLITE = {
    # A deferred transaction that starts to write fails at once instead of waiting its turn.
    "transaction_mode": "IMMEDIATE",
    "timeout": 60,
    "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA journal_size_limit=67108864;"
    "PRAGMA mmap_size=2147418112; PRAGMA cache_size=-32768",
}


def configured(data_dir: Path) -> dict[str, dict[str, Any]]:
    default = {"ENGINE": "django.db.backends.sqlite3", "NAME": str(data_dir / "kb.sqlite3")}
    databases = {"default": _completed(_named_by("DATABASE_URL") or default, patience=10)}
    if replica := _named_by("KB_REPLICA_URL"):
        # Its connection is checked with a time limit: see kb.operating.replica.
        databases["replica"] = _completed(replica, patience=2) | {"CONN_HEALTH_CHECKS": False}
        if any(map(_is_sqlite, databases.values())):
            raise SettingError("KB_REPLICA_URL must name a replica of the PostgreSQL server in DATABASE_URL.")
    return databases


def _named_by(variable: str) -> dict[str, Any]:
    try:
        return dict(dj_database_url.parse(url)) if (url := database_url(variable)) else {}
    except ValueError:
        raise SettingError(f"{variable} must have the punctuation in its password percent-encoded.") from None


def _is_sqlite(database: dict[str, Any]) -> bool:
    return "sqlite" in database["ENGINE"]


def _completed(database: dict[str, Any], patience: int) -> dict[str, Any]:
    """Adds our options to a database's settings.

    `patience` sets the network timeouts, in seconds. Without them, a lost machine goes unnoticed for minutes.
    """
    network = {
        "connect_timeout": patience,
        "keepalives_idle": patience,
        "keepalives_interval": 1,
        "tcp_user_timeout": 2000 * patience,
    }
    # Django turns prepared statements off. Only those of kb.models.prepared make use of them.
    postgresql = network | {"prepare_threshold": 0}
    options = (_SQLITE if _is_sqlite(database) else postgresql) | database.get("OPTIONS", {})
    return database | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True, "OPTIONS": options}

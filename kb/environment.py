"""Reads and checks what the settings take from the environment and the data folder."""

import os
import secrets
import tempfile
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

_FLAGS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(
    ("false", "no", "off", "0", ""), False
)


class SettingError(Exception):
    """An environment variable holds something that the product cannot run with."""


def flag(name: str) -> bool:
    value = os.environ.get(name, "").strip().lower()
    if value not in _FLAGS:
        raise SettingError(f"{name} must be true or false, not {value!r}.")
    return _FLAGS[value]


def number(name: str, default: int, least: int, most: int) -> int:
    value = os.environ.get(name, "").strip() or str(default)
    if not (value.isdecimal() and least <= int(value) <= most):
        raise SettingError(f"{name} must be a whole number from {least} to {most}, not {value!r}.")
    return int(value)


def is_address(text: str) -> bool:
    with suppress(ValueError):
        return bool(ip_address(text))
    return False


def is_loopback(address: str) -> bool:
    try:
        return ip_address(address).is_loopback
    except ValueError:
        return address == "localhost"


def site_url() -> str:
    """KB_URL as an origin, or an empty string."""
    if not (value := os.environ.get("KB_URL", "").strip()):
        return ""
    parts = urlsplit(value)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.path.strip("/"):
        raise SettingError(f"KB_URL must look like https://bugs.example.com, with no path, not {value!r}.")
    return f"{parts.scheme}://{parts.netloc.lower()}"


def database_url(name: str) -> str:
    url = os.environ.get(name, "").strip()
    if url and url.partition("://")[0] not in ("postgres", "postgresql", "sqlite"):
        raise SettingError(f"{name} must look like postgres://USER:PASSWORD@HOST:5432/NAME.")
    return url


def data_dir(checkout: Path | None) -> Path:
    """Returns the folder of the SQLite file and the secret key, created for its owner's eyes only."""
    user_data = Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share")
    default = checkout / "data" if checkout else user_data / "knownbugs"
    folder = Path(os.environ.get("KB_DATA_DIR") or default).expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise SettingError(
            f"Cannot use {folder} as the data folder (KB_DATA_DIR): {error.strerror}."
        ) from error
    return folder


def secret_key(folder: Path) -> str:
    """KB_SECRET_KEY, or a key that is generated once and kept in the data folder."""
    if key := os.environ.get("KB_SECRET_KEY"):
        return key
    path = folder / "secret_key"
    if not path.exists():
        # Linking a finished file lets processes that start together agree on one whole key.
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            path.hardlink_to(draft.name)
    return path.read_text().strip()

"""The ways in which a request fails, and what a tracker's error reply says."""

from typing import Any


class FetchError(Exception):
    """The message names the cause. It never holds a token or a query string."""


class ServerError(FetchError):
    """The request met a 5xx, a timeout or a dropped connection, and may work if it is tried again."""


class RateLimitedError(FetchError):
    def __init__(self, message: str, wait: float) -> None:
        super().__init__(message)
        self.wait = wait


class TokenError(FetchError):
    """The server does not accept the token, so its answers say nothing about any bug."""


class DeniedError(FetchError):
    """The server does not show this to us: it is private or gone."""


class GoneError(DeniedError):
    pass


# These errors end a sync, since every further request would fail too.
FATAL = (TokenError, RateLimitedError)


def error_in(data: Any) -> str:
    """The message of an error reply from Bugzilla, Jira, GitHub or Discourse."""
    if not isinstance(data, dict):
        return ""
    messages = data.get("errorMessages") or (data.get("errors") if "error_type" in data else None)
    if "message" in data and (data.get("error") or "documentation_url" in data or len(data) == 1):
        messages = [data["message"]]
    return " ".join(map(str, messages))[:300] if isinstance(messages, list) else ""

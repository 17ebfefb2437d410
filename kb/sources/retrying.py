"""When to ask a server again.

urllib3's own `Retry` does not serve: it misses a reply that breaks off, takes GitHub's 403 for a refusal,
and logs addresses, which for Bugzilla hold the key.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from typing import TypeVar

import requests
from tenacity import RetryCallState, Retrying, retry_if_exception_type, wait_exponential

from kb.sources.fetch_errors import RateLimitedError, ServerError

Answer = TypeVar("Answer")
_MOST_FAILURES = 5
_MOST_WAITS = 20


def with_retries(ask: Callable[[], Answer], patience: float) -> Answer:
    """Calls `ask` until it works or the attempts run out. `patience` is the longest wait, in seconds."""

    def policy(error: type[Exception], wait: Callable[[RetryCallState], float], attempts: int) -> Retrying:
        return Retrying(
            retry=retry_if_exception_type(error),
            wait=wait,
            stop=lambda state: state.attempt_number >= attempts or state.upcoming_sleep > patience,
            sleep=time.sleep,
            reraise=True,
        )

    through_failures = policy(ServerError, wait_exponential(), _MOST_FAILURES)
    through_throttling = policy(RateLimitedError, _as_asked, _MOST_WAITS)
    return through_throttling(lambda: through_failures(ask))


def _as_asked(state: RetryCallState) -> float:
    error = state.outcome and state.outcome.exception()
    return max(error.wait, 1) if isinstance(error, RateLimitedError) else 1


def wait_asked(response: requests.Response, body: bytes) -> float | None:
    """The seconds to wait if the reply throttles the client, or else None. GitHub throttles with 403 too."""
    headers = response.headers
    if response.status_code not in (403, 429, 503):
        return None
    if asked := headers.get("Retry-After", ""):
        with suppress(ValueError):
            seconds = (
                int(asked) if asked.isdigit() else parsedate_to_datetime(asked).timestamp() - time.time()
            )
            # Jira sends "Retry-After: 0" with every reply.
            if seconds > 0 or response.status_code == HTTPStatus.TOO_MANY_REQUESTS:
                return seconds
    if headers.get("X-RateLimit-Remaining") == "0" and headers.get("X-RateLimit-Reset", "").isdigit():
        return int(headers["X-RateLimit-Reset"]) - time.time() + 1
    is_throttled = response.status_code == HTTPStatus.TOO_MANY_REQUESTS or b"rate limit" in body.lower()
    return 60 if is_throttled else None

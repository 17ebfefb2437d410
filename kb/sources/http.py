"""Sends requests to one server, retries them, and keeps its token from going anywhere else."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from http import HTTPStatus
from typing import IO, Any, NamedTuple
from urllib.parse import quote_plus, urljoin, urlsplit

import requests

from kb.limits import ENTRY_LIMIT, MEGABYTE
from kb.sources.fetch_errors import (
    DeniedError,
    FetchError,
    GoneError,
    RateLimitedError,
    ServerError,
    TokenError,
    error_in,
)
from kb.sources.retrying import wait_asked, with_retries

_TIMEOUT = (10, 130)
_MOST_REDIRECTS = 5
_LONGEST_DOWNLOAD = 2048 * MEGABYTE
# GitHub's hourly quota is the longest wait that a tracker asks for.
PATIENCE = 3700
# Jira goes on as for a visitor when a token is refused, and says so only in this header.
_REFUSED_SIGN_IN = re.compile("AUTHENTICATED_FAILED|AUTHENTICATION_DENIED")
# Bugzilla answers 401 with this code for one bug that the account may not see.
_BUG_IS_PRIVATE = 102
_ERRORS = {401: DeniedError, 403: DeniedError, 404: GoneError, 410: GoneError}


class JsonReply(NamedTuple):
    data: Any
    next_url: str | None


class _Request(NamedTuple):
    path: str
    parameters: Mapping[str, Any]
    question: Any = None
    file: IO[bytes] | None = None


class Http:
    def __init__(self, address: str, token: str = "", patience: float = PATIENCE) -> None:
        """`patience` is the longest wait, in seconds, before another attempt."""
        self.address = address.rstrip("/")
        self.token = token
        self.headers = {"User-Agent": "knownbugs", "Accept": "application/json"}
        self.secret_parameters: dict[str, str] = {}
        self.patience = patience
        self._session = requests.Session()

    def send_bearer_token(self) -> None:
        """From now on, sign each request in with the token, if there is one."""
        if self.token:
            self.headers["Authorization"] = f"Bearer {self.token}"

    def get(self, path: str, parameters: Mapping[str, Any] | None = None) -> Any:
        return self.reply(path, parameters).data

    def every_item(self, path: str, parameters: Mapping[str, Any]) -> Iterator[Any]:
        """The items of a list whose pages are linked by the `Link` header."""
        items, url = self.reply(path, parameters)
        yield from items
        followed = set()
        while url:
            if url in followed:
                raise FetchError("The tracker sent the same page twice, so its list has no end.")
            followed.add(url)
            items, url = self.reply(url)
            yield from items

    def reply(
        self, path: str, parameters: Mapping[str, Any] | None = None, question: Any = None
    ) -> JsonReply:
        """The JSON at a path below the address, or at a full address on the same server.

        A `question` is posted as JSON. It may be posted again, so it must change nothing.
        """
        response, body = self._answer(_Request(path, parameters or {}, question))
        try:
            data = json.loads(self._scrubbed(body.decode("utf-8-sig", errors="replace")), strict=False)
        except (ValueError, RecursionError):
            is_page = body.lstrip().startswith(b"<")
            what = (
                "a web page, perhaps to sign in. Check the address and the token"
                if is_page
                else "broken JSON"
            )
            raise FetchError(f"{_shown(response.url)} answered with {what}.") from None
        if error := error_in(data):
            raise FetchError(f"{_shown(response.url)} answered: {error}")
        return JsonReply(data, response.links.get("next", {}).get("url"))

    def download(self, path: str, file: IO[bytes]) -> None:
        self._answer(_Request(path, {}, file=file))
        file.flush()

    def _answer(self, request: _Request) -> tuple[requests.Response, bytes]:
        return with_retries(lambda: self._attempt(request), self.patience)

    def _attempt(self, request: _Request) -> tuple[requests.Response, bytes]:
        url = urljoin(f"{self.address}/", request.path)
        try:
            with self._follow(url, request.parameters, request.question) as response:
                body = _body(response, request.file if response.ok else None)
        except requests.RequestException as error:
            # The exception's own text shows the query string, which may hold the token.
            raise ServerError(f"{_shown(url)} could not be read ({type(error).__name__}).") from None
        if self.token and _REFUSED_SIGN_IN.search(response.headers.get("X-Seraph-LoginReason", "")):
            raise TokenError(f"{_shown(url)} did not accept the token. It may have expired.")
        if not response.ok:
            raise self._error(url, response, body)
        return response, body

    def _error(self, url: str, response: requests.Response, body: bytes) -> FetchError:
        status, reply = response.status_code, None
        with suppress(ValueError, RecursionError):
            reply = json.loads(self._scrubbed(body.decode()))
        reason = error_in(reply) or response.headers.get("X-Authentication-Denied-Reason", "")
        message = self._scrubbed(f"{_shown(url)} answered {status} {response.reason}. {reason}".strip())
        if (wait := wait_asked(response, body)) is not None:
            return RateLimitedError(f"{message} Try again later.", wait)
        is_about_bug = isinstance(reply, dict) and reply.get("code") == _BUG_IS_PRIVATE
        if status == HTTPStatus.UNAUTHORIZED and self.token and not is_about_bug:
            return TokenError(f"{message} The token may have expired.")
        return (
            ServerError if status >= HTTPStatus.INTERNAL_SERVER_ERROR else _ERRORS.get(status, FetchError)
        )(message)

    def _follow(self, url: str, parameters: Mapping[str, Any], question: Any) -> requests.Response:
        for _ in range(_MOST_REDIRECTS):
            if not same_server(self.address, url):
                raise FetchError(
                    f"{_shown(self.address)} sent us on to {_shown(url)}, which is another server. "
                    "If that is not a sign-in page, use that address."
                )
            response = self._session.request(
                "GET" if question is None else "POST",
                url,
                json=question,
                params={**parameters, **self.secret_parameters},
                auth=self._with_headers,
                timeout=_TIMEOUT,
                allow_redirects=False,
                stream=True,
            )
            if not response.is_redirect:
                return response
            response.close()
            url, parameters = urljoin(url, response.headers["Location"]), {}
        raise FetchError(f"{_shown(url)} redirects without end.")

    def _with_headers(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        """Adds the headers. It is passed as `auth`, so that requests sends no credentials from ~/.netrc."""
        request.headers.update(self.headers)
        return request

    def _scrubbed(self, text: str) -> str:
        """The text without the token, which servers quote when they refuse it."""
        secrets = {self.token.rpartition(":")[2], self.headers.get("Authorization", "").partition(" ")[2]}
        for secret in (
            spelling for each in secrets if len(each) > 5 for spelling in (each, quote_plus(each))
        ):
            text = text.replace(secret, "[token]")
        return text


def same_server(address: str, url: str) -> bool:
    """Whether a URL is on the address's server. A redirect from http to https is, but not the reverse."""
    home, other = urlsplit(address.lower()), urlsplit(url.lower())
    is_as_safe = other.scheme in (home.scheme, "https")
    return is_as_safe and home.netloc.removesuffix(":443") == other.netloc.removesuffix(":443")


def _shown(url: str) -> str:
    """The URL without credentials or a query string, so that a message may show it."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def _body(response: requests.Response, file: IO[bytes] | None) -> bytes:
    if file is None:
        return b"".join(_chunks(response, ENTRY_LIMIT))
    file.seek(0)
    file.truncate()
    file.writelines(_chunks(response, _LONGEST_DOWNLOAD))
    return b""


def _chunks(response: requests.Response, limit: int) -> Iterator[bytes]:
    size = 0
    for chunk in response.iter_content(MEGABYTE):
        size += len(chunk)
        if size > limit:
            raise FetchError(f"{_shown(response.url)} is over the limit of {limit // MEGABYTE} MB.")
        yield chunk

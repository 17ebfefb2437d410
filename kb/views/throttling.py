"""The middleware that makes a request wait or come back later. Its limits are in kb.operating.throttling."""

from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase

from kb.answers.uploads import body_length
from kb.files.archives import is_packed
from kb.limits import MEGABYTE, REQUEST_LIMIT, UPLOAD_LIMIT
from kb.operating.throttling import (
    LARGE_BYTES,
    LOOK_UP_ROUTES,
    LargeLogQueue,
    LookUpAllowances,
    TryLaterError,
)
from kb.views.access import client_address, is_exposed, route_name
from kb.views.error_replies import come_back_later, too_large_upload

View = Callable[..., HttpResponseBase]

_UPLOADS = {"home", "api:match", "api:match_files", "api:run_files"}
_SUGGESTIONS_PER_LOOK_UP = 5


class Throttle:
    """Refuses oversized uploads, rations anonymous look-ups, and lets large logs through one at a time."""

    def __init__(self, get_response: View) -> None:
        self.get_response = get_response
        self._allowances, self._large_logs = LookUpAllowances(), LargeLogQueue()
        self._typing = LookUpAllowances()

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        with ExitStack() as request.META["kb.held"]:
            return self.get_response(request)

    def process_view(self, request: HttpRequest, *view: Any) -> HttpResponseBase | None:
        if route_name(request) in _UPLOADS and body_length(request) > UPLOAD_LIMIT + MEGABYTE:
            return too_large_upload(request)
        if route_name(request) not in _UPLOADS and body_length(request) > REQUEST_LIMIT:
            return None  # The view refuses it, and need not wait to do so.
        held = request.META["kb.held"]
        try:
            if _is_rationed(request):
                held.enter_context(self._spend(request))
            if _is_large(request):
                held.enter_context(self._large_logs.take())
        except TryLaterError as error:
            return come_back_later(request, str(error), error.seconds)
        return None

    def _spend(self, request: HttpRequest) -> AbstractContextManager[None]:
        """Charges the request to its caller's allowance.

        Suggestions have an allowance of their own, or typing a question would use up the one for asking it.
        """
        address, rate = client_address(request), settings.ANONYMOUS_RATE
        if route_name(request) == "suggestions":
            return self._typing.spend(address, _SUGGESTIONS_PER_LOOK_UP * rate)
        return self._allowances.spend(address, rate)


def _is_rationed(request: HttpRequest) -> bool:
    route = route_name(request)
    is_empty_box = route == "home" and request.method != "POST" and not request.GET
    return route in LOOK_UP_ROUTES and not is_empty_box and is_exposed(request) and request.user.is_anonymous


def _is_large(request: HttpRequest) -> bool:
    """Whether the request may hold a large log, as even a small packed file can."""
    if body_length(request) > LARGE_BYTES:
        return True
    if request.content_type != "multipart/form-data":
        return False
    return any(is_packed(file.open()) for _, files in request.FILES.lists() for file in files)

"""The middleware that lets a replica answer the requests which only read."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.core.exceptions import MiddlewareNotUsed
from django.http import HttpRequest, HttpResponseBase

from kb.faults import DATABASE_FAULTS
from kb.operating import replica
from kb.operating.throttling import (
    MATCHING_ROUTES,
)
from kb.views.access import route_name

View = Callable[..., HttpResponseBase]

# The CSV and Markdown lists are left out: they stream, so they could not start again on the primary.
_BROWSING = {"browse", "browse_atom", "bug", "erratum", "fix", "heat_map", "release", "upgrade"}
_BROWSING |= {"api:bugs", "api:bug", "api:verdict"}


class ReplicaReads:
    """Runs a view against the replica. If the replica fails, Django runs the view again as usual.

    It must be the last middleware, because it calls the view itself.
    """

    def __init__(self, get_response: View) -> None:
        if replica.REPLICA not in settings.DATABASES:
            raise MiddlewareNotUsed
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        return self.get_response(request)

    def process_view(
        self, request: HttpRequest, view: View, args: Any, named: Any
    ) -> HttpResponseBase | None:
        route = route_name(request)
        only_reads = route in MATCHING_ROUTES or (route in _BROWSING and request.method in ("GET", "HEAD"))
        if not only_reads or replica.monitor.state() != replica.ReplicaState.CURRENT:
            return None
        try:
            with replica.reading():
                response = view(request, *args, **named)
        except DATABASE_FAULTS as error:
            replica.give_up(error)
            return None
        response["Server-Timing"] = replica.REPLICA
        return response

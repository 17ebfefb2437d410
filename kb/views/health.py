"""GET /healthz: whether this server can answer requests."""

from collections.abc import Callable
from pathlib import Path

from django.conf import settings
from django.db import Error, connection
from django.http import HttpRequest, HttpResponseBase, JsonResponse

from kb.models import Bug
from kb.operating import replica

View = Callable[[HttpRequest], HttpResponseBase]


def health_check(get_response: View) -> View:
    """The middleware that answers /healthz.

    It comes first, since a load balancer asks by IP address, over plain HTTP, with no account.
    """

    def check(request: HttpRequest) -> HttpResponseBase:
        if request.path_info != "/healthz":
            return get_response(request)
        # Restarting a server would not mend its database, so a liveness probe does not check that.
        return _reply({"status": "alive"}, 200) if "live" in request.GET else _health()

    return check


def _health() -> JsonResponse:
    try:
        Bug.objects.exists()
        # SQLite goes on writing to a file that has been deleted.
        if connection.vendor == "sqlite":
            Path(connection.settings_dict["NAME"]).stat()
        findings = {"replica": replica.monitor.state()} if replica.REPLICA in settings.DATABASES else {}
    except (Error, OSError):
        return _reply({"status": "the database does not answer"}, 503)
    return _reply({"status": "ok", **findings}, 200)


def _reply(findings: dict[str, str], status: int) -> JsonResponse:
    return JsonResponse(findings, status=status, headers={"Cache-Control": "no-store"})

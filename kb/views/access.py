"""Tells where a request comes from and goes to, and decides whether reading needs a sign-in."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponseBase, JsonResponse

from kb.accounts.middleware import is_from_a_program
from kb.environment import is_address, is_loopback


def route_name(request: HttpRequest) -> str:
    return request.resolver_match.view_name if request.resolver_match else ""


def is_exposed(request: HttpRequest) -> bool:
    """Whether other machines can reach the site, or this request came from one."""
    proxied = "HTTP_X_FORWARDED_FOR" in request.META or "HTTP_FORWARDED" in request.META
    return settings.EXPOSED or proxied or not is_loopback(request.META.get("REMOTE_ADDR", ""))


def client_address(request: HttpRequest) -> str:
    """Returns the caller's IP address.

    Each of our KB_PROXIES adds the address that called it to X-Forwarded-For. Earlier entries can be forged.
    """
    forwarded = [each.strip() for each in request.META.get("HTTP_X_FORWARDED_FOR", "").split(",")]
    hops = [*filter(None, forwarded), request.META.get("REMOTE_ADDR", "")]
    address = hops[max(len(hops) - 1 - settings.PROXIES, 0)]
    return str(address if is_address(address) else hops[-1])


class ReadingGate(LoginRequiredMiddleware):
    """Requires a sign-in on an exposed site that is not public, except for `login_not_required` views."""

    def process_view(self, request: HttpRequest, *view: Any) -> HttpResponseBase | None:
        if settings.PUBLIC or not is_exposed(request):
            return None
        return super().process_view(request, *view)

    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        if is_from_a_program(request) and not request.path.endswith("/docs"):
            detail = "Sign in, or send an API token as 'Authorization: Bearer TOKEN'."
            return JsonResponse({"detail": detail}, status=401, headers={"WWW-Authenticate": "Bearer"})
        return super().handle_no_permission(request, view_func)

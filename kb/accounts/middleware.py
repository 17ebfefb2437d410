from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase, JsonResponse

from kb.accounts.credentials import owner_of_token


def is_from_a_program(request: HttpRequest) -> bool:
    """Whether the request is for the API or /mcp, which take tokens and refuse in JSON."""
    return request.path_info.startswith("/api/") or request.path_info == "/mcp"


def bearer_token(request: HttpRequest) -> str | None:
    """Returns the token that was sent.

    It opens the API, and pages for reading only, such as feeds and CSV.
    """
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    accepted = is_from_a_program(request) or request.method in ("GET", "HEAD")
    return secret.strip() if accepted and scheme.lower() == "bearer" else None


class TokenMiddleware:
    """Makes a token's owner the request's user."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if (secret := bearer_token(request)) is not None:
            if not (owner := owner_of_token(secret)):
                refusal = {"detail": "This token is unknown or has been revoked."}
                return JsonResponse(refusal, status=401, headers={"WWW-Authenticate": "Bearer"})
            request.user = owner
        return self.get_response(request)


def tries_no_password(request: HttpRequest, credentials: dict[str, object] | None) -> bool:
    """Whether this is a company sign-in. It has no name, so a lockout would hit everyone behind one proxy."""
    return "nonce" in (credentials or {})

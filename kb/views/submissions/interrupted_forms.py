"""Holds a form that cannot be saved yet: its sign-in or its CSRF token has expired, or it deletes something.

The server stores nothing. The reply is a page with the form's fields hidden in it, which sends them to the
same address once the person has signed in or confirmed.
"""

import json
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.forms import AuthenticationForm
from django.core.exceptions import BadRequest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.middleware.csrf import CsrfViewMiddleware
from django.shortcuts import render
from django.urls import reverse
from django.utils.cache import add_never_cache_headers

from kb.accounts.middleware import is_from_a_program
from kb.limits import LOG_LIMIT, REQUEST_LIMIT
from kb.views import error_replies

View = Callable[..., HttpResponseBase]

# The name of a button that deletes. Its value is the question, which begins with a verb.
_QUESTION = "ask_first"
_PREFIX = "held"
_FILES = f"{_PREFIX}-files"


class InterruptedFormMiddleware:
    """Holds interrupted forms. It must come after the CSRF check, and before any check for a sign-in."""

    def __init__(self, get_response: View) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self.get_response(request)
        if response.status_code == 405 and not is_from_a_program(request):
            return _wrong_method_page(request, response["Allow"])
        if not _asks_for_sign_in(response) or request.user.is_authenticated:
            return response
        if "HX-Request" in request.headers:
            return _signed_out_notice(request)
        if request.method == "POST" and _is_form_of_ours(request):
            return _sign_in_page(request, AuthenticationForm(request, prefix=_PREFIX))
        return response

    def process_view(self, request: HttpRequest, *view: Any) -> HttpResponseBase | None:
        if request.method != "POST" or is_from_a_program(request) or not _is_form_of_ours(request):
            return None
        _restore_files(request)
        if request.POST.get(f"{_PREFIX}-username") and request.user.is_anonymous:
            # The paste box is exempt from the check for CSRF, but signing in through it must not be.
            if refusal := CsrfViewMiddleware(self.get_response).process_view(request, self, (), {}):
                return refusal
            form = AuthenticationForm(request, request.POST, prefix=_PREFIX)
            if not form.is_valid():
                return _sign_in_page(request, form)
            login(request, form.get_user())
        if (question := request.POST.get(_QUESTION)) and request.user.is_authenticated:
            return _question_page(request, question)
        _drop_own_fields(request)
        return None


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Answers a wrong CSRF token. Signing in, in any tab, outdates the tokens of all open pages."""
    if is_from_a_program(request) or not _is_form_of_ours(request):
        return error_replies.foreign_form(request)
    if "HX-Request" in request.headers:
        return _signed_out_notice(request)
    return _page(request, "submissions/stale.html", 403)


def _asks_for_sign_in(response: HttpResponseBase) -> bool:
    target = urlsplit(response.get("Location", ""))
    return target.query.startswith("next=") and target.path in (reverse("login"), reverse("admin:login"))


def _is_form_of_ours(request: HttpRequest) -> bool:
    """Whether one of our pages sent the form.

    Another site's is never held, as one click would then save it.
    """
    if int(request.META.get("CONTENT_LENGTH") or 0) > REQUEST_LIMIT:
        return False
    if origin := request.headers.get("Origin"):
        return origin in (settings.SITE_URL, f"{request.scheme}://{request.get_host()}")
    return "csrfmiddlewaretoken" in request.POST


def _wrong_method_page(request: HttpRequest, allowed: str) -> HttpResponse:
    response = render(request, "submissions/wrong_method.html", status=405)
    response["Allow"] = allowed
    return response


def _signed_out_notice(request: HttpRequest) -> HttpResponse:
    """Tells htmx that the sign-in has expired. On seeing the header, site.js sends the form the plain way."""
    response = render(request, "submissions/_signed_out.html", status=403)
    response["HX-Reselect"] = ".notice"
    response["KB-Signed-Out"] = "true"
    return response


def _sign_in_page(request: HttpRequest, form: AuthenticationForm) -> HttpResponse:
    return _page(
        request, "submissions/sign_in.html", 403, form=form, company_sign_in=bool(settings.OIDC_ISSUER)
    )


def _question_page(request: HttpRequest, text: str) -> HttpResponse:
    question, mark, consequence = text.rpartition("? ") if "? " in text else (text, "", "")
    came_from = request.headers.get("Referer", "")
    return _page(
        request,
        "submissions/question.html",
        200,
        without=_QUESTION,
        question=question + mark.strip(),
        consequence=consequence,
        verb=question.partition(" ")[0],
        back=came_from if came_from.startswith(request.build_absolute_uri("/")) else reverse("home"),
    )


def _page(
    request: HttpRequest, template: str, status: int, without: str = "", **context: Any
) -> HttpResponse:
    fields = [
        (name, value)
        for name, values in request.POST.lists()
        if name not in ("csrfmiddlewaretoken", without)
        and not (name.startswith(f"{_PREFIX}-") or "password" in name)
        for value in values
    ]
    files = list(_packed_files(request))
    context |= {
        "held": [*fields, *files],
        "typed": [value for _, value in fields if len(value.split(maxsplit=1)) > 1],
        "has_lost_files": bool(request.FILES) and not files,
    }
    response = render(request, template, context, status=status)
    add_never_cache_headers(response)
    return response


def _packed_files(request: HttpRequest) -> Iterator[tuple[str, str]]:
    """Yields the files as one hidden text field, if they fit, because a page cannot fill a file field."""
    files = [(name, file) for name, chosen in request.FILES.lists() for file in chosen]
    if _FILES in request.POST:
        yield _FILES, str(request.POST[_FILES])
    elif files and sum(file.size or 0 for _, file in files) <= LOG_LIMIT:
        packed = [(name, file.name, b64encode(b"".join(file.chunks())).decode()) for name, file in files]
        yield _FILES, json.dumps(packed)


def _restore_files(request: HttpRequest) -> None:
    try:
        for name, file_name, content in json.loads(request.POST.get(_FILES, "[]")):
            request.FILES.appendlist(name, SimpleUploadedFile(file_name, b64decode(content)))
    except (ValueError, TypeError) as error:
        raise BadRequest from error


def _drop_own_fields(request: HttpRequest) -> None:
    """Removes the sign-in fields that were added to the form, so that no view can show the password back."""
    if own := [name for name in request.POST if name.startswith(f"{_PREFIX}-")]:
        fields = request.POST.copy()
        for name in own:
            del fields[name]
        request.POST = fields  # type: ignore[assignment]

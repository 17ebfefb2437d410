"""Saves a form once, however often it is sent: a double click gets the reply to the first click.

Each rendering of a page has its own masked CSRF token, so two requests with equal fields are one submission.
A reply may hold a new API token or a session cookie. It is stored encrypted, under a key that only the same
submission yields.
"""

import hashlib
import json
import time
from base64 import urlsafe_b64encode
from collections.abc import Callable
from contextlib import ExitStack
from datetime import timedelta
from typing import Any

from cryptography.fernet import Fernet
from django.conf import settings
from django.db import IntegrityError, connection, transaction
from django.db.models import Q
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils import timezone
from django.utils.crypto import salted_hmac

from kb.models.submissions import Submission

View = Callable[..., HttpResponseBase]

_REPLY_LIFE = timedelta(minutes=1)
# After this long, the process that was saving the form is taken to have died.
_CLAIM_LIFE = timedelta(minutes=10)
_PATIENCE_SECONDS, _POLL_SECONDS = 30, 0.05


class RepeatedFormMiddleware:
    """Replays the reply to a repeated form. It must come before the middleware that sets cookies."""

    def __init__(self, get_response: View) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        with ExitStack() as request.META["kb.saving"]:
            response = self.get_response(request)
        if claim := request.META.get("kb.claim"):
            claim.settle(request, response)
        return response

    def process_view(self, request: HttpRequest, view: View, *arguments: Any) -> HttpResponseBase | None:
        # Matching and htmx's previews only read, and must not wait for a writer.
        only_reads = getattr(view, "csrf_exempt", False) or "HX-Request" in request.headers
        if request.method != "POST" or only_reads or "csrfmiddlewaretoken" not in request.POST:
            return None
        claim = _Claim(_digest_of_form(request), request.COOKIES.get(settings.CSRF_COOKIE_NAME, ""))
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not claim.take():
            if reply := claim.earlier_reply():
                return reply
            if time.monotonic() > deadline:
                return render(request, "submissions/still_saving.html", status=409)
            time.sleep(_POLL_SECONDS)
        request.META["kb.claim"] = claim
        request.META["kb.saving"].enter_context(connection.execute_wrapper(claim.note_writes))
        return None


class _Claim:
    """The right to save one submission from one browser. A browser is recognised by its CSRF cookie."""

    def __init__(self, form_digest: str, cookie: str) -> None:
        def derived(purpose: str, text: str) -> bytes:
            return salted_hmac(f"kb.submission.{purpose}", text, algorithm="sha256").digest()

        self._form_digest = form_digest
        self._key = derived("key", form_digest + cookie).hex()
        self._browser = derived("browser", cookie).hex()
        self._cipher = Fernet(urlsafe_b64encode(derived("cipher", form_digest + cookie)))
        self._rows = Submission.objects.filter(key=self._key)
        self._has_written = False

    def take(self) -> bool:
        """Takes the claim. Returns False if the same submission is being saved, or just was."""
        now = timezone.now()
        if self._rows.filter(expires__gt=now).exists():
            return False
        # After "Ignore" and "Stop ignoring", a second "Ignore" is no repeat.
        superseded = Q(browser=self._browser, reply__isnull=False) & ~Q(key=self._key)
        try:
            with transaction.atomic():
                Submission.objects.filter(Q(expires__lte=now) | superseded).delete()
                Submission.objects.create(key=self._key, browser=self._browser, expires=now + _CLAIM_LIFE)
        except IntegrityError:
            return False
        return True

    def earlier_reply(self) -> HttpResponse | None:
        sealed = self._rows.values_list("reply", flat=True).first()
        return _unpacked(self._cipher.decrypt(bytes(sealed))) if sealed else None

    def note_writes(self, execute: Callable[..., Any], sql: str, *arguments: Any) -> Any:
        self._has_written |= sql.startswith(("INSERT", "UPDATE", "DELETE"))
        return execute(sql, *arguments)

    def settle(self, request: HttpRequest, response: HttpResponseBase) -> None:
        """Stores the reply for repeats, unless the form saved nothing.

        A wrong password must count each time.
        """
        is_accepted = response.status_code in (302, 303) or (
            response.status_code == 200 and request.user.is_authenticated
        )
        if not (self._has_written and is_accepted and isinstance(response, HttpResponse)):
            self._rows.delete()
            return
        self._remember(response)
        # Signing in replaces the CSRF cookie, and the second click may already carry the new one.
        cookie = response.cookies.get(settings.CSRF_COOKIE_NAME)
        if cookie and cookie.value != request.COOKIES.get(cookie.key):
            _Claim(self._form_digest, cookie.value)._remember(response)

    def _remember(self, response: HttpResponse) -> None:
        reply = self._cipher.encrypt(_packed(response))
        Submission(self._key, self._browser, reply, timezone.now() + _REPLY_LIFE).save()


def _digest_of_form(request: HttpRequest) -> str:
    """Digests the fields rather than the body, since a browser picks new multipart boundaries each time."""
    digest = hashlib.sha256(repr((request.get_full_path(), list(request.POST.lists()))).encode())
    for name, files in request.FILES.lists():
        for file in files:
            digest.update(repr((name, file.name, file.size)).encode())
            for chunk in file.chunks():
                digest.update(chunk)
            file.seek(0)
    return digest.hexdigest()


def _packed(response: HttpResponse) -> bytes:
    cookies = [cookie.OutputString() for cookie in response.cookies.values()]
    head = json.dumps([response.status_code, dict(response.headers), cookies])
    return head.encode() + b"\n" + response.content


def _unpacked(packed: bytes) -> HttpResponse:
    head, _, content = packed.partition(b"\n")
    status, headers, cookies = json.loads(head)
    response = HttpResponse(content, status=status, headers=headers)
    for cookie in cookies:
        response.cookies.load(cookie)
    return response

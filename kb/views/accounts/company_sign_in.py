"""Sends a person to the company's OpenID Connect provider, and handles their return."""

import logging

import jwt
import requests
from django.contrib import messages
from django.core.exceptions import SuspiciousOperation
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from mozilla_django_oidc import views

from kb.accounts.oidc import provider_setting

logger = logging.getLogger(__name__)


class _RedirectToProvider(views.OIDCAuthenticationRequestView):  # type: ignore[misc]
    get_settings = staticmethod(provider_setting)


class _ReturnFromProvider(views.OIDCAuthenticationCallbackView):  # type: ignore[misc]
    def login_failure(self) -> HttpResponse:
        return _failed(self.request, "Company sign-in did not admit you. Try again, or ask an administrator.")


def company_sign_in_step(request: HttpRequest, returning: bool) -> HttpResponse:
    try:
        response: HttpResponse = (_ReturnFromProvider if returning else _RedirectToProvider).as_view()(
            request
        )
    except requests.RequestException as error:
        logger.warning("The sign-in provider failed: %s", error)
        return _failed(request, "The company's sign-in service could not be reached, or refused this site.")
    except (SuspiciousOperation, jwt.PyJWTError) as error:
        logger.warning("A company sign-in was refused: %s", error)
        return _failed(request, "The reply from the company's sign-in service was not valid. Try again.")
    return response


def _failed(request: HttpRequest, message: str) -> HttpResponse:
    messages.error(request, message)
    return redirect("login")

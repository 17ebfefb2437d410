"""Company sign-in through OpenID Connect. Needs the `oidc` extra."""

import logging
import re
from datetime import timedelta
from functools import cache
from typing import Any

import jwt
import requests
from django.conf import settings
from django.http import HttpRequest
from mozilla_django_oidc.auth import OIDCAuthenticationBackend
from mozilla_django_oidc.utils import import_from_settings

from kb.accounts.company_membership import GOOGLE_ISSUERS, Claims, why_not_a_member
from kb.models import User

logger = logging.getLogger(__name__)

# How far the provider's clock may be from ours.
_CLOCK_DRIFT = timedelta(minutes=2)
_ENDPOINTS = {
    "OIDC_OP_AUTHORIZATION_ENDPOINT": "authorization_endpoint",
    "OIDC_OP_TOKEN_ENDPOINT": "token_endpoint",
    "OIDC_OP_USER_ENDPOINT": "userinfo_endpoint",
    "OIDC_OP_JWKS_ENDPOINT": "jwks_uri",
}


@cache
def _provider(issuer: str) -> Claims:
    address = f"{issuer.rstrip('/')}/.well-known/openid-configuration"
    reply = requests.get(address, timeout=settings.OIDC_TIMEOUT)
    reply.raise_for_status()
    return dict(reply.json())


def provider_setting(name: str, *default: object) -> Any:
    """Returns one of the library's settings, with the endpoints taken from the provider's own description."""
    if name in _ENDPOINTS:
        return _provider(settings.OIDC_ISSUER)[_ENDPOINTS[name]]
    return import_from_settings(name, *default)


class CompanyBackend(OIDCAuthenticationBackend):  # type: ignore[misc]
    """Knows people by the provider's subject. An email address can be reassigned, so it opens no account."""

    get_settings = staticmethod(provider_setting)

    def __init__(self) -> None:
        # Django makes a backend for each request, and those must not depend on the provider being up.
        self.UserModel = User

    def authenticate(self, request: HttpRequest | None, **credentials: Any) -> Any:
        if not credentials.get("nonce"):
            return None
        super().__init__()
        return super().authenticate(request, **credentials)

    def get_payload_data(self, token: str, key: Any) -> Claims:
        """Returns the ID token's claims, if it is signed, current, from the provider and for this site."""
        issuer = _provider(settings.OIDC_ISSUER)["issuer"]
        return jwt.decode(
            token,
            key,
            algorithms=[settings.OIDC_RP_SIGN_ALGO],
            audience=settings.OIDC_RP_CLIENT_ID,
            issuer=GOOGLE_ISSUERS if issuer in GOOGLE_ISSUERS else issuer,
            leeway=_CLOCK_DRIFT,
            options={"require": ["exp", "sub"]},
        ) | {"iss": issuer}

    def get_userinfo(self, access_token: str, id_token: str, payload: Claims) -> Claims:
        return dict(super().get_userinfo(access_token, id_token, payload) | payload)

    def verify_claims(self, claims: Claims) -> bool:
        domain = settings.OIDC_EMAIL_DOMAIN
        if domain not in ("", "*") and (reason := why_not_a_member(claims, domain)):
            logger.warning("A company sign-in was refused: %s", reason)
            return False
        return bool(claims.get("sub"))

    def filter_users_by_claims(self, claims: Claims) -> list[User]:
        return list(User.objects.filter(oidc_subject=_subject(claims)))

    def create_user(self, claims: Claims) -> User:
        wanted = claims.get("preferred_username") or claims.get("email") or claims["sub"]
        username = stem = re.sub(r"[^\w.@+-]", "-", str(wanted))[:140]
        number = 1
        while User.objects.filter(username__iexact=username).exists():
            number += 1
            username = f"{stem}-{number}"
        return User.objects.create_user(
            username,
            email=str(claims.get("email", ""))[:254],
            first_name=str(claims.get("given_name", ""))[:150],
            last_name=str(claims.get("family_name", ""))[:150],
            oidc_subject=_subject(claims),
        )

    def get_user(self, user_id: int) -> User | None:
        return User.objects.filter(pk=user_id, is_active=True).first()


def _subject(claims: Claims) -> str:
    """Returns the subject with its issuer, since subjects are unique only within one issuer."""
    return f"{claims['iss']} {claims['sub']}"

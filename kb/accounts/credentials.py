"""Secrets that are shown once and kept only as digests: API tokens and invitation links."""

import hashlib
import secrets
from contextlib import suppress
from datetime import timedelta

from django.db import OperationalError
from django.urls import reverse
from django.utils import timezone

from kb.models.accounts import Invitation, Role, Token, User

TOKEN_PREFIX = "kbt_"
INVITATION_LIFE = timedelta(days=7)


def _digest(secret: str) -> str:
    """Returns a secret's SHA-256. A fast hash is enough, since these secrets are random."""
    return hashlib.sha256(secret.encode()).hexdigest()


def create_token(user: User, name: str) -> tuple[Token, str]:
    secret = TOKEN_PREFIX + secrets.token_hex(24)
    return user.tokens.create(name=name, digest=_digest(secret)), secret


def owner_of_token(secret: str) -> User | None:
    token = Token.objects.select_related("user").filter(digest=_digest(secret), user__is_active=True).first()
    if not token:
        return None
    # By the day, so that reading through the API seldom waits for a writer.
    if token.last_used != (today := timezone.localdate()):
        with suppress(OperationalError):  # Reading goes on when the disk is full.
            Token.objects.filter(pk=token.pk).update(last_used=today)
    return token.user


def invite(user: User | None) -> str:
    """Returns the path of a new one-time link. It replaces that person's earlier ones."""
    secret = secrets.token_urlsafe(24)
    Invitation.objects.filter(user=user).delete()
    Invitation.objects.create(user=user, digest=_digest(secret), expires=timezone.now() + INVITATION_LIFE)
    return reverse("welcome", args=[secret])


def invite_first_administrator() -> str | None:
    """Returns the path of a link that creates an administrator, or None if there is one."""
    return None if _has_administrator() else invite(None)


def open_invitation(secret: str) -> Invitation | None:
    invitation = Invitation.objects.filter(digest=_digest(secret), expires__gt=timezone.now()).first()
    if not invitation:
        return None
    usable = invitation.user.is_active if invitation.user else not _has_administrator()
    return invitation if usable else None


def _has_administrator() -> bool:
    return User.objects.filter(role=Role.ADMINISTRATOR, is_active=True).exists()

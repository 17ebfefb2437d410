from typing import Any, ClassVar

from django.contrib.auth import SESSION_KEY
from django.contrib.auth import models as auth
from django.contrib.sessions.models import Session
from django.db import models, transaction
from django.utils import timezone


class Role(models.TextChoices):
    """Each role can do all that those before it can."""

    READER = "reader"
    EDITOR = "editor"
    QA = "qa", "QA"
    ADMINISTRATOR = "administrator"


_EDITING = {"kb.change_bug", "kb.add_run"}
_PERMISSIONS: dict[str, set[str]] = {
    Role.READER: set(),
    Role.EDITOR: _EDITING,
    Role.QA: _EDITING | {"kb.add_verification"},
}


class UserManager(auth.UserManager["User"]):
    use_in_migrations = False

    def create_superuser(self, *args: Any, **fields: Any) -> "User":
        return super().create_superuser(*args, role=Role.ADMINISTRATOR, **fields)


class User(auth.AbstractUser):
    role = models.CharField(max_length=20, choices=Role, default=Role.READER)
    reads_restricted = models.BooleanField(
        "reads restricted records", default=False, help_text="Administrators always do."
    )
    oidc_subject = models.TextField(blank=True, editable=False)

    objects: ClassVar[UserManager] = UserManager()

    class Meta:
        permissions = [
            ("view_restricted", "Can read restricted records"),
            ("administer", "Can manage people and trackers, and purge secrets"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["oidc_subject"], condition=~models.Q(oidc_subject=""), name="one_account_a_subject"
            )
        ]

    def __str__(self) -> str:
        return self.get_full_name() or self.username

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.is_staff = self.is_superuser = self.role == Role.ADMINISTRATOR
        may_switch = "is_active" in (kwargs.get("update_fields") or ["is_active"])
        with transaction.atomic():
            # Reactivating ends access too, in case the account was deactivated without this method.
            if may_switch and User.objects.filter(pk=self.pk, is_active=not self.is_active).exists():
                self._end_access()
            super().save(*args, **kwargs)

    def _end_access(self) -> None:
        """Deletes whatever would let its holder in as this person without signing in anew."""
        self.tokens.all().delete()
        self.invitations.all().delete()
        for session in Session.objects.filter(expire_date__gt=timezone.now()):
            if session.get_decoded().get(SESSION_KEY) == str(self.pk):
                session.delete()

    def has_perm(self, perm: str, obj: Any = None) -> bool:
        """Permissions follow from the account's own row, so asking costs no query."""
        if not self.is_active:
            return False
        if self.role == Role.ADMINISTRATOR:
            return True
        return self.reads_restricted if perm == "kb.view_restricted" else perm in _PERMISSIONS[self.role]


class Token(models.Model):
    """A personal API token. Only its digest is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=200, help_text="What will use it, such as “nightly CI”.")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created = models.DateTimeField(auto_now_add=True)
    last_used = models.DateField(null=True, editable=False)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name


class Invitation(models.Model):
    """A one-time link that sets its user's password or, with no user, creates the first administrator."""

    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="invitations")
    digest = models.CharField(max_length=64, unique=True)
    expires = models.DateTimeField()

    def __str__(self) -> str:
        return f"Invitation for {self.user or 'the first administrator'}"

"""A person's address for news. Nothing but a request to confirm it goes to an unconfirmed one."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from kb.models import User
from kb.models.deliveries import Mailbox
from kb.models.runs import new_key

_REQUESTS_AN_HOUR = 5
_REPEAT_AFTER = timedelta(minutes=5)


class TooManyRequestsError(Exception):
    pass


def is_mail_set_up() -> bool:
    return bool(settings.EMAIL_HOST)


def mailbox_of(user: User) -> Mailbox:
    """Returns the user's mailbox. A new one has the account's address, which company sign-in vouched for."""
    first = {"address": user.email, "confirmed": bool(user.email), "site": "http://localhost:8000"}
    return Mailbox.objects.get_or_create(user=user, defaults=first)[0]


@transaction.atomic
def set_address(user: User, address: str, site: str) -> Mailbox:
    """Changes the address, and mails a request to confirm it. An empty address turns mail off.

    Anyone can type any address, so those requests are rationed.
    """
    mailbox = Mailbox.objects.select_for_update().get(pk=mailbox_of(user).pk)
    requests, now = mailbox.mails.filter(bulletin=None), timezone.now()
    is_new = address != mailbox.address
    if is_new:
        mailbox.mails.update(due=None, error="")
        mailbox.address, mailbox.confirmed = address, bool(address) and address == user.email
        mailbox.confirm_key, mailbox.stop_key = new_key(), new_key()
    mailbox.site = site
    mailbox.save()
    was_just_asked = not is_new and requests.filter(created__gt=now - _REPEAT_AFTER).exists()
    if address and not mailbox.confirmed and not was_just_asked:
        if requests.filter(created__gt=now - timedelta(hours=1)).count() >= _REQUESTS_AN_HOUR:
            raise TooManyRequestsError("Too many addresses were tried. Try again in an hour.")
        mailbox.mails.create()
    return mailbox

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.crypto import salted_hmac
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from kb.accounts.credentials import invite
from kb.accounts.forms import NewPersonForm, PersonForm
from kb.accounts.guards import UserRequest, needs
from kb.models import User
from kb.models.history import PurgedSecret
from kb.writing import Author
from kb.writing.purging import PurgeError, count_copies, purge


@needs("kb.administer")
@never_cache
def people(request: UserRequest) -> HttpResponse:
    form = NewPersonForm(request.POST or None)
    if form.is_valid():
        return _invited(request, form.save())
    name = request.GET.get("name", "").replace("\0", "")
    found = User.objects.filter(
        Q(username__icontains=name) | Q(first_name__icontains=name) | Q(last_name__icontains=name)
    )
    page = Paginator(found.order_by("-is_active", "username"), 100).get_page(request.GET.get("page"))
    return render(request, "accounts/people.html", {"form": form, "page": page, "name": name})


@needs("kb.administer")
def person(request: UserRequest, pk: int) -> HttpResponse:
    user = get_object_or_404(User, pk=pk)
    form = PersonForm(request.POST or None, instance=user, administrator=request.user)
    if form.is_valid():
        messages.success(request, f"{form.save()} is saved.")
        return redirect("people")
    return render(request, "accounts/person.html", {"form": form, "person": user})


@needs("kb.administer")
@never_cache
@require_POST
def invite_again(request: UserRequest, pk: int) -> HttpResponse:
    return _invited(request, get_object_or_404(User, pk=pk, is_active=True))


def _invited(request: UserRequest, user: User) -> HttpResponse:
    link = request.build_absolute_uri(invite(user))
    return render(request, "accounts/invited.html", {"person": user, "link": link})


class PurgeForm(forms.Form):
    secret = forms.CharField(
        widget=forms.Textarea({"rows": 3, "class": "mono", "autocomplete": "off", "spellcheck": "false"}),
        help_text="Exactly as it was leaked. Its JSON-escaped and URL-encoded spellings are found too.",
    )


@needs("kb.administer")
@never_cache
@sensitive_post_parameters()
def purge_secret(request: UserRequest) -> HttpResponse:
    """Counts the copies of a secret, and purges them once that is confirmed.

    The confirming button carries a digest of the text that was counted, so no other text can be purged by it.
    """
    form, copies, counted = PurgeForm(request.POST or None), None, ""
    if form.is_valid():
        secret = form.cleaned_data["secret"]
        counted = salted_hmac("counted for a purge", secret, algorithm="sha256").hexdigest()
        try:
            if request.POST.get("confirm") == counted:
                purged = sum(purge(secret, Author.person(request.user)).values())
                messages.success(request, f"Purged. Records that held it: {purged}.")
                return redirect("purge")
            copies = count_copies(secret)
        except PurgeError as error:
            form.add_error("secret", str(error))
    purges = PurgedSecret.objects.values("purged", "author").distinct().order_by("-purged")[:20]
    context = {"form": form, "copies": copies, "counted": counted, "purges": purges}
    return render(request, "accounts/purge.html", context | {"has_changed": "confirm" in request.POST})

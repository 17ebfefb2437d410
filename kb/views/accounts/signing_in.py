from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import SetPasswordForm
from django.contrib.messages.views import SuccessMessageMixin
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.views.decorators.cache import never_cache

from kb.accounts.credentials import open_invitation
from kb.accounts.forms import FirstAdministratorForm


class SignIn(views.LoginView):
    template_name = "accounts/sign_in.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(**context, company_sign_in=bool(settings.OIDC_ISSUER))


class ChangePassword(SuccessMessageMixin[Any], views.PasswordChangeView):
    template_name = "accounts/password.html"
    success_url = reverse_lazy("account")
    success_message = "Your password is changed, and your other sessions are signed out."


@login_not_required
@never_cache
def welcome(request: HttpRequest, secret: str) -> HttpResponse:
    """Lets the holder of a one-time link set a password, or create the first administrator."""
    if invitation := open_invitation(secret):
        data = request.POST or None
        form = SetPasswordForm(invitation.user, data) if invitation.user else FirstAdministratorForm(data)
        if not form.is_valid():
            return render(request, "accounts/welcome.html", {"form": form, "invitation": invitation})
        with transaction.atomic():
            # Of two requests with one link, only the first deletes a row.
            if invitation.delete()[0]:
                login(request, form.save(), "django.contrib.auth.backends.ModelBackend")
                messages.success(request, "Your account is ready.")
                return redirect("home")
    return render(request, "accounts/link_used.html", status=404)


@login_not_required
def company_sign_in(request: HttpRequest, returning: bool = False) -> HttpResponse:
    if not settings.OIDC_ISSUER:
        raise Http404("Company sign-in is not set up.")
    from kb.views.accounts.company_sign_in import company_sign_in_step  # Its library is an optional extra.

    return company_sign_in_step(request, returning)

"""The rules for accounts, which the pages and the API share."""

from typing import Any

from django import forms
from django.contrib.auth.forms import UserCreationForm

from kb.merging_form import MergingForm
from kb.models.accounts import Role, Token, User


class FirstAdministratorForm(UserCreationForm[User]):
    class Meta:
        model = User
        fields = ["username"]
        help_texts = {"username": ""}

    def save(self, commit: bool = True) -> User:
        self.instance.role = Role.ADMINISTRATOR
        return super().save(commit)


class NewPersonForm(forms.ModelForm[User]):
    class Meta:
        model = User
        fields = ["username", "first_name", "last_name", "role", "reads_restricted"]
        help_texts = {"username": "Letters, digits and @ . + - _"}

    def clean_username(self) -> str:
        username: str = self.cleaned_data["username"]
        if User.objects.filter(username__iexact=username).exists():
            raise forms.ValidationError("Someone already has that username.")
        return username

    def save(self, commit: bool = True) -> User:
        self.instance.set_unusable_password()
        return super().save(commit)


class PersonForm(MergingForm[User]):
    class Meta:
        model = User
        fields = ["first_name", "last_name", "role", "reads_restricted", "is_active"]
        help_texts = {"is_active": "Turning this off ends their sign-ins, tokens and links for good."}

    def __init__(self, *args: Any, administrator: User, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.administrator = administrator

    def clean(self) -> None:
        super().clean()
        stays = self.cleaned_data.get("role") == Role.ADMINISTRATOR and self.cleaned_data.get("is_active")
        if self.instance == self.administrator and not stays:
            raise forms.ValidationError("Ask another administrator to do this, so that one always remains.")


class TokenForm(forms.ModelForm[Token]):
    class Meta:
        model = Token
        fields = ["name"]

from datetime import date, datetime
from typing import Any

from django import forms
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status

from kb.accounts.credentials import create_token, invite
from kb.accounts.forms import NewPersonForm, PersonForm, TokenForm
from kb.accounts.guards import UserRequest
from kb.api.auth import requires
from kb.api.problems import PROBLEMS
from kb.api.refusals import require_valid
from kb.models.accounts import Role, User
from kb.records import Name, Text
from kb.writing import Author
from kb.writing.purging import count_copies, purge

router = Router(tags=["accounts"], auth=requires())
_ADMINISTRATOR = requires("kb.administer")


class PersonChanges(Schema):
    first_name: Name = ""
    last_name: Name = ""
    role: Role = Role.READER
    reads_restricted: bool = False


class NewPerson(PersonChanges):
    username: Name


class PersonUpdate(PersonChanges):
    is_active: bool = True


class Person(NewPerson, PersonUpdate):
    id: int


class Invited(Schema):
    person: Person
    link: str = Field(description="Sets their password. It works once, for a week.")


class NewToken(Schema):
    name: Name


class TokenInfo(NewToken):
    id: int
    created: datetime
    last_used: date | None


class CreatedToken(Schema):
    token: TokenInfo
    secret: str = Field(description="Shown only this once.")


class PurgeRequest(Schema):
    secret: Text
    dry_run: bool = False


@router.get("/me", response={200: Person, **PROBLEMS})
def who_am_i(request: UserRequest) -> User:
    return request.user


@router.get("/tokens", response={200: list[TokenInfo], **PROBLEMS})
def list_tokens(request: UserRequest) -> Any:
    return request.user.tokens.all()


@router.post("/tokens", response={201: CreatedToken, **PROBLEMS})
def add_token(request: UserRequest, body: NewToken) -> Status[Any]:
    token, secret = create_token(request.user, require_valid(TokenForm(body.dict())).cleaned_data["name"])
    return Status(201, {"token": token, "secret": secret})


@router.delete("/tokens/{int:token_id}", response={204: None, **PROBLEMS})
def revoke_token(request: UserRequest, token_id: int) -> Status[None]:
    get_object_or_404(request.user.tokens, pk=token_id).delete()
    return Status(204, None)


@router.get("/people", response={200: list[Person], **PROBLEMS}, auth=_ADMINISTRATOR)
def list_people(request: UserRequest) -> Any:
    return User.objects.order_by("username")


@router.post("/people", response={201: Invited, **PROBLEMS}, auth=_ADMINISTRATOR)
def invite_person(request: UserRequest, body: NewPerson) -> Status[Any]:
    user = require_valid(NewPersonForm(body.dict())).save()
    return Status(201, {"person": user, "link": request.build_absolute_uri(invite(user))})


@router.patch("/people/{int:person_id}", response={200: Person, **PROBLEMS}, auth=_ADMINISTRATOR)
def change_person(request: UserRequest, person_id: int, body: PersonUpdate) -> User:
    """Fields that are left out stay as they are."""
    user = get_object_or_404(User, pk=person_id)
    data = forms.model_to_dict(user, PersonForm.Meta.fields) | body.dict(exclude_unset=True)
    return require_valid(PersonForm(data, instance=user, administrator=request.user)).save()


@router.post("/purge", response={200: dict[str, int], **PROBLEMS}, auth=_ADMINISTRATOR)
def purge_secret(request: UserRequest, body: PurgeRequest) -> dict[str, int]:
    """Remove a leaked secret from everywhere. The reply counts the records that held it, by kind."""
    return count_copies(body.secret) if body.dry_run else purge(body.secret, Author.person(request.user))

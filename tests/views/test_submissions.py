"""What every form gets: it is saved once, it outlives a sign-in, and deleting asks first."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.utils import timezone

from kb.accounts.credentials import create_token, invite
from kb.models import Bug, User
from kb.models.submissions import Submission
from kb.views.submissions import repeated_forms
from tests.accounts_fixtures import PASSWORD
from tests.pages import form_in

VERIFIED = {"result": "verified", "build": "1.2.5", "method": "manual"}
ERROR = "Error: attaching volume data to node worker failed: device /dev/xvdf is busy"


@pytest.fixture
def browser_of(add_user):
    """A client that, like a browser, must send its CSRF token."""

    def make(role=None):
        client = Client(enforce_csrf_checks=True, headers={"Origin": "http://testserver"})
        if role:
            client.user = add_user(role)
            client.force_login(client.user, "django.contrib.auth.backends.ModelBackend")
        return client

    return make


def expire(client):
    client.session.delete()


def signing_in(client, password=PASSWORD):
    return {"held-username": client.user.username, "held-password": password}


@pytest.mark.parametrize(
    ("address", "button", "typed", "count"),
    [
        ("/bugs/{}/verify/", "Record it", VERIFIED, lambda bug: bug.verifications.count()),
        ("/bugs/{}/comment/", "Comment", {"body": "Again."}, lambda bug: bug.comments.count()),
        ("/bugs/add/", "Add the bug", {"title": "Quota"}, lambda bug: Bug.objects.count() - 1),
        ("/account/", "Create a token", {"name": "CI"}, lambda bug: User.objects.get().tokens.count()),
        (
            "/people/",
            "Create the link",
            {"username": "new", "role": "qa"},
            lambda bug: User.objects.count() - 1,
        ),
    ],
)
def test_a_form_sent_twice_is_saved_once_and_answered_alike(
    browser_of, add_bug, address, button, typed, count
):
    client, bug = browser_of("administrator"), add_bug()
    form = form_in(client.get(address.format(bug.pk)), button)
    first, second = form.send(client, **typed), form.send(client, **typed)
    assert count(bug) == 1
    assert (second.status_code, second.get("Location")) == (first.status_code, first.get("Location"))
    assert second.content == first.content


def test_two_clicks_at_once_are_saved_once(transactional_db, browser_of, add_bug):
    client, bug = browser_of("qa"), add_bug()
    form = form_in(client.get(f"/bugs/{bug.pk}/verify/"), "Record it")

    def click(_):
        tab = browser_of()
        tab.cookies.update(client.cookies)
        try:
            return form.send(tab, **VERIFIED, log_file=SimpleUploadedFile("a.log", b"All is well."))[
                "Location"
            ]
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(click, range(4)))) == 1
    assert bug.verifications.get().evidence_log == "All is well."


@pytest.mark.parametrize("keeps_cookies", [True, False])
def test_a_second_click_on_an_invitation_signs_in_too(browser_of, add_user, keeps_cookies):
    client, late = browser_of(), browser_of()
    form = form_in(client.get(invite(add_user())), "Save and sign in")
    late.cookies.load({name: each.value for name, each in client.cookies.items()})
    passwords = dict.fromkeys(["new_password1", "new_password2"], "a long new passphrase")
    form.send(client, **passwords)
    second = client if keeps_cookies else late
    assert form.send(second, **passwords)["Location"] == "/"
    assert second.get("/account/").status_code == 200


def test_a_stored_reply_is_unreadable_and_only_for_its_browser(browser_of):
    client, other = browser_of("editor"), browser_of("editor")
    form = form_in(client.get("/account/"), "Create a token")
    secret = form.send(client, name="CI").context["secret"]
    assert secret.encode() not in bytes(Submission.objects.get().reply)
    other.get("/account/")
    assert secret not in form.send(other, name="CI").text


def test_the_same_words_are_saved_again_from_a_new_page_after_another_form_or_later(browser_of, add_bug):
    client, bug = browser_of("editor"), add_bug()
    for _ in range(2):
        form = form_in(client.get(f"/bugs/{bug.pk}/comment/"), "Comment")
        form.send(client, body="Again.")
    form.send(client, body="Something else.")
    form.send(client, body="Again.")
    Submission.objects.update(expires=timezone.now() - timedelta(seconds=1))
    form.send(client, body="Again.")
    assert bug.comments.filter(body="Again.").count() == 4
    assert Submission.objects.count() == 1


def test_nothing_is_kept_of_a_form_that_saved_nothing(browser_of):
    client = browser_of("editor")
    form_in(client.get("/bugs/add/"), "Preview").send(client, title="Quota")
    assert not Submission.objects.exists()


def test_a_repeat_gives_up_waiting_for_a_slow_first_click(browser_of, add_bug, monkeypatch):
    monkeypatch.setattr(repeated_forms, "_PATIENCE_SECONDS", 0)
    client, bug = browser_of("editor"), add_bug()
    form = form_in(client.get(f"/bugs/{bug.pk}/comment/"), "Comment")
    form.send(client, body="Again.")
    Submission.objects.update(reply=None)
    assert "still being saved" in form.send(client, body="Again.").text
    assert bug.comments.count() == 1


def test_a_form_and_its_file_outlive_the_sign_in_and_a_wrong_password(browser_of, add_bug):
    client, bug = browser_of("qa"), add_bug()
    form = form_in(client.get(f"/bugs/{bug.pk}/verify/"), "Record it")
    expire(client)
    steps = 'Ran "<it>" twice.\n\nThen & again.'
    held = form.send(client, **VERIFIED, steps=steps, log_file=SimpleUploadedFile("a.log", "Grüße".encode()))
    assert "no-store" in held["Cache-Control"]
    held = form_in(held, "Sign in and continue").send(client, **signing_in(client, "wrong guess"))
    assert "wrong guess" not in held.text
    assert not bug.verifications.exists()

    saved = form_in(held, "Sign in and continue").send(client, **signing_in(client))
    check = bug.verifications.get()
    assert (saved.url, check.steps, check.evidence_log) == (check.get_absolute_url(), steps, "Grüße")


def test_a_form_outlives_signing_in_again_in_another_tab(browser_of, add_bug):
    client, bug = browser_of("qa"), add_bug(verifications=[VERIFIED])
    form = form_in(client.get(bug.verifications.get().get_absolute_url()), "Retract this record")
    expire(client)
    form_in(client.get("/sign-in/"), "Sign in").send(client, username="qa-1", password=PASSWORD)
    form_in(form.send(client, reason="The wrong build."), "Send it again").send(client)
    assert bug.verifications.get().retraction == "The wrong build."


def test_a_visitor_signs_in_to_add_a_pasted_error(browser_of, add_user):
    client = browser_of()
    client.user = add_user("editor")
    held = form_in(client.post("/", {"text": ERROR}), "Sign in to add this as a known bug").send(client)
    draft = form_in(held, "Sign in and continue").send(client, **signing_in(client))
    assert form_in(draft, "Add the bug").fields["symptom"] == ERROR


def test_a_paste_outlives_the_sign_in_and_needs_a_token_to_sign_in(browser_of, add_bug, settings):
    settings.EXPOSED = True
    add_bug(title="Volumes stay attached", symptoms=[{"text": ERROR}])
    client = browser_of("reader")
    expire(client)
    client.post("/", {"text": ERROR} | signing_in(client))
    assert client.get("/").status_code == 302
    form = form_in(client.post("/", {"text": ERROR}), "Sign in and continue")
    assert "Volumes stay attached" in form.send(client, **signing_in(client)).text


def test_the_held_sign_in_locks_out_like_the_usual_one(browser_of, add_bug):
    client, bug = browser_of("editor"), add_bug()
    form = form_in(client.get(f"/bugs/{bug.pk}/comment/"), "Comment")
    expire(client)
    for password in [*"abcde", PASSWORD]:
        reply = form.send(client, body="Again.", **signing_in(client, password))
    assert (reply.status_code, bug.comments.count()) == (429, 0)


def test_what_another_site_sent_is_not_held(browser_of, add_bug):
    sent = {"body": "Planted text", "csrfmiddlewaretoken": "x" * 64}
    origin = {"Origin": "https://other.example.org"}
    reply = browser_of("editor").post(f"/bugs/{add_bug().pk}/comment/", sent, headers=origin)
    assert reply.status_code == 403
    assert "Planted" not in reply.text


def test_a_preview_says_that_the_sign_in_has_expired(client, db):
    reply = client.post("/bugs/preview/", {"field": "cause"}, headers={"HX-Request": "true"})
    assert "expired" in reply.text
    assert "<html" not in reply.text


def test_an_address_for_a_button_explains_itself(client_of, add_bug):
    reply = client_of().get(f"/bugs/{add_bug().pk}/hit/")
    assert (reply.status_code, reply["Allow"]) == (405, "POST")
    assert "Nothing was changed" in reply.text


def test_deleting_asks_first(browser_of):
    client = browser_of("reader")
    create_token(client.user, "Why? <b>")
    question = form_in(client.get("/account/"), "Revoke").send(client)
    assert "<h1>Revoke the token “Why? &lt;b&gt;”?</h1>" in question.text
    assert client.user.tokens.exists()
    form_in(question, "Revoke").send(client)
    assert not client.user.tokens.exists()

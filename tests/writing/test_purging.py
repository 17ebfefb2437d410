import io
import threading
from pathlib import Path

import pytest
from django.core.management import call_command
from django.db import connection

from kb.models import Bug, Change, Fix, Symptom
from kb.models.visibility import Operator
from kb.records import Advisory, PlatformRecord, ProductRecord, Record
from kb.search.lookup import match
from kb.writing import Author, edit, records_of, store, store_advisory
from kb.writing.products import store_platform, store_product
from kb.writing.purging import PurgeError, count_copies, purge
from tests.pages import form_in

# Nothing about its shape tells the redactor that it is a secret.
WORD = "quokkaplumtree"
SECRET = f'{WORD}/"ü'
ADMIN = Author("admin-1", by_hand=True)


def leaking(secret):
    return Record(
        id="7",
        title=f"Login with {secret} fails",
        body=f"Error: could not open the vault with {secret}",
        platforms=[secret],
        comments=[{"key": "1", "body": f"{'padding ' * 3000}{secret}", "restricted": True}],
        symptoms=[{"text": f"Error: could not open the vault with {secret}", "required": [secret]}],
        fixes=[{"url": f"https://forge.example.org/{secret}"}],
        errata=[{"name": "WSA-1", "title": secret}],
        verifications=[{"result": "failed", "steps": secret, "evidence_log": secret, "retraction": secret}],
    )


def everything():
    dump = io.StringIO()
    call_command("dumpdata", stdout=dump)
    return dump.getvalue()


@pytest.fixture
def bug(db):
    ((bug, _),) = store([leaking(SECRET)], ADMIN)
    escaped = f'{WORD}/\\"\\u00fc and ?key={WORD}%2F%22%C3%BC'
    return edit(bug, lambda record: record.but(title="Login fails", cause=escaped), ADMIN).bug


def test_no_table_and_no_index_keeps_the_secret(bug):
    assert match(WORD, Operator()).matches
    found = count_copies(SECRET)
    assert found.keys() >= {"bugs", "comments", "verifications", "changes", "symptoms", "fixes", "errata"}
    assert purge(SECRET, ADMIN) == found
    assert WORD not in everything()
    assert not match(WORD, Operator()).matches
    assert Symptom.objects.get().text == "Error: could not open the vault with (purged)"


def test_neither_an_import_nor_an_edit_brings_it_back(bug):
    purge(SECRET, ADMIN)
    store([leaking(SECRET), leaking(SECRET).but(id="8")], Author("import"))
    edit(bug, lambda record: record.but(workaround=f"Use {SECRET}."), ADMIN)
    assert WORD not in everything()
    assert bug.verifications.count() == 1


@pytest.mark.parametrize("leak", [SECRET, f"password={WORD}7"], ids=["purged", "redacted"])
def test_no_secret_enters_with_what_bugs_share(leak, client_of):
    purge(SECRET, ADMIN)
    details = dict.fromkeys(("name", "title", "severity", "product", "release"), leak)
    store_advisory(Advisory(**details, bugs=[("local", "7")]))
    store_product(ProductRecord(name=leak, aliases=[f"old {leak}"], releases=[{"version": f"1 {leak}"}]))
    store_platform(PlatformRecord(name=leak, aliases=[f"old {leak}"]))
    reply = client_of("administrator").post("/admin/kb/erratum/add/", {"name": "WSA-2", "title": leak})
    assert reply.status_code == 302
    assert WORD not in everything()


def assert_no_file_holds_the_secret():
    if connection.vendor == "sqlite":
        path = Path(connection.settings_dict["NAME"])
        contents = [file.read_bytes() for file in path.parent.glob(f"{path.name}*")]
    else:
        with connection.cursor() as cursor:
            cursor.execute("CHECKPOINT")
            cursor.execute(
                "SELECT pg_read_binary_file(pg_relation_filepath(oid)) FROM pg_class "
                "WHERE relname LIKE 'kb\\_%' AND relkind IN ('r', 'i')"
            )
            contents = [bytes(content) for (content,) in cursor.fetchall()]
    assert any(b"Login fails" in content for content in contents)
    assert not any(WORD.encode() in content for content in contents)


def test_two_addresses_that_differ_only_in_secrets_stay_two(add_bug):
    urls = [f"https://hooks.example.org/{secret}" for secret in ("first-secret", "other-secret")]
    bug = add_bug(fixes=[{"url": url} for url in urls])
    for url in urls:
        purge(url, ADMIN)
    assert len(records_of([bug])[0].fixes) == Fix.objects.exclude(url__contains="secret").count() == 2


@pytest.mark.parametrize("text", ["short", "inconclusive", "(purged)", "2024-03-01T"])
def test_a_purge_never_damages_records(db, text):
    check = {"result": "inconclusive", "performed": "2024-03-01T10:00:00Z"}
    store([Record(id="1", title="Kept", verifications=[check])], ADMIN)
    with pytest.raises(PurgeError):
        purge(text, ADMIN)
    assert Change.objects.get(field="verifications").new.items() >= check.items()


def test_the_page_counts_before_it_purges(bug, client_of):
    admin = client_of("administrator")
    counted = admin.post("/purge/", {"secret": SECRET})
    assert "Verifications" in counted.text
    assert WORD in Bug.objects.get().body
    assert form_in(counted, "Purge it everywhere").send(admin).status_code == 302
    assert admin.user.username in admin.get("/purge/").text
    assert WORD not in everything()


def test_only_the_text_that_was_counted_is_purged(bug, client_of):
    admin = client_of("administrator")
    confirmation = form_in(admin.post("/purge/", {"secret": SECRET}), "Purge it everywhere")
    recounted = confirmation.send(admin, secret="open the vault")
    assert "Nothing was purged" in recounted.text
    assert f"open the vault with {SECRET}" in Bug.objects.get().body
    form_in(recounted, "Purge it everywhere").send(admin)
    assert Bug.objects.get().body == f"Error: could not (purged) with {SECRET}"


KEY = "quokkaplumtreewombatpear"
LINE = f"Error: the nightly job could not open\n  the vault of the billing team with {KEY} and gave up"
TITLE = "Error: the nightly job could not open the vault of the billing team with "


@pytest.mark.parametrize("ending", ["…", "...", ""])
@pytest.mark.parametrize("kept", [4, 15, len(KEY) - 1])
def test_a_secret_that_a_title_cuts_through_goes_too_and_stays_out(db, kept, ending):
    record = Record(id="1", title=TITLE + KEY[:kept] + ending, body=LINE)
    store([record], ADMIN)
    assert count_copies(KEY) == purge(KEY, ADMIN)
    store([record.but(id="2")], Author("import"))
    assert KEY[:4] not in everything()
    assert {bug.title for bug in Bug.objects.all()} == {f"{TITLE}(purged){ending}"}


def test_the_title_that_the_form_makes_is_purged(client_of):
    editor = client_of("editor")
    symptom = f"Error: {'the vault is shut, ' * 6}so we tried {KEY} in vain"
    form_in(editor.post("/bugs/add/", {"draft": "", "symptom": symptom}), "Add the bug").send(editor)
    assert Bug.objects.get().title.endswith(f"{KEY[:16]}…")
    purge(KEY, ADMIN)
    assert KEY[:4] not in everything()
    assert not match(KEY[:16], Operator()).matches


def test_a_fragment_beside_an_ellipsis_goes_even_with_no_whole_copy_left(add_bug):
    add_bug(title=f"Cannot open it with {KEY[:9]}…", body=f"…{KEY[-9:]} was refused")
    purge(KEY, ADMIN)
    assert Bug.objects.values_list("title", "body").get() == (
        "Cannot open it with (purged)…",
        "…(purged) was refused",
    )


def test_words_that_only_begin_like_the_secret_stay(add_bug):
    add_bug(body="Error: the login to the database failed with production-4711-x")
    other = add_bug(title="Fails in production", body="Deploying to production...\nproduction-4711 is fine")
    assert purge("production-4711-x", ADMIN)["bugs"] == 1
    assert Bug.objects.values_list("title", "body").get(pk=other.pk) == (other.title, other.body)


def test_the_api_and_the_command_purge(bug, add_bug, client_of, monkeypatch):
    reply = client_of("administrator", token=True).post(
        "/api/v1/purge", {"secret": SECRET}, "application/json"
    )
    assert reply.json()["comments"] == 1
    add_bug(body="uses wombatpeartree")
    monkeypatch.setattr("sys.stdin", io.StringIO("wombatpeartree\n"))
    call_command("purge_secret", stdout=(output := io.StringIO()))
    assert output.getvalue() == "Purged from bugs: 1.\n"


def test_the_database_files_keep_no_copy_even_with_a_read_under_way(transactional_db, bug):
    reader = connection.copy()
    reader.inc_thread_sharing()
    with reader.cursor() as cursor:
        cursor.execute("BEGIN" if reader.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        cursor.execute("SELECT count(*) FROM django_migrations")
    closing = threading.Timer(1, reader.close)
    closing.start()
    purge(SECRET, ADMIN)
    closing.join()
    assert_no_file_holds_the_secret()

"""An erratum's id means the same in any letter case, wherever it is given."""

import pytest

from kb.editing.bugs import add_item
from kb.editing.refusals import RefusedError
from kb.importing.importer import Importer
from kb.importing.results import Refusal
from kb.models import Erratum
from kb.records import Advisory, ErratumRecord, Record
from kb.writing import Author, Outcome, store, store_advisory

pytestmark = pytest.mark.django_db
IMPORT = Author("import")


def bug(bug_id, *names):
    return Record(id=bug_id, title="Stalls", errata=[{"name": name} for name in names])


def covered():
    return sorted(Erratum.objects.values_list("name", "bug_errata__bug__external_id"))


def test_imports_keep_the_first_spelling():
    store([bug("A-1", "WSA-1", "wsa-1"), bug("A-2", "Wsa-1")], IMPORT)
    store([bug("A-3", "wsa-1")], IMPORT)
    assert covered() == [("WSA-1", "A-1"), ("WSA-1", "A-2"), ("WSA-1", "A-3")]
    assert store([bug("A-3", "wsa-1")], IMPORT)[0].outcome == Outcome.UNCHANGED


def test_an_advisory_describes_the_erratum_on_record():
    store([bug("A-1", "WSA-1")], IMPORT)
    store_advisory(Advisory(name="wsa-1", title="Widget update"))
    assert list(Erratum.objects.values_list("name", "title")) == [("WSA-1", "Widget update")]


def test_two_spellings_that_a_base_already_holds_stay_apart():
    Erratum.objects.bulk_create([Erratum(name="WSA-1"), Erratum(name="wsa-1")])
    store([bug("A-1", "WSA-1"), bug("A-2", "wsa-1")], IMPORT)
    assert covered() == [("WSA-1", "A-1"), ("wsa-1", "A-2")]


def test_another_letter_case_does_not_reach_a_hidden_erratum(add_bug, add_user):
    add_bug(restricted=True, errata=[{"name": "WSA-9", "title": "Embargoed"}])
    editor = add_user("editor")
    with pytest.raises(RefusedError):
        add_item(add_bug(), "errata", ErratumRecord(name="wsa-9"), editor)
    importer = Importer(Author("upload", user=editor), viewer=editor)
    results = list(importer.run([bug("A-1", "wsa-9"), Advisory(name="wsa-9", title="Mine")]))
    assert [each for each in results if isinstance(each, Refusal)]
    assert Erratum.objects.get().title == "Embargoed"
    assert not Erratum.objects.visible_to(editor).exists()


def test_the_admin_refuses_a_second_spelling(client_of):
    Erratum.objects.create(name="WSA-1")
    page = client_of("administrator").post("/admin/kb/erratum/add/", {"name": "wsa-1"})
    assert "An erratum already has that id." in page.text

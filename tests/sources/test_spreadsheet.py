from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kb.records import Record
from kb.sources import recognition
from kb.sources.plain.spreadsheet import FIELDS, fields_of
from kb.sources.source_file import SourceFile
from tests.sources.reading import entries, one, refusal

CELLS = "7,Error: lease lost,2.4.1,2.4.3,Restart it"


def sheet(text, **chosen):
    return replace(SourceFile.holding("list.csv", text.encode()), columns=chosen)


@pytest.mark.parametrize(
    "header",
    [
        "Bug ID,Error message,Version,Fix version,Work-around",
        "Ticket number,ERROR,Affected version(s),Fixed in,Mitigation",
        "No.,Stack trace,Found in,Fix Version/s,Work around",
    ],
)
@pytest.mark.parametrize("title", ["", "Title", "Summary"])
def test_usual_names_are_understood(header, title):
    record = one(f"{header},{title}\n{CELLS},{title and 'Stalls'}\n")
    assert (record.id, record.title) == ("7", "Stalls" if title else "Error: lease lost")
    assert (record.affects, record.fixed_in, record.workaround) == (("2.4.1",), ("2.4.3",), "Restart it")
    assert [each.text for each in record.symptoms] == ["Error: lease lost"]


@given(st.permutations(["Number", "ID", "Name", "Title", "Details", "Description"]))
def test_the_surest_name_wins_in_any_order(labels):
    record = one(f"{','.join(labels)}\n{','.join(label + '2' for label in labels)}\n")
    assert (record.id, record.title) == ("ID2", "Title2")
    assert sorted(record.body.split()) == ["Description2", "Details2"]


@pytest.mark.parametrize(
    ("header", "field"),
    [
        ("Error,Workaround", "workaround"),
        ("Problem,Solution", "solution"),
        ("Issue,Fix", "solution"),
        ("Error message,Ticket #", "id"),
    ],
)
def test_two_columns_are_enough(header, field):
    record = one(f"{header}\nError: lease lost,Restart\n")
    assert (record.title, getattr(record, field)) == ("Error: lease lost", "Restart")


def test_each_field_goes_by_its_own_name():
    assert fields_of(list(FIELDS)) == dict(zip(FIELDS, FIELDS, strict=True))
    assert set(FIELDS) <= Record.model_fields.keys()


@pytest.mark.parametrize("title", ["Title", "Summary"])
def test_other_columns_are_listed_and_can_be_chosen(title):
    text = f"Bug ID,{title},What we do,Status\n7,Stalls,Restart it,open\n"
    assert [each.label for each in recognition.columns_of(sheet(text)) if not each.field] == ["What we do"]
    (record,) = recognition.read(sheet(text, **{"what we do": "workaround", "Status": ""}))
    assert (record.workaround, record.status) == ("Restart it", "")


def test_sheet_with_no_known_column_names_them():
    text = "Liste\nKennung;Kurztext;Abhilfe\n7;Hängt;Neustart\n"
    assert "Kennung, Kurztext, Abhilfe" in refusal(text, name="list.csv")
    (record,) = recognition.read(sheet(text, Kennung="id", Kurztext="title"))
    assert (record.id, record.title) == ("7", "Hängt")


@pytest.mark.parametrize("header", ["id,title", "Bug ID,Summary"])
def test_second_row_with_an_id_is_reported(header):
    first, repeated, refused = entries(f"{header}\n1,Stalls\n1,Stalls\n1,Crashes\n")
    assert first.title == repeated.title == "Stalls"
    assert str(refused).startswith("file, line 4: Line 2 has the id 1 too")


@pytest.mark.parametrize(("mark", "is_restricted"), [("x", True), ("Ja", True), ("No", False), ("", False)])
def test_any_mark_restricts(mark, is_restricted):
    assert one(f"id,title,Confidential\n1,Stalls,{mark}\n").restricted == is_restricted


def test_fix_that_is_no_address_is_the_solution():
    record = one("id,title,Fix,Workaround\n1,Stalls,Raise the timeout,n/a\n")
    assert (record.fixes, record.solution, record.workaround) == ((), "Raise the timeout", "")


def test_markdown_table_is_no_spreadsheet():
    page = b"# Errors\n\n| Error | Cause | Workaround |\n|---|---|---|\n| a | b | c |\n"
    assert recognition.columns_of(SourceFile.holding("page.md", page)) == []

import bz2
import csv
import gzip
import io
import json
import lzma
from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kb.sources.entries import Refusal, SourceError
from kb.sources.formats import json_stream
from kb.sources.values import moment
from tests.sources.reading import entries, one, refusal

LINE = '{"id": 1, "title": "Stalls"}\n'


@pytest.mark.parametrize("pack", [gzip.compress, lzma.compress, bz2.compress])
def test_packed(pack):
    packed = pack(LINE.encode())
    assert one(packed).title == "Stalls"
    assert "cut short" in refusal(packed[:-6])


def test_bad_lines_are_named_and_the_good_ones_kept():
    lines = [
        b"{oops",
        LINE.strip().encode(),
        b"",
        b'{"id": 2}',
        b"[1]",
        b'{"id": 3, "title": "\xff"}',
        b'{"id": 4, "title": "x", "created": "then"}',
    ]
    found = entries(b"\n".join(lines), name="bugs.jsonl")
    assert found[1].id == "1"
    assert [(each.place[-1], each.cause[:22]) for each in found if isinstance(each, Refusal)] == [
        ("1", "This is not valid JSON"),
        ("4", "The title is missing."),
        ("5", "This is not a JSON obj"),
        ("6", "The text is not UTF-8."),
        ("7", "The creation date must"),
    ]


def test_unquoted_version_keeps_its_digits():
    assert one('{"id": 1, "title": "Stalls", "affects": [4.10]}').affects == ("4.10",)


def test_lines_are_recognised_without_the_file_name():
    assert [type(each).__name__ for each in entries("{oops\n" + LINE + "junk\n" + LINE.strip())] == [
        "Refusal",
        "Record",
    ] * 2


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "nothing in it"),
        ("Dear all,\nlunch is at noon.", "none of the kinds"),
        ({"id": 1, "title": ""}, "The title must not be empty"),
        pytest.param(
            {"id": 1, "title": "x" * (2**21 + 1)}, "title is over the limit of 2,097,152", id="long"
        ),
        ("a,b\n1,2", "none of the kinds"),
        (b"\x89PNG\x00\x00", "binary"),
        (b"PK\x03\x04", "save it as CSV"),
        ("id,title".encode("utf-16"), "UTF-16"),
        ("id,title\n1,caf\xe9".encode("latin-1"), "not UTF-8"),
        ("<!DOCTYPE html><html>Sign in</html>", "sign-in page"),
        ("<testsuite/>", "starts with <testsuite>"),
        ("<updates><update>", "cut short"),
        ("<updates><a></b></updates>", "malformed"),
        pytest.param("<updates>" + "<a>" * 500, "nested too deeply", id="deep xml"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep json"),
        ('{"bugs": [{"id": 1, "summ', "cut short"),
        ('{\n"bugs": [}', "malformed at line 2"),
        ({"error": True, "code": 306, "message": "Bad key"}, "error reply: Bad key"),
        ({"errorMessages": ["No such issue"]}, "error reply: No such issue"),
        ({"bugs": [{"id": 1, "summary": "x", "comments": [{}]}]}, "'text' is missing"),
        ('id,title\n1,"never closed', "cut short"),
        ("id,title\n1,a,b", "3 cells"),
    ],
)
def test_refusal_names_the_cause(content, cause):
    assert cause in refusal(content)


def test_xml_entities_are_never_resolved(tmp_path):
    (secret := tmp_path / "secret").write_text("hush")
    document = f'<!DOCTYPE updates [<!ENTITY e SYSTEM "{secret.as_uri()}">]><updates><update><id>&e;</id></update></updates>'
    assert [each.cause for each in entries(document)] == [
        "The XML declares entities, which are never resolved."
    ]


def test_what_precedes_the_cut_is_kept():
    found = entries(json.dumps({"bugs": [{"id": n, "summary": "Stalls"} for n in (1, 2)]}, indent=1)[:-20])
    assert [type(each).__name__ for each in found] == ["Record", "Refusal"]


@pytest.mark.parametrize("separator", ",;\t|")
def test_spreadsheet_as_people_save_it(separator):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows(
        [
            ["Known bugs, spring"],
            [],
            [" ID", "Title ", "DESCRIPTION", "Fixed In", "Created", "Fix", "Restricted", "Owner", ""],
            ["", "", ""],
            [
                "007",
                "Stalls",
                "a, b;\nc",
                "2.4.3, 2.5.0",
                "31.12.2023",
                "https://e.com/a/b/pull/1",
                "Yes",
                "qa-1",
                "",
            ],
        ]
    )
    record = one("\ufeff" + file.getvalue())
    assert (record.id, record.title, record.body) == ("007", "Stalls", "a, b;\nc")
    assert (record.fixed_in, record.created.date(), record.restricted) == (
        ("2.4.3", "2.5.0"),
        date(2023, 12, 31),
        True,
    )
    assert [fix.url for fix in record.fixes] == ["https://e.com/a/b/pull/1"]


def test_row_without_id_gets_one_from_its_content():
    first, second, again = entries("title,body\nStalls,a\nStalls,b\nStalls, a")
    assert first.id == again.id != second.id


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-25",
        "25/03/2024",
        "3/25/2024",
        "25.3.24",
        "25 March 2024",
        "Mar 25, 2024",
        "25/Mar/24",
        "2024/03/25",
    ],
)
def test_dates(text):
    assert moment(text) == datetime(2024, 3, 25, tzinfo=UTC)


@pytest.mark.parametrize(
    "time",
    [
        *("12:00", "12:00 UTC", "12:00 GMT", "12:00 Z", "08:00 EDT", "13:00 CET", "21:00 (JST)", "21:00 KST"),
        *("15:00 MSK", "20:00 AWST", "22:30 ACDT", "14:00 SAST", "02:00 HST", "09:30 NDT", "19:00 WIB"),
        *("15:00 +03", "14:00 GMT+2", "07:00 UTC-05:00", "14:00 +0200 (EET)", "17:30 +0530 (IST)"),
        "13:00:00 GMT+0100 (Central European Standard Time)",
        *("13:00 cet", "1:00 pm Cet", "12:00 pm", "14:00 gmt+2"),
        *("13:00 Europe/Prague", "17:30 (asia/kolkata)", "10:00 Etc/GMT+2"),
        *("09:00 America/Argentina/Buenos_Aires", "13:00+01:00[Europe/Prague]"),
    ],
)
def test_time_zones(time):
    assert moment(f"25 Mar 2024 {time}") == datetime(2024, 3, 25, 12, tzinfo=UTC)


def test_a_zone_has_the_offset_of_its_year():
    assert moment("2012-06-01 16:00 MSK") == datetime(2012, 6, 1, 12, tzinfo=UTC)


def test_a_place_has_the_offset_of_its_season():
    assert moment("2024-07-01T14:00:00 Europe/Prague") == datetime(2024, 7, 1, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("03/04/2024", "day or the month"),
        ("March 2024", "not a date"),
        ("45321", "not a date"),
        (f"1/Mar/24 1:{'9' * 30} PM", "not a date"),
        ("March 5 10:00", "not a date"),
        ("2024-03-25 10:00 IST", "IST may mean several time zones"),
        ("2024-03-25 10:00 ist", "IST may mean several time zones"),
        ("2024-03-25 10:00 Europe/Atlantis", "Europe/Atlantis is no time zone"),
        ("2024-03-25 10:00 XYZT", "XYZT is no time zone"),
    ],
)
def test_dates_are_never_guessed(text, cause):
    with pytest.raises(SourceError, match=cause):
        moment(text)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=8,
)


@given(st.lists(JSON, max_size=5), st.integers(1, 9), st.sampled_from([None, 1]))
def test_streamed_json_is_the_same_in_any_chunks(items, chunk, indent):
    class Trickle(io.StringIO):
        def read(self, size):
            return super().read(chunk)

    found = list(
        json_stream.documents(Trickle(json.dumps({"bugs": items, "total": 12345}, indent=indent)), ["bugs"])
    )
    assert found == [*(("bugs", item) for item in items), ("", {"bugs": [], "total": 12345})]


KEYS = [
    "id",
    "title",
    "body",
    "bugs",
    "issues",
    "key",
    "fields",
    "summary",
    "comments",
    "number",
    "html_url",
    "post_stream",
    "posts",
    "document",
    "tracking",
    "self",
    "text",
]


@given(
    st.recursive(
        st.none() | st.integers(0, 9) | st.sampled_from(["", "x", "https://e.com/a/b/issues/1"]),
        lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=6),
    )
    | st.binary()
)
def test_anything_gives_entries_or_a_cause(content):
    assert all(each.cause for each in entries(content) if isinstance(each, Refusal))

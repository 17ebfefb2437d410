"""With small limits. benchmarks.operating.bombs tries the real ones under a memory cap."""

import bz2
import gzip
import json
import lzma

import pytest

from kb.sources import recognition, source_file
from kb.sources.formats import json_stream, tables, xml_stream
from tests.sources.reading import entries, one, refusal

MANY = 200


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    for module in (json_stream, tables, xml_stream):
        monkeypatch.setattr(module, "VALUE_LIMIT", MANY // 2)
    monkeypatch.setattr(source_file, "LOG_LIMIT", 1000)
    monkeypatch.setattr(recognition, "_HOPELESS", 5)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", json.dumps([{"id": 1, "title": "t", "body": [{}] * MANY}])),
        ("a.jsonl", json.dumps({"id": 1, "title": "t", "body": [0] * MANY})),
        ("a.xml", f"<bugzilla><bug>{'<a/>' * MANY}</bug></bugzilla>"),
        ("a.csv", f"id,title\n1,t{',' * MANY}\n"),
    ],
    ids=["json", "jsonl", "xml", "csv"],
)
def test_an_entry_with_too_many_values_is_refused(name, content):
    assert "One entry holds over" in refusal(content, name=name)


def test_values_are_counted_for_each_entry_and_not_inside_text():
    body = '\\"{[,' * MANY
    assert one({"id": 1, "title": "t", "body": body}).body == body
    assert [each.id for each in entries([{"id": n, "title": "t"} for n in range(MANY)])] == [
        *map(str, range(MANY))
    ]


def test_a_request_with_too_many_values_is_refused(db, client):
    reply = client.post("/api/v1/match", {"text": [{}] * MANY}, "application/json")
    assert (reply.status_code, "values" in reply.json()["detail"]) == (413, True)


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress])
def test_a_file_that_unpacks_to_far_too_much_is_refused(pack):
    assert "Unpack it first" in refusal(pack(b"a line\n" * 200_000))


def test_reading_stops_after_a_long_row_of_bad_entries():
    good = '{"id": 1, "title": "t"}\n'
    assert len(entries(("x\n" * 4 + good) * 3, "a.jsonl")) == 15
    assert "The rest is unread" in str(entries("x\n" * 5 + good, "a.jsonl")[-1])

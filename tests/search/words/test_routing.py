import re

import pytest
from django.core.management import call_command

ERROR = "Error: attaching volume data to node worker failed: device /dev/xvdf is busy"


@pytest.fixture(autouse=True)
def bugs(add_bug):
    add_bug(
        id="etcd",
        title="etcd members have no leader",
        workaround="Restart one.",
        fixed_in=["3.5.2"],
        status="Closed",
    )
    add_bug(id="volume", title="Volumes cannot be attached", body=f"We see:\n\n```\n{ERROR}\n```")
    add_bug(id="pods", title="Pods fail to start after an upgrade")


def ids(answer):
    return [each.bug.external_id for each in answer.matches]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("etcd has no leader", "etcd"),
        ("since the last upgrade of our cluster all new pods fail and nobody can say why that is", "pods"),
        ("Hello,\nsince the upgrade our pods are not able to start.\nIs that a known one?", "pods"),
        ("Hi team,\nour pods fail since Monday.\nThanks,\nBob", "pods"),
        ("error when attaching volumes", "volume"),
        (f'"{ERROR}"', "volume"),
        ("\x1b[31metcd\x1b[0m", "etcd"),
    ],
)
def test_words_get_results_and_no_failure(ask, text, first):
    answer = ask(text)
    assert (answer.is_lookup, answer.failures, ids(answer)[0]) == (True, [], first)


def test_an_error_gets_a_verdict(ask):
    answer = ask(ERROR)
    assert (answer.is_lookup, answer.verdict, ids(answer)[0]) == (False, "known", "volume")


def test_a_signature_knows_a_message_that_reads_as_words(ask, add_bug):
    add_bug(id="signed", symptoms=[{"pattern": "lease \\d+ gone"}])
    answer = ask("lease 12 gone")
    assert (answer.verdict, ids(answer)[0]) == ("known", "signed")


def test_an_unknown_error_stays_a_failure_and_gets_the_nearest_bugs(ask):
    answer = ask('Error: etcd member "raft" lost its leaders: quorum vanished')
    assert (answer.is_lookup, answer.unexplained, ids(answer)[0]) == (False, 1, "etcd")


def test_a_short_log_without_a_failure_is_no_search(ask):
    assert not ask("Pulling image\nStarting pods\nDone").is_lookup


def test_a_secret_among_the_words_is_not_sent_back(ask):
    answer = ask("etcd leader password=Qz4vKp9TmW2xLr7d")
    assert "qz4v" not in repr((answer.lines, answer.results.notices)).lower()


def test_the_api_gives_a_total_and_previews(client, add_bug):
    add_bug(id="long", body="Filler. " * 100 + "Then <b>etcd</b> lost its leaders. " + "More filler. " * 100)
    report = client.post("/api/v1/match", {"text": "etcd leader"}, "application/json").json()
    assert (report["summary"], report["total"], report["total_is_exact"]) == ("2 bugs found", 2, True)
    titled, long = (each["preview"] for each in report["matches"])
    assert (titled["title_spans"], titled["fixed_in"], titled["has_workaround"]) == (
        [[0, 4], [21, 27]],
        ["3.5.2"],
        True,
    )
    assert [long["snippet"][start:end] for start, end in long["spans"]] == ["etcd", "leaders"]
    assert long["snippet"][0] == long["snippet"][-1] == "…"
    listed = client.get("/api/v1/bugs", {"q": "etcd leader"}).json()
    assert (listed["count"], [each["preview"] for each in listed["bugs"]]) == (2, [titled, long])


@pytest.mark.parametrize(
    ("text", "fields", "place", "marked"),
    [
        ("数据库", {"body": "导出发票时数据库连接超时"}, "body", ["数据库"]),
        ('"drain it"', {"body": "Drain", "solution": "Please drain\nit."}, "solution", ["drain it"]),
        (
            "libraries",
            {"body": "Nothing", "comments": [{"key": "1", "body": "A library."}]},
            "comment",
            ["library"],
        ),
        (
            "zebra stripes",
            {"body": "zebra", "comments": [{"key": "1", "body": "zebra stripes", "restricted": True}]},
            "body",
            ["zebra"],
        ),
    ],
)
def test_the_snippet_comes_from_the_readable_text_that_fits_best(ask, add_bug, text, fields, place, marked):
    add_bug(**fields)
    (preview,) = ask(text).previews.values()
    assert (preview.place, [preview.snippet[start:end] for start, end in preview.spans]) == (place, marked)


def test_a_message_that_reads_as_a_sentence_is_known_whatever_names_it_holds(ask, add_bug):
    message = "the lease on shard {} was revoked while the snapshot of the journal was being replayed"
    add_bug(id="lease", title="Replay stops", symptoms=[{"text": message.format(17)}])
    answer = ask(message.format(4021))
    assert (answer.verdict, ids(answer)[0]) == ("known", "lease")


def test_a_long_letter_is_searched_for_unless_it_quotes_an_error(ask, client):
    letter = "Our etcd has no leader since Monday.\n" + "We would be glad of a reply to this.\n" * 40
    answer = ask(letter)
    assert (answer.is_lookup, ids(answer)[0], "\n".join(answer.lines)) == (True, "etcd", letter.strip())
    assert "members have no" in re.sub("</?mark>", "", client.post("/", {"text": letter}).text)
    assert ask(letter + ERROR).verdict == "known"


def test_the_command_prints_what_is_on_record_and_the_snippet(tmp_path, capsys):
    (question := tmp_path / "question.txt").write_text("restart etcd")
    call_command("match", str(question))
    assert "Closed; fixed in 3.5.2; has a workaround\n    Restart one." in capsys.readouterr().out


@pytest.mark.parametrize(
    "line", ["failed to start the pods", "pods: permission denied", "Could not start pods"]
)
def test_an_error_in_plain_words_fails_as_a_file_and_gets_the_nearest_bugs(capsys, client, tmp_path, line):
    (log := tmp_path / "job.log").write_text(line + "\n")
    with pytest.raises(SystemExit, match="4"):
        call_command("match", str(log))
    assert "Bug pods: Pods fail to start" in capsys.readouterr().out
    report = client.post("/api/v1/match", line, "text/plain").json()
    assert (report["is_lookup"], report["unexplained"]) == (False, 1)


def test_a_quoted_phrase_in_a_file_is_a_search(capsys, tmp_path):
    (question := tmp_path / "question.txt").write_text('"fail to start"')
    call_command("match", str(question))
    assert capsys.readouterr().out.startswith("1 bug found")


@pytest.mark.parametrize(
    "text",
    [
        "Problem: invoices crash at rollover",
        "Problem: export failed at rollover",
        "Re: Fwd: URGENT: install failed on AWS",
        "Question: why does the installer fail on RHV?",
        "installer: crashes when creating route table",
        "install fails with replicas=0",
        "cust getting 500 error on login",
        "Symptom: VM does not start\nImpact: production down\nVersion: 4.11",
    ],
)
def test_a_complaint_is_words_whatever_its_headings_and_punctuation(ask, text):
    answer = ask(text)
    assert (answer.is_lookup, answer.failures) == (True, [])


@pytest.mark.parametrize(
    "text",
    [
        "Error: invoices crash at rollover",
        "Problem: java.lang.NullPointerException: name is null",
        "etcdserver: request timed out",
        "Permission denied: /var/lib/pods",
        "kubelet: error getting node: not found",
        "ssh: connect to host my.example port 22: Connection refused",
    ],
)
def test_a_programs_line_stays_an_error(ask, text):
    assert not ask(text).is_lookup

import io
import lzma
import random
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kb.client.files import bundle_of
from kb.files import archives, bundle, layouts, streams
from kb.logs.pasted_text import LogTooLargeError, UnreadableLogError, read_paste
from tests.files.packing import COMPRESSORS, opened, tarred, zipped

LOG = "Error: die Größe des Journals stimmt nicht\n"
DATA = LOG.encode()
NOISE = random.Random(1).randbytes(5000)
PACKERS = {**COMPRESSORS, "zip": lambda data: zipped({"a": data}), "tar": lambda data: tarred({"a": data})}


@given(st.lists(st.sampled_from(sorted(PACKERS)), max_size=5))
def test_a_log_is_read_through_any_packing(layers):
    data = DATA
    for layer in layers:
        data = PACKERS[layer](data)
    logs, files = opened(data)
    assert (list(logs.values()), files.unread) == ([LOG], [])


def test_a_member_is_named_by_its_path():
    data = zipped({"pods.tgz": COMPRESSORS["gz"](tarred({"./shop/app.log": DATA})), "b.log": DATA})
    assert list(opened(data)[0]) == ["pods.tgz/shop/app.log", "b.log"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16-le", "utf-16-be"])
def test_a_byte_order_mark_is_obeyed(encoding):
    logs, files = opened((("\ufeff" if "16" in encoding else "") + LOG).encode(encoding))
    assert (logs, files.notices) == ({"input": LOG}, [])


@pytest.mark.parametrize(
    ("data", "is_told"),
    [
        (LOG.encode("cp1252"), True),
        ("Ошибка: нет места".encode("cp1251"), True),
        ("a \ufffd".encode(), False),
    ],
)
def test_bytes_that_are_not_utf8_are_read_and_told_of(data, is_told):
    logs, files = opened(data)
    assert (len(logs), any("input are not UTF-8" in each for each in files.notices)) == (1, is_told)


@pytest.mark.parametrize("kind", sorted(PACKERS))
def test_a_file_that_is_cut_short_is_named(kind):
    data = PACKERS[kind](NOISE.hex().encode())
    assert opened(data[: len(data) // 3])[1].unread


def test_a_tar_that_ends_between_two_members_is_named():
    logs, files = opened(tarred({"a": DATA, "b": DATA})[:1024])
    assert (list(logs), [each.name for each in files.unread]) == (["a"], ["input"])


def test_pictures_and_programs_are_left_out_and_other_binary_files_are_named():
    contents = {
        "a.png": b"\x89PNG" + NOISE,
        "tool": b"\x7fELF" + NOISE,
        "x.jar": zipped({"a": DATA}),
        "logs.7z": NOISE,
        ".env": DATA,
        "empty": b"",
    }
    logs, files = opened(zipped(contents))
    assert (logs, [each.name for each in files.unread]) == ({}, ["logs.7z"])


@pytest.mark.parametrize("name", [".build.log", ".npm/_logs/debug-0.log", ".out/junit.xml", "job.o", "a.exe"])
def test_a_log_is_read_wherever_it_lies_and_whatever_it_is_called(name):
    left_out = dict.fromkeys([".m2/settings.xml", "._a.log", ".git/gc.log"], DATA)
    assert opened(tarred({name: DATA, **left_out}))[0] == {name: LOG}


def test_what_follows_the_end_of_a_tar_is_named():
    logs, files = opened(tarred({"a": DATA}) + tarred({"b": DATA}))
    assert (list(logs), [each.name for each in files.unread]) == (["a"], ["input"])


def test_the_checksum_of_a_packed_tar_is_verified():
    data = COMPRESSORS["gz"](tarred({"a": DATA}))
    assert opened(data[:-8] + bytes(4) + data[-4:])[1].unread


def test_an_empty_test_report_is_named():
    files = opened(zipped({"junit.xml": b"", "stderr.log": b""}))[1]
    assert [each.name for each in files.unread] == ["junit.xml"]


def test_a_long_log_below_a_report_is_not_cut_in_silence(monkeypatch):
    monkeypatch.setattr(bundle, "_AHEAD", 1000)
    monkeypatch.setattr(bundle, "REPORT_LIMIT", 1000)
    assert opened(b"<testsuite></testsuite>\n" + b"fine\n" * 800_000)[1].unread


def test_githubs_zip_is_read_once():
    names = ["0_build.txt", "build/1_Set up job.txt", "build/system.txt", "lint/2_Run ruff.txt"]
    assert list(opened(zipped(dict.fromkeys(names, b"2024-05-06T07:08:09.1234567Z " + DATA)))[0]) == [
        "0_build.txt",
        "lint/2_Run ruff.txt",
    ]


@pytest.mark.parametrize("kind", ["gz", "zst", "zip"])
def test_a_bomb_is_refused_before_any_of_it_is_read(kind, monkeypatch):
    for module in (streams, archives, bundle):
        monkeypatch.setattr(module, "UNPACKED_LIMIT", 40_000_000)
    with pytest.raises(LogTooLargeError, match="unpack to over"):
        next(
            iter(bundle.Bundle.of([bundle.Upload("", archives.io.BytesIO(PACKERS[kind](bytes(90_000_000))))]))
        )


def test_deep_nesting_is_refused():
    data = DATA
    for _ in range(archives.DEEPEST + 1):
        data = zipped({"a": data})
    with pytest.raises(LogTooLargeError, match="nested"):
        opened(data)


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_too_many_files_are_refused(pack, monkeypatch):
    monkeypatch.setattr(archives, "MOST_FILES", 20)
    with pytest.raises(LogTooLargeError, match="files, which is the limit"):
        opened(pack({f"{n}.log": DATA for n in range(30)}))


def test_a_file_larger_than_what_is_unpacked_ahead_is_read_whole(monkeypatch):
    monkeypatch.setattr(bundle, "_AHEAD", 1_500_000)
    logs, _ = opened(tarred({"a": DATA, "big": DATA * 90_000, "b": DATA}))
    assert logs == {"a": LOG, "big": LOG * 90_000, "b": LOG}


@pytest.mark.parametrize(
    ("text", "cause"),
    [(" \n\0", "nothing to look up"), (NOISE.decode("latin-1"), "binary")],
    ids=["empty", "binary"],
)
def test_a_paste_that_is_no_log_is_refused(text, cause):
    with pytest.raises(UnreadableLogError, match=cause):
        read_paste(text)


@pytest.mark.parametrize("kind", sorted(COMPRESSORS))
def test_joined_files_are_read_whole_and_text_after_them_is_named(kind):
    packed = COMPRESSORS[kind](DATA)
    logs, files = opened(packed * 2)
    assert (logs, files.unread, files.whole_files) == ({"input": LOG * 2}, [], 1)
    _, files = opened(packed + b"Error: this was appended\n")
    assert ([each.name for each in files.unread], files.whole_files) == (["input"], 0)


def test_padded_xz_and_the_older_lzma_are_read():
    assert opened(lzma.compress(DATA) + bytes(8) + lzma.compress(DATA))[0] == {"input": LOG * 2}
    assert opened(lzma.compress(DATA, lzma.FORMAT_ALONE))[0] == {"input": LOG}


def test_utf8_after_utf16_is_named():
    start = "\ufeffStarting: 接続がタイムアウトしました。数据库连接超时\n".encode("utf-16-le")
    assert opened(start)[1].unread == []
    assert "another encoding" in opened(start + DATA)[1].unread[0].reason


def test_xml_in_utf8_that_declares_utf16_is_read():
    xml = '<?xml version="1.0" encoding="utf-16"?><testsuite><testcase name="ä"><failure/></testcase></testsuite>'
    (report,) = bundle.Bundle.of([bundle.Upload("a.xml", io.BytesIO(xml.encode()))])
    assert [each.log.name for each in report.junit.results] == ["ä"]


def test_only_a_must_gathers_resources_are_descriptions():
    assert layouts.is_description("gather/namespaces/shop/core/events.yaml")
    assert not layouts.is_description("logs/namespaces/shop/cart.json")


def test_the_first_of_two_joined_zips_is_named():
    logs, files = opened(zipped({"a": DATA}) + zipped({"b": DATA}))
    assert (list(logs), [each.name for each in files.unread]) == (["b"], ["input"])


def test_a_zip_that_only_looks_like_githubs_loses_no_file():
    assert len(opened(zipped({"1_setup.txt": b"done", "setup/1_db.txt": DATA}))[0]) == 2


def test_a_zips_member_in_bzip2_is_named_and_not_unpacked():
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("a.log", DATA)
    logs, files = opened(out.getvalue())
    assert (logs, [each.name for each in files.unread]) == ({}, ["a.log"])


def test_zips_that_repeat_one_another_are_refused():
    data = b"Error: the same line\n" * 50_000
    for _ in range(3):
        data = zipped({str(number): data for number in range(16)})
    with pytest.raises(LogTooLargeError):
        opened(data)


def test_a_packed_file_of_empty_parts_is_refused():
    with pytest.raises(LogTooLargeError, match="next to nothing"):
        opened(COMPRESSORS["gz"](b"") * 100_000)


def test_a_log_that_is_mostly_not_utf8_is_unread():
    assert opened("FATAL: the journal is full".encode("cp500"))[1].unread


def test_a_report_is_found_below_any_length_of_text():
    data = b"Installing\n" * 20_000 + b'<testsuite><testcase name="a"><failure/></testcase></testsuite>'
    report, _ = bundle.Bundle.of([bundle.Upload("a.xml", io.BytesIO(data))])
    assert len(report.junit.results) == 1


@pytest.mark.parametrize("name", [".out/stderr", ".ci/output.txt", ".tox/py/1.log", ".jobs/7.out"])
def test_a_log_in_a_hidden_folder_is_read(name):
    assert list(opened(zipped({name: DATA, ".venv/a.py": DATA}))[0]) == [name]


def test_a_linked_folder_is_read_once(tmp_path):
    (real := tmp_path / "real").mkdir()
    (job := tmp_path / "job").mkdir()
    (real / "a.log").write_bytes(DATA)
    (job / "logs").symlink_to(real)
    (real / "back").symlink_to(job)
    assert [each.name for each in bundle_of([str(job)])] == [str(job / "logs/a.log")]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("tail", ["FAIL", "FAIL\n", "Killed\r\n", "1\n", "失败\n", "exit 137"])
def test_a_short_utf8_tail_after_utf16_is_named(encoding, tail):
    start = "\ufeffStarting\r\n上传完成\r\n".encode(encoding)
    assert opened(start + "上传完成".encode(encoding))[1].unread == []
    assert "another encoding" in opened(start + tail.encode())[1].unread[0].reason


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_a_short_utf8_line_within_utf16_is_named(encoding):
    data = "\ufeffStarting\n".encode(encoding) + b"Aborted\n" + "Done\n".encode(encoding)
    assert "another encoding" in opened(data)[1].unread[0].reason


@pytest.mark.parametrize("packed", [zipped, tarred, None], ids=["zip", "tar", "folder"])
def test_hidden_files_are_read_if_named_like_logs_and_otherwise_told_of(packed, tmp_path):
    read = [".xsession-errors", ".ci/logs/e2e", ".build_log", "a.log"]
    left = [".env", ".ci/e2e", ".ci/unit", ".venv/site-packages/logs/a.py", ".git/HEAD", ".DS_Store"]
    if packed:
        logs, files = opened(packed(dict.fromkeys(read + left, DATA)))
    else:
        for name in read + left:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(DATA)
        files = bundle_of([str(tmp_path)])
        logs = [each.name.removeprefix(f"{tmp_path}/") for each in files]
    (notice,) = files.notices
    assert (set(logs), files.unread) == (set(read), [])
    assert [notice.count(name) for name in (".env", ".ci", ".venv", ".git", "more")] == [1, 1, 1, 0, 0]

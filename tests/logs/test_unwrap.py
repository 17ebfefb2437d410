import pytest
from hypothesis import given
from hypothesis import strategies as st

from kb.logs.escapes import without_colours
from kb.logs.lines import lines_in
from kb.logs.pieces import piece_of
from kb.logs.reader import read_lines
from kb.logs.unwrap import LONGEST_LINE, unwrap

MESSAGE = 'volume "data" is not attached'
ESCAPED = MESSAGE.replace('"', '\\"')


def messages(line):
    return [message for message, *_ in unwrap(line)]


@pytest.mark.parametrize(
    ("line", "level"),
    [
        (MESSAGE, ""),
        (f"ERROR {MESSAGE}", "error"),
        (f"│ {MESSAGE}", ""),
        (f"> > {MESSAGE}", ""),
        (f"level=error msg={MESSAGE}", "error"),
        (f'time="2024-05-06T07:08:09Z" level=warning msg="{ESCAPED}"', "warning"),
        (f"E0506 07:08:09.123456    4711 attach.go:42] {MESSAGE}", "error"),
        (f"May  6 07:08:09 node-a kubelet[812]: W0506 07:08:09.1 812 attach.go:42] {MESSAGE}", "warning"),
        (f"2024-05-06 07:08:09,123 INFO [pool-1 thread 2] {MESSAGE}", "info"),
        (f"2024-05-06T07:08:09.1234567Z ##[error]{MESSAGE}", "error"),
        (f"[2024-05-06T07:08:09.123Z] [ERROR] {MESSAGE}", "error"),
        (f"07:08:09  {MESSAGE}", ""),
        (f"build\tRun tests\t2024-05-06T07:08:09.1234567Z {MESSAGE}", ""),
        (f"2024-05-06T07:08:09.123456Z 01E {MESSAGE}", ""),
        (f"[task 2024-05-06T07:08:09.123Z] {MESSAGE}", ""),
        (f"(Worker pid=70) ERROR 05-06 07:08:09 [core.py:88] {MESSAGE}", "error"),
        (f"2024-05-06 07:08:09,123 ERROR org.example.disk.Mounter: {MESSAGE}", "error"),
        (f"2024-05-06 07:08:09,123 WARN  [main]: disk.Mounter (Mounter.java:run(88)) - {MESSAGE}", "warning"),
        (f"==> {MESSAGE}", ""),
        (f"W/System.err: {MESSAGE}", "warning"),
        (f"E/Mounter(  812): {MESSAGE}", "error"),
        (f"::error file=a.py,line=3::{MESSAGE}", "error"),
        (f"ERRO[0012] {MESSAGE}", "error"),
        (f"npm ERR! {MESSAGE}", "error"),
        (f"#7 12.31 {MESSAGE}", ""),
        (f"api_1  | 2024/05/06 07:08:09 {MESSAGE}", ""),
        (f'{{"level": "error", "ts": 1.5, "msg": "{ESCAPED}"}}', "error"),
        (f'{{"level": 30, "msg": "{ESCAPED}"}}', "info"),
        (f'{{"log": "ERROR {ESCAPED}\\n", "stream": "stderr"}}', "error"),
        (f'2024-05-06T07:08:09Z {{"severity": "WARNING", "error": {{"message": "{ESCAPED}"}}}}', "warning"),
    ],
)
def test_prefixes_come_off_and_give_the_level(line, level):
    assert [(each.message, each.level) for each in lines_in(1, line)] == [(MESSAGE, level)]


def test_escaped_line_breaks_are_line_breaks():
    assert messages('level=error msg="first\\n\\tsecond"') == ["first", "\tsecond"]


def test_a_windows_path_holds_no_escapes():
    assert messages(r"in \src\trunk\new") == [r"in \src\trunk\new"]
    assert messages(r"cannot open C:\new\table") == [r"cannot open C:\new\table"]


def test_lost_line_breaks_are_found_again():
    frames = [f"at shop.cart.Basket.step{n}(Basket.java:{n})" for n in range(6)]
    assert messages("java.lang.IllegalStateException: empty " + " ".join(frames))[1:] == frames
    assert messages(" ".join([f"level=error msg={MESSAGE}"] * 6)) == [MESSAGE] * 6


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\r"])
def test_lines_are_numbered_as_in_an_editor(line_break):
    piece = piece_of(line_break.join(["\x1b[31mone\x1b[0m", "", "three", ""]))
    assert [piece.text(number) for number in piece.numbers] == ["one", "", "three"]


@pytest.mark.parametrize("escape", ["\x1b", "", "^[", "\\x1b", "\\033", "\\u001b", "␛", "\ufffd"])
def test_colours_come_off_however_the_escape_byte_was_saved(escape):
    line = "{0}[01m{0}[Kpump.c:8:{0}[m{0}[K {0}[01;31merror:{0}[0m no valve in rate(x[5m]) [main] [Kafka]"
    assert without_colours(line.format(escape)) == "pump.c:8: error: no valve in rate(x[5m]) [main] [Kafka]"


@pytest.mark.parametrize(
    ("level", "meaning"),
    [
        ('"success"', "info"),
        ('"audit"', "info"),
        ('"crit"', "error"),
        (3, "error"),
        (4, "warning"),
        (6, "info"),
        (50, "error"),
        (200, "info"),
        (400, "error"),
    ],
)
def test_levels_come_from_a_table_and_an_unknown_one_is_no_error(level, meaning):
    assert unwrap(f'{{"level": {level}, "msg": "done"}}')[0].level == meaning


@pytest.mark.parametrize("width", [80, 120])
def test_lines_broken_by_a_console_are_joined(width):
    long = "Error:" + "-unreadable.part" * 18
    parts = [long[start : start + width] for start in range(0, len(long), width)]
    lines = read_lines("\n".join(["first", *parts, "last"]))
    assert [(line.number, line.message) for line in lines] == [
        (1, "first"),
        (2, long),
        (len(parts) + 2, "last"),
    ]


@pytest.mark.parametrize(
    ("end", "start", "is_joined"), [("conn", "ection", True), ("the", "connection", False)]
)
def test_a_single_break_is_joined_if_it_splits_a_word(end, start, is_joined):
    lines = read_lines(
        f"  Error: the replica of the ledger could not be brought back after {end}\n  {start} loss"
    )
    assert len(lines) == 2 - is_joined


def test_a_huge_line_is_read_in_pieces_and_loses_no_word():
    pieces = messages("word " * 5000)
    assert max(map(len, pieces)) <= LONGEST_LINE
    assert sum(len(piece.split()) for piece in pieces) == 5000


@given(st.lists(st.sampled_from(["ERROR ", "│ ", "> ", "[junit] ", "10:11:12 ", "level=info "]), max_size=5))
def test_prefixes_come_off_in_any_stack(prefixes):
    assert messages("".join(prefixes) + MESSAGE) == [MESSAGE]

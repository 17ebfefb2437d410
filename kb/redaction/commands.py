"""Finds secrets that programs are given: as arguments, in a shell's form or a list's, and through pipes."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from kb.redaction.patterns import regex
from kb.redaction.programs import MINIO_COMMANDS, MINIO_OPTIONS_WITH_VALUES, OPTIONS_BY_PROGRAM, POSITIONS
from kb.redaction.scanning import Cues, Finder, Span
from kb.redaction.secret_names import Secrecy
from kb.redaction.secret_values import QUOTE, QUOTED, Value, is_prose, is_secret

_PROGRAMS = b"|".join([*OPTIONS_BY_PROGRAM, *POSITIONS]).decode()
_MORE = r"""(?:[\\"']+,?|,)?[ \r\n\\"']"""
_PROGRAM = rf"""(?:\b|\\n)({_PROGRAMS})(?:\.exe)?{_MORE}"""

# A command goes on past a line end after a backslash, or as a list in JSON or YAML.
_SEPARATOR = r"(?:[ \t]*+(?:\\\r?\n|,\r?\n|\r?\n(?=[ \t]*+- ))[ \t]*+(?:- )?|,?[ \t]++|,)"
# Within a word, a quote may open the value of an option: -p'secret'.
_WORD_PART = rf"""[^\s"'\\]++|\\[^\s"'n\\]|(?:(?<=[=:])|(?<=-[a-zA-Z])){QUOTE}(?=[^\s,\]])"""
_ARGUMENT = regex(rf"{_SEPARATOR}(?:{QUOTED}|(?P<bare>(?![|;&<>])(?:{_WORD_PART})++))".encode())
_AFTER_PROGRAM = regex(rf"(?:\.exe)?{QUOTE}?".encode())
_COMMAND_END = regex(rb"\n(?<![\\,]\n)(?<![\\,]\r\n)(?![ \t]*+- )")
_MOST_ARGUMENTS = 60

_READS_SECRET = (
    r"--pass(?:word|phrase)-(?:stdin|fd)|--with-token|\bpasswd --stdin|\bchpasswd\b|\bsudo -S\b"
    r"|\| *(?:sudo )?(?:(?:[\w-]+ ){1,2}login|kinit|passwd|smbpasswd|cryptsetup|realm join"
    r"|\w+ secret (?:create|set))\b"
)
_ECHO = r"\b(?:echo(?: -[neE]+)*|yes|printf(?: +\S*%s\S*)?) +"
_ECHOED = rf"""(?:{QUOTED}|(?P<bare>[^\s|"']++))"""
_PIPED = regex(rf"{_ECHO}{_ECHOED} *(?:\\\r?\n *)?\|".encode())
_HERE_STRING = regex(rf"<<< *{_ECHOED}".encode())
_HERE_DOCUMENT = regex(rf"<<-? ?['\"]?[A-Z]+\b[^\n<]*\n[ \t]*{_ECHOED}".encode())
# A shell that traces a pipeline prints each of its commands on a line of its own, in either order.
_TRACED = regex(rf"(?m)\+ {_ECHO}{_ECHOED}\r?$".encode())
_REACH = 4096


def _given_as_arguments(data: bytes, cues: Cues) -> Iterator[Span]:
    read_until: dict[bytes, int] = {}
    for cue in cues:
        program, end = cue[1], cue.end(1)
        if end < read_until.get(program, 0) or not _may_hold_secret(program, data, end):
            continue
        if not (arguments := list(islice(_arguments(data, end), _MOST_ARGUMENTS))):
            continue
        read_until[program] = arguments[-1].after
        values = (
            _last_operand(program, arguments) if program in POSITIONS else _option_values(program, arguments)
        )
        secrecy = Secrecy.LIKELY if _is_sentence(program, arguments) else Secrecy.CERTAIN
        yield from (value.span for value in values if is_secret(value, secrecy))


def _is_sentence(program: bytes, arguments: list[Value]) -> bool:
    """Whether the words up to the first option speak about the program, as in "mysql fails with -p"."""
    options = OPTIONS_BY_PROGRAM.get(program, {})
    words = takewhile(
        lambda text: not (text.startswith(b"-") or text in options), (a.text for a in arguments)
    )
    return is_prose(b" ".join(words))


def _may_hold_secret(program: bytes, data: bytes, start: int) -> bool:
    """Whether any of the program's secret options follows. This is quick, and most mentions have none."""
    end = _COMMAND_END.search(data, start, start + _REACH)
    following = data[start : end.start() if end else start + _REACH]
    return program in POSITIONS or any(option in following for option in OPTIONS_BY_PROGRAM[program])


def _arguments(data: bytes, position: int) -> Iterator[Value]:
    if after := _AFTER_PROGRAM.match(data, position):
        position = after.end()
    while found := _ARGUMENT.match(data, position):
        position = found.end()
        yield _argument(found)


def _argument(found: re.Match[bytes]) -> Value:
    if found["quoted"] is not None:
        return Value(found["quoted"], found.start("quoted"), True, found.end())
    text = found["bare"].rstrip(b",;])")
    return Value(text, found.start("bare"), True, found.start("bare") + len(text))


def _option_values(program: bytes, arguments: list[Value]) -> Iterator[Value]:
    options = OPTIONS_BY_PROGRAM[program]
    # After "-p ", the next word is the database or the archive.
    only_attached = program.startswith((b"mysql", b"maria", b"7z", b"rar", b"unrar"))
    if program == b"sshpass":
        arguments = arguments[:2]  # The rest is the command that it runs.
    for argument, following in zip(arguments, [*arguments[1:], None], strict=True):
        text = argument.text
        option = text.partition(b"=")[0] if text.partition(b"=")[0] in options else text[:2]
        if option not in options or (program == b"openssl" and text != option):
            continue
        if text != option:
            value = _after(argument, len(option) + text.startswith(b"=", len(option)))
        elif following and not following.text.startswith(b"-") and not (only_attached and text == b"-p"):
            value = following
        else:
            continue
        if options[option] in value.text:
            yield _after(value, value.text.index(options[option]) + len(options[option]))


def _after(value: Value, length: int) -> Value:
    """The value without its first `length` bytes, and without any quote that follows them."""
    text = value.text[length:].lstrip(b"\\\"'")
    return value._replace(text=text, start=value.start + len(value.text) - len(text))


def _last_operand(program: bytes, arguments: list[Value]) -> Iterator[Value]:
    """The secret of a command in POSITIONS. htpasswd and its like take one only with `-b`."""
    if program.startswith(b"mc"):
        yield from _minio_secret(arguments)
        return
    options = b"".join(each.text for each in arguments if each.text.startswith(b"-"))
    operands = [each for each in arguments if not each.text.startswith(b"-")]
    count = POSITIONS[program] - (b"n" in options)  # With -n, htpasswd takes no file.
    if b"b" in options or not program.endswith(b"passwd"):
        yield from operands[count - 1 : count]


def _minio_secret(arguments: list[Value]) -> list[Value]:
    operands = [
        each
        for before, each in zip([b"", *(each.text for each in arguments)], arguments, strict=False)
        if not each.text.startswith(b"-") and before not in MINIO_OPTIONS_WITH_VALUES
    ]
    for words, count in MINIO_COMMANDS.items():
        if tuple(each.text for each in operands[: len(words)]) == words:
            return operands[count - 1 : count]
    return []


def _given_as_input(data: bytes, cues: Cues) -> Iterator[Span]:
    """The secrets that are fed to a command by a pipe, a here-string or a here-document."""
    done = 0
    for cue in cues:
        if cue.start() < done:
            continue
        start = max(data.rfind(b"\n", max(cue.start() - _REACH, 0), cue.start()), cue.start() - _REACH, 0)
        done = _line_end(data, cue.end())
        above = max(data.rfind(b"\n", max(start - _REACH, 0), start), start - _REACH, 0)
        for pattern, span, secrecy in (
            (
                _PIPED,
                (above if data.endswith((b"\\", b"\\\r", b"|"), 0, start) else start, done),
                Secrecy.CERTAIN,
            ),
            (_HERE_STRING, (start, done), Secrecy.CERTAIN),
            (_HERE_DOCUMENT, (start, _line_end(data, done + 1)), Secrecy.CERTAIN),
            (_TRACED, (above, _line_end(data, done + 1)), Secrecy.LIKELY),
        ):
            for value in map(_argument, pattern.finditer(data, *span)):
                secret = _after(value, value.text.find(b":") + 1) if cue[0] == b"chpasswd" else value
                if is_secret(secret, secrecy):
                    yield secret.span


def _line_end(data: bytes, position: int) -> int:
    end = data.find(b"\n", position, position + _REACH)
    return end if end >= 0 else position + _REACH


FINDERS = [Finder(_PROGRAM, _given_as_arguments), Finder(_READS_SECRET, _given_as_input)]

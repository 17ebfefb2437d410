"""Finds secrets in Windows commands, where letter case is free and a backslash escapes nothing."""

from collections.abc import Iterator
from itertools import islice, pairwise

from kb.redaction.patterns import regex
from kb.redaction.scanning import Cues, Finder, Span
from kb.redaction.secret_names import Secrecy
from kb.redaction.secret_values import Value, is_secret

# Each program's switches that take a secret, after a space or a colon.
_SWITCHES = {
    b"schtasks": (b"/p", b"/rp"),
    b"signtool": (b"/p",),
    b"taskkill": (b"/p",),
    b"tasklist": (b"/p",),
    b"psexec": (b"-p", b"/p"),
    b"psexec64": (b"-p", b"/p"),
    b"certutil": (b"-p",),
    b"xfreerdp": (b"/p", b"/gp"),
}
_CUE = rf"""(?i:\b(net|{b"|".join(_SWITCHES).decode()})(?:\.exe)?"?(?: +(user?))?) """
_ARGUMENT = regex(
    rb"""(?: *[`^]\r?\n)?[ \t]*+(?:(?P<quote>\\?["'])(?P<quoted>[^\r\n]{0,400}?)(?P=quote)"""
    rb"""|(?![|&<>])(?P<bare>(?:(?<=:)"[^"\r\n]{0,400}"|(?!\\")[^\s"]){1,400}+))"""
)
_DRIVE = regex(rb"[A-Za-z]:|\*")
_MOST_ARGUMENTS = 30


def _given_as_arguments(data: bytes, cues: Cues) -> Iterator[Span]:
    for cue in cues:
        program, arguments = cue[1].lower(), islice(_arguments(data, cue.end()), _MOST_ARGUMENTS)
        if program != b"net":
            yield from _after_switches(list(arguments), _SWITCHES[program])
        elif cue[2]:
            yield from _second_operand(list(arguments))


def _arguments(data: bytes, position: int) -> Iterator[Value]:
    while found := _ARGUMENT.match(data, position):
        position, group = found.end(), "bare" if found["bare"] else "quoted"
        yield Value(found[group], found.start(group), True, position)


def _after_switches(arguments: list[Value], switches: tuple[bytes, ...]) -> Iterator[Span]:
    values = [
        value
        for switch, value in pairwise(arguments)
        if switch.text.lower() in switches and not value.text.startswith((b"/", b"-"))
    ]
    for argument in arguments:
        switch, _, attached = argument.text.partition(b":")
        if switch.lower() in switches:
            start = argument.start + len(argument.text) - len(attached.lstrip(b'"'))
            values.append(argument._replace(text=attached.strip(b'"'), start=start))
    return (value.span for value in values if is_secret(value, Secrecy.CERTAIN))


def _second_operand(arguments: list[Value]) -> Iterator[Span]:
    """The password of a `net` command. `net use` takes it after the share, and `net user` after the user."""
    operands = [each for each in arguments if not (each.text.startswith(b"/") or _DRIVE.fullmatch(each.text))]
    # Without a switch, or with more words, it may be a sentence about the command.
    is_plain_command = len(operands) == 2 and any(each.text.startswith(b"/") for each in arguments)
    if len(operands) > 1 and is_secret(operands[1], Secrecy.CERTAIN if is_plain_command else Secrecy.LIKELY):
        yield operands[1].span


FINDER = Finder(_CUE, _given_as_arguments)

"""Finds the data of Kubernetes Secrets. All of it is secret, whatever its keys are called."""

from collections.abc import Iterator

from kb.redaction.nesting import BLOCK_SIGN, field_in, fields_in_brackets, lines_below, margin_of
from kb.redaction.patterns import linear_regex, regex
from kb.redaction.scanning import Cues, Finder, Span
from kb.redaction.secret_names import Secrecy
from kb.redaction.secret_values import Value, is_secret

_IS = r"""[\\"']*: ?[\\"']*"""
_SECRET = (
    rf"\b[Kk]ind{_IS}Secret(?:List)?\b|\\nkind: Secret\b|\b[Tt]ype{_IS}(?:Opaque|kubernetes\.io/[a-z])"
    r"|[&.]Secret\{|\b(?:get|patch|edit) secrets? "
)
# Its four groups, numbered below, are: a sign of a Secret, of another document, of any object, and a data
# key.
_LANDMARKS = linear_regex(
    rf"({_SECRET})|(kind{_IS}ConfigMap|(?m:(?:^| )---\r?$))|(apiVersion)"
    r"""|\b((?:string|String)?[Dd]ata)[\\"']*(?::| =) *(?m:[{\r]|map\[|$)"""
)
_SECRET_KIND, _OTHER_DOCUMENT, _API_VERSION, _DATA = range(1, 5)
_OPERATOR = regex(rb"""[\\"']*(?::| =) *""")
# How far the data may be from the line that says what it belongs to.
_FURTHEST_AFTER, _FURTHEST_BEFORE = 8 * 1024, 1024 * 1024


def _secret_data(data: bytes, cues: Cues) -> Iterator[Span]:
    done = 0
    for key in _data_keys(data):
        if key[0] >= done:
            for value in _values(data, key):
                done = value.after
                if not BLOCK_SIGN.fullmatch(value.text) and is_secret(
                    value._replace(is_quoted=True), Secrecy.CERTAIN
                ):
                    yield value.span


def _data_keys(data: bytes) -> Iterator[Span]:
    """The `data` keys that belong to Secrets.

    People write the kind above the data; kubectl prints it below.
    """
    secret_until, unclaimed = -1, None
    for landmark in _LANDMARKS.finditer(data):
        if landmark.lastindex == _DATA:
            unclaimed = landmark.span(_DATA)
            if landmark.start() <= secret_until or landmark[_DATA].lower() == b"stringdata":
                yield unclaimed
                secret_until, unclaimed = -1, None
            continue
        if landmark.lastindex == _SECRET_KIND:
            if unclaimed and landmark.start() - unclaimed[0] <= _FURTHEST_BEFORE:
                yield unclaimed
            secret_until = landmark.end() + _FURTHEST_AFTER
        elif landmark.lastindex == _OTHER_DOCUMENT:
            secret_until = -1
        unclaimed = None


def _values(data: bytes, key: Span) -> Iterator[Value]:
    operator = _OPERATOR.match(data, key[1])
    position = operator.end() if operator else key[1]
    if (fields := fields_in_brackets(data, position)) is not None:
        yield from (field.value for field in fields if field.key)
        return
    depth = None
    for start, end in lines_below(data, margin_of(data, key[0]), position):
        text = data[start:end].lstrip()
        indent = end - start - len(text)
        depth = depth or indent
        if indent > depth:  # A line of a file that the Secret holds.
            yield Value(text, start + indent, True, end)
        elif not text.startswith(b"#"):
            yield field_in(data, (start, end)).value


FINDER = Finder(f"{_SECRET}|[Ss]tringData", _secret_data)

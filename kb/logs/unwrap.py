"""Frees each message from what loggers, CI systems and trackers wrap around it."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from pydantic_core import from_json

from kb.logs.levels import level_of

# A longer line is read in parts, so that no pattern ever scans more than this.
LONGEST_LINE = 4000

_LEVEL = "TRACE|DEBUG?|INFO|NOTICE|WARN(?:ING)?|ERROR|ERRO|ERR!?|SEVERE|CRIT(?:ICAL)?|FATAL|FATA|INF|WRN|DBG"
_CLOCK = r"\d\d?:\d\d:\d\d(?:[.,:]\d++)?+(?:\ ?(?:Z|UTC|[AP]M|[+-]\d\d:?\d\d)\b)?+"
_DATE = r"""(?:(?:\d{2,4}[-/.])?\d\d[-/.]\d{2,4}|\d\d[-\ ][A-Z][a-z]{2}[-\ ]\d{4}
    |(?:[A-Z][a-z]{2}\ )?[A-Z][a-z]{2}\ ++\d\d?(?:,\ \d{4})?)"""
# A CI system stamps every line, so its stamp says nothing of which lines belong together.
_CI_STAMP = re.compile(
    r"""\ufeff?(?:[^\t]{1,200}\t[^\t]{1,200}\t\ufeff?)??(?:\d{4}-\d\d-\d\dT[\d:]{8}\.\d{6,9}+(?:Z|[+-][\d:]{5})
        (?:\ \d\d[OE][+\ ]|\ std(?:out|err)\ [FP]\ |\ |$)
      | \[(?:[a-z]++\ )?\d{4}-\d\d-\d\dT[\d:.]++Z\](?:\ |$))""",
    re.VERBOSE,
)
# This takes any number of prefixes, in any order: time stamps, levels, loggers' names, quoting and boxes. Its
# groups give a `Message` its level, stamp and box, and `_from_text` unpacks them by position.
_PREFIX = re.compile(
    rf"""(?:[ \t]*+(?:
        (?P<stamp>
            \w{{3,5}}\.?\ ++\d\d?\ {_CLOCK}\ \S++\ [^\s:]++:                # journald
          | (?P<klog>[IWEF])\d{{4}}\ {_CLOCK}\ ++\d++\ [^\s\]]++\]
          | \[?(?:{_DATE}[T\ ]\ ?)?{_CLOCK}\]?:?(?:\ ++\d++\ ++\d++\ (?P<logcat>[VDIWEF])\ [^:]++:)?
          | \d\d?:\d\d[AP]M | (?:time|ts|t)=(?:"[^"]*+"|\S++)
          | \[\ *+\d++\.\d++\]                                                 # kernel
        )
      | (?:level|lvl)="?(?P<named>\w++)"?
      | (?:\[\ ?|\#\#\[)(?P<bracketed>(?i:{_LEVEL}))\ *+\](?:\ ?:)?
      | ::(?P<annotation>error|warning)(?:\ [^:]*+)?::
      | (?P<tool>npm|gyp|node-pre-gyp)\ (?P<tools>ERR!|error|WARN|warn)(?=\s|$)
      | (?P<bare>{_LEVEL})(?:\[[^\]]*+\]|:(?=\w))?(?=\s|$|(?<=:))
      | (?P<android>[VDIWEF])/[\w.-]++\ *+(?:\(\ *+\d++\):|:(?=\ ))
      | \[(?!Pipeline|FAIL|Fail|PANIC|PASS|-\])[\w./-]{{1,80}}\](?=\s) | \([\w.-]++\ pid=\d++\)
      | remote:(?=\s|$) | jvm\ \d++\ ++(?=\|)
      | \#\d++\ (?:\d++\.\d++(?=\s|$)|(?=ERROR:)) | ^\d{{1,3}}\.\d{{1,3}}(?<=.{{5}})(?=\ )
      | Step\ \#\d++(?:\ -\ "[^"]*+")?:   # image builds
      | \{{(?:code|noformat)[^}}]*+\}}(?=.) | (?P<mono>\{{\{{)(?=.*\}}\}}$)
      | (?P<box>[│┃]) | (?:==)?[>|](?=\s|$)
      | [\w.-]++(?:\ \d++)?\ ++\|(?=\ ++(?:\d{{4}}|\[|[A-Z]{{4}})) | [\w.-]+[_-]\d\ ++\|   # compose
      | (?:(?<=\S\ )|(?<=[A-Z]\ \ ))(?:                                      # what follows another prefix
            \[[^\]]{{1,80}}\]:?(?=\s|(?<=\d\])$) | -{{1,3}}(?=\s) | caller=\S++  # thread or source
          | (?:[a-z]\w*+\.)++[A-Z][\w$]++(?<!Exception)(?<!Error)(?<!Throwable)  # the logger's class
            (?:\(\d++\))?(?::|\ \([\w.:()<>$]+\)\ -|\ ++-)(?=\ \S)
        )
    )\ ?)*(?P<field>(?:msg|message)="?)?""",
    re.VERBOSE,
)
_ESCAPED_BREAK = re.compile(r"(?:\\++r)?\\++n")
_ESCAPE = re.compile(r'\\++(["t])')
_NEXT_LOGFMT = re.compile(r' (?=time="[^"]{10,40}" level=)|(?<!") (?=level=[a-z]++ )')
_NEXT_FRAME = re.compile(r'(?<=\S)\s++(?=at [\w$./<>]++\(|File "[^"]{1,300}", line|Caused by:)')
_WINDOWS_PATH = re.compile(r"\b[A-Z]:\\\w|\\[a-mo-qsv-zA-Z]\w++\\\w")
_PART = re.compile(rf".{{1,{LONGEST_LINE}}}(?:\s|$)|.{{{LONGEST_LINE}}}")
_JSON_LEVELS = ("level_name", "levelname", "level", "severity", "lvl", "log.level", "@level", "PRIORITY", "s")
_JSON_MESSAGES = (
    *("msg", "message", "MESSAGE", "@message", "log", "event", "error", "err", "stderr", "module_stderr"),
    *("exception", "exc_info", "stack", "stack_trace", "stacktrace"),
)


class Message(NamedTuple):
    """A message without its prefixes, and what those said about it."""

    text: str
    level: str = ""
    stamp: str = ""  # The logger's time stamp. Lines that it wrote at once have the same one.
    box: str = ""  # What a tool puts before each line of one report, such as `│` or `npm`.


def without_ci_stamp(line: str) -> str:
    stamp = _CI_STAMP.match(line)
    return line[stamp.end() :] if stamp else line


def unwrap(line: str) -> list[Message]:
    """The messages in one line: several where line breaks were escaped or lost."""
    if "\r" in line:
        parts = [without_ci_stamp(part) for part in line.split("\r") if part]
        return [message for part in parts for message in unwrap(part)] or [Message("")]
    if line.endswith("}") and (messages := _from_json(line)):
        return messages
    if len(line) < 200:
        return _from_text(line)
    parts = _NEXT_LOGFMT.split(line) if line.count("level=") > 2 else _NEXT_FRAME.split(line)
    return [message for part in parts for each in _PART.findall(part) for message in _from_text(each)]


def _from_text(line: str) -> list[Message]:
    prefix = _PREFIX.match(line)
    assert prefix  # Every part of the pattern is optional.
    if not prefix.end() and "\\" not in line:
        return [Message(line.rstrip())]
    stamp, klog, logcat, named, bracketed, annotation, tool, tools, bare, android, mono, box, field = (
        prefix.groups("")
    )
    text = line[prefix.end() :].rstrip().removesuffix("}}" if mono else '"' * field.endswith('"'))
    level = level_of(klog or logcat or named or bracketed or annotation or tools or bare or android)
    message = Message(text, level, stamp, tool or box)
    if "\\" not in text or _WINDOWS_PATH.search(text):
        return [message]
    first, *rest = _ESCAPED_BREAK.split(_ESCAPE.sub(lambda escape: "\t" if escape[1] == "t" else '"', text))
    return [message._replace(text=first), *_inside(rest, message)]


def _from_json(line: str) -> list[Message]:
    """The messages of a line that is, or ends with, a JSON object."""
    if (start := line.find('{"')) < 0:
        return []
    try:
        event = from_json(line[start:])
    except ValueError:
        return []
    if not (texts := "\n".join(_json_messages(event)).splitlines()):
        return []
    level = level_of(str(next((event[key] for key in _JSON_LEVELS if key in event), "")))
    lead = unwrap(line[:start])
    if lead[0].text:
        return [*lead, *_inside(texts, Message("", level or lead[0].level))]
    # Each such line is an event of its own, as if it had its own time stamp.
    return _inside(texts, Message("", level or lead[0].level, str(hash(line)) if level else ""))


def _json_messages(event: dict[str, Any]) -> Iterator[str]:
    for value in filter(None, map(event.get, _JSON_MESSAGES)):
        if isinstance(value, dict):
            yield from (text for text in map(value.get, _JSON_MESSAGES) if isinstance(text, str))
        elif isinstance(value, str):
            yield value


def _inside(lines: list[str], outer: Message) -> list[Message]:
    """The messages in lines that were nested in `outer`.

    They take its stamp, its box and, by default, its level.
    """
    inner = (message for line in lines for message in unwrap(without_ci_stamp(line)))
    return [outer._replace(text=each.text, level=each.level or outer.level) for each in inner]

"""Tells the errors that a write-up quotes from its commands, its configuration and healthy output."""

import re
from collections.abc import Iterator
from functools import lru_cache

from kb.logs.symptoms import LONGEST_SYMPTOM, MOST_OF_REPORT, find_symptoms, is_repeat_of
from kb.records import SymptomRecord
from kb.sources.formats.markdown import MarkdownBlock, leaves_of, without_links
from kb.sources.runbooks.headings import REMEDIES, Aspect
from kb.sources.runbooks.sections import PageSection

_OUTPUT_LANGUAGES = re.compile(
    r"$|te?xt|plain|log|output|none|console|term|.*sh\b|shell|cmd|bat|powershell|ps"
)
_PROMPT = re.compile(
    r"(?:\(\w+\) )?(?:\[?[\w.-]+@[\w.-]+[^$#\n]{0,60})?[$#%](?: |$)|(?:PS )?\w:\\[^>]*>|PS ?>|\w*> "
)
# This matches a command without a prompt: a word with options, a well-known tool, a cmdlet, HTTP or SQL.
_COMMAND = re.compile(
    r"sudo \w|(?:\w+=\S+ )*(?:(?:\./)?[a-z][\w.-]*(?: [\w./:=$<>@{}\"'-]*[^\s:]){0,6} (?:--?[a-zA-Z]|[|>] )"
    r"|(?:kubectl|oc|docker|podman|helm|systemctl|journalctl|git|grep|curl|cat|echo|export|ssh|npm|pip"
    r"|make) [^:\s]+(?: |$))"
    r"|[A-Z][a-z]+-[A-Z]\w+(?: (?!:)|$)|\$\w+ ?=|(?:GET|PUT|POST|DELETE) [/_.\w]\S*$|(?:SELECT|ALTER|UPDATE) "
)
_TROUBLE = re.compile(
    r"(?i)(?<![\w./-])(?:err(?:or)?|fail(?:ed|ure|s)?|fatal|panic|warning|cannot|can't|could ?n[o']t"
    r"|unable|denied"
    r"|refused|invalid|not (?:found|permitted|allowed|supported)|no such|no space|timed? ?out|exceeded"
    r"|too many|does not|already in use|(?-i:E[A-Z]{4,}(?=: ))"
    r"|forbidden|unauthorized|unexpected|unknown|killed|closed)\b(?![_./-]\w)|\w(?:Exception|Error)\b|\bERR_"
)
_ANNOUNCES_ERROR = re.compile(r"(?i)\b(?:errors?|exceptions?|warnings?|fail\w*|messages?|panics?)\b")
_QUOTED = re.compile(
    r'`([^`]{1,400})`|["\u201c]([^"\u201d`]{1,400})["\u201d]|(?<![\w*])\*{1,2}([^*"`]{1,400})\*'
)
_CONFIGURATION = re.compile(
    r"(?:apiVersion|kind|metadata|spec):|[{\[]$|\[[\w.]+\]$|[\w.-]+ ?= ?\S+$|[A-Z][A-Z ]+  [A-Z]"
)
# "lease.timeout=60" or "error.backoff: 30s" is advice, however much its name reads like trouble.
_SETTING = re.compile(r"(?:[\w.-]+|[a-z]+(?: [a-z]+){1,2}) ?= ?\S+|[a-z]+(?:[._-][a-z]+)+: \S+")
_ANNOUNCES_OUTPUT = re.compile(
    r"(?i)\b(?:(?:you|we)(?:'ll| will| may| might)? (?:see|get)|logs|prints|shows)\b"
)
_WHAT_TO_ENTER = re.compile(r"(?i)\b(?:add|set|run|use|pass|type|enter) `[^`]*`(?:,? (?:and |or )?`[^`]*`)*")
_OPENS_AS_ERROR = re.compile(r"(?i)\W*(?:error|fatal|panic|[\w.]+(?:Error|Exception))(?: [\w-]+)?: ")
_REST_OF_TRACE = re.compile(r"\s*(?:--- |at \S+\()")
_SPECIFIC_WORD = re.compile(r"\w[_:./]+\w|[a-z][A-Z]|\d")
_FEWEST_TELLING_WORDS = 5
_MOST_CANDIDATES = 4 * MOST_OF_REPORT


@lru_cache(maxsize=256)
def symptoms_of(section: PageSection) -> tuple[SymptomRecord, ...]:
    """The errors that a problem's section quotes.

    Two kinds are only suggested: an error in a remedy, which a step may run into, and a stock message, which
    fits many problems.
    """
    found = [
        (text, aspect in REMEDIES)
        for aspect, markdown in section.aspects.items()
        if aspect != Aspect.ASIDE
        for text in _errors(markdown, aspect, section.title)
        if not all(_SETTING.fullmatch(line.strip()) for line in text.splitlines())
    ]
    if not found and ":" in section.title and _TROUBLE.search(section.title.partition(":")[0]):
        found = [(section.title, False)]
    found = found or [(text, False) for text in _errors_in_heading(section)]
    symptoms: list[SymptomRecord] = []
    # The fullest quotation of an error comes first, so that a phrase of it counts as a repeat.
    for text, is_in_remedy in sorted(found[:_MOST_CANDIDATES], key=lambda each: (each[1], -len(each[0]))):
        if not any(is_repeat_of(text, other.text) for other in symptoms):
            symptoms.append(SymptomRecord(text=text, suggested=is_in_remedy or _is_stock_message(text)))
    places = {text: place for place, (text, _) in enumerate(found)}
    return tuple(sorted(symptoms[:MOST_OF_REPORT], key=lambda each: places[each.text]))


def _errors_in_heading(section: PageSection) -> Iterator[str]:
    """The errors that the heading quotes.

    One that does not read as an error may be a setting, so it counts only if the section has a remedy.
    """
    has_remedy = not section.aspects.keys().isdisjoint(REMEDIES)
    quoted = _errors_in_prose(section.heading.text, is_expected=True)
    return (text for text in quoted if has_remedy or _TROUBLE.search(text))


def _errors(markdown: str, aspect: Aspect, title: str) -> Iterator[str]:
    lead_in = ""
    for block in leaves_of(markdown):
        is_announced = bool(_ANNOUNCES_ERROR.search(lead_in[-200:]))
        if block.kind == "code":
            if aspect not in REMEDIES or is_announced:
                yield from _errors_in_code(
                    block, title, is_expected=is_announced or aspect == Aspect.SYMPTOMS
                )
        elif aspect in REMEDIES:
            lead_in = block.text
        elif block.kind == "quotation" and (
            _OPENS_AS_ERROR.match(block.text)
            or ((is_announced or aspect == Aspect.SYMPTOMS) and _TROUBLE.search(block.text))
        ):
            yield block.text.strip("`*_")
        else:
            lead_in = block.text
            yield from _errors_in_prose(block.text, is_expected=aspect == Aspect.SYMPTOMS)


def _errors_in_code(block: MarkdownBlock, title: str, *, is_expected: bool) -> list[str]:
    """The errors in a code block. It holds one if it reads like one, or stands where one is expected."""
    output = _without_commands(block.text)
    # People label a stack trace with its language, and an API's error is JSON.
    is_output = _OUTPUT_LANGUAGES.match(block.language) and not _CONFIGURATION.match(output)
    if not (is_output or is_expected):
        return []
    found = find_symptoms(output) if _TROUBLE.search(output) or (is_output and is_expected) else []
    if found or not is_output:
        return [text for text in found if not _REST_OF_TRACE.match(text)]
    lines = [line.strip() for line in output.splitlines()]
    telling = [
        line for line in lines if (": " in line and _TROUBLE.search(line)) or _is_quoted_by(title, line)
    ]
    is_whole_message = is_expected and output == block.text.strip() and len(output.split()) > 2
    return (
        [output[:LONGEST_SYMPTOM]] if is_whole_message else [line[:LONGEST_SYMPTOM] for line in telling[:2]]
    )


def _is_quoted_by(title: str, line: str) -> bool:
    return len(title.split()) >= _FEWEST_TELLING_WORDS and title.lower() in line.lower()


def _without_commands(code: str) -> str:
    lines, is_continued = [], False
    for line in filter(str.strip, code.splitlines()):
        is_command = is_continued or _is_command(line.strip()[:300])
        is_continued = is_command and line.endswith(("\\", "|", "`"))
        if not is_command:
            lines.append(line)
    return "\n".join(lines).strip()


def _is_command(line: str) -> bool:
    return bool(_PROMPT.match(line) or (_COMMAND.match(line) and not _TROUBLE.match(line)))


def _errors_in_prose(paragraph: str, *, is_expected: bool) -> Iterator[str]:
    text = _WHAT_TO_ENTER.sub("", " ".join(without_links(paragraph).split()))
    around = _QUOTED.sub("", text)
    is_announced = (
        is_expected or not around or _ANNOUNCES_ERROR.search(around) or _ANNOUNCES_OUTPUT.search(around)
    )
    # Under "Symptom" or "Error", what is quoted with no other words is the message, however mild it reads.
    is_whole_message = is_expected and not re.search(r"\w", around) and not text.startswith("*")
    for quoted in ("".join(groups).strip() for groups in _QUOTED.findall(text if is_announced else "")):
        is_message = len(quoted.split()) > 2 or "ERR_" in quoted or quoted.endswith(("Error", "Exception"))
        is_error = is_whole_message or _TROUBLE.search(quoted)
        if is_message and is_error and not (_is_command(quoted) or re.match(r"[\w.-]+=", quoted)):
            yield quoted


def _is_stock_message(text: str) -> bool:
    return len(text.split()) < _FEWEST_TELLING_WORDS and not _SPECIFIC_WORD.search(text)

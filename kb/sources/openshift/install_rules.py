"""Reads Hive's rules for failed installs. They are patterns for the whole log, and the first match wins."""

import re
from collections.abc import Iterator

from kb.logs.signatures import pattern_error
from kb.records import Record, SymptomRecord
from kb.sources.entries import Entry, SourceError, attempt
from kb.sources.formats.yaml import load_yaml
from kb.sources.kinds import Document, TextFile
from kb.versions.names import OPENSHIFT

_TRACKER = "hive-install-rules"


def is_rule_list(file: TextFile) -> bool:
    return bool(re.search(r"(?m)^[ -]*+searchRegexStrings:", file.text)) and "```" not in file.text


def read_rule_list(file: TextFile) -> Iterator[Entry]:
    """A bug for each rule, from the list alone or from the ConfigMap that holds it as text."""
    rules = load_yaml(file.text)
    if isinstance(rules, dict):
        rules = load_yaml(rules["data"]["regexes"])
    tracker = file.site.name if file.site else _TRACKER
    earlier: dict[str, Record] = {}
    for place, rule in enumerate(rules, start=1):
        for entry in attempt(f"{file.name}, rule {place}", _read_rule, rule, place, tracker):
            if not isinstance(entry, Record):
                yield entry
            elif namesake := earlier.get(entry.id):
                earlier[entry.id] = namesake.but(symptoms=namesake.symptoms + entry.symptoms)
            else:
                earlier[entry.id] = entry
    yield from earlier.values()


def _read_rule(rule: Document, place: int, tracker: str) -> Iterator[Record]:
    if not isinstance(rule["searchRegexStrings"], list):
        raise SourceError("searchRegexStrings: must be a list.")
    # Hive ignores letter case.
    patterns = [f"(?i){pattern}" for pattern in rule["searchRegexStrings"]]
    if problem := next(filter(None, map(pattern_error, patterns)), ""):
        raise SourceError(problem)
    message = rule.get("installFailingMessage", "")
    yield Record(
        id=rule["name"],
        tracker=tracker,
        title=message.partition(". ")[0] or rule["name"],
        body=f"{message}\n\nHive reports this as {rule.get('installFailingReason') or rule['name']}.".strip(),
        product=OPENSHIFT[0],
        component="Installer",
        symptoms=tuple(SymptomRecord(pattern=pattern, precedence=place) for pattern in patterns),
    )

"""Stores evidence with the spans of its verdicts, once for all the bugs that share it.

A bug's page judges the evidence, and lists filter on the spans, which the same rules gave. So the two agree.
Release dates never decide "affected", so they are applied only when a page is read.
"""

from collections.abc import Collection, Mapping
from hashlib import blake2b

from kb.models.browsing import NamedVersion, VersionRecord, VersionSpan
from kb.models.inserting import insert_rows, insert_values
from kb.versions import in_order
from kb.versions.evidence import Evidence
from kb.versions.spans import spans_of

# Raise this when stored spans or listings would come out differently. The next start then rebuilds them.
RULES_EDITION = 4


def lane_name(scheme: str, lane: str) -> str:
    return f"{scheme}/{lane}"


def digest_of(evidence: Evidence) -> int:
    text = f"{RULES_EDITION} {evidence.as_json}"
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)


def add(records: Mapping[int, Evidence]) -> None:
    """Store the evidence that is not stored yet. The keys are its digests."""
    present = set(VersionRecord.objects.filter(pk__in=records).values_list("pk", flat=True))
    unstored = [(digest, evidence) for digest, evidence in records.items() if digest not in present]
    insert_rows(
        VersionRecord(
            digest=digest,
            evidence=evidence.as_json,
            seen_in=_one_a_line(in_order(evidence.affects, evidence.scheme)),
            fixed_in=_one_a_line(evidence.timeline.fixed_in),
            rules=RULES_EDITION,
        )
        for digest, evidence in unstored
    )
    spans = (
        span._asdict() | {"record_id": digest, "lane": lane_name(evidence.scheme, span.lane)}
        for digest, evidence in unstored
        for span in spans_of(evidence)
    )
    insert_values(VersionSpan, spans)
    insert_rows(
        NamedVersion(
            record_id=digest,
            text=version.text,
            key=version.key,
            ships_fix=ships_fix,
            is_only_planned=is_planned,
        )
        for digest, evidence in unstored
        for version, ships_fix, is_planned in evidence.timeline.releases
        if not evidence.is_no_bug
    )


def _one_a_line(versions: list[str]) -> str:
    return "\n".join(" ".join(version.split()) for version in versions)


def drop_unused(digests: Collection[int]) -> None:
    VersionRecord.objects.filter(pk__in=digests, listings=None).delete()

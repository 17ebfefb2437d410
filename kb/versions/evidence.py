"""What is on record about a bug's versions."""

import json
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

from kb.versions.schemes import Scheme
from kb.versions.timeline import Timeline


@dataclass(frozen=True)
class Evidence:
    """The versions that a bug and its family name, as they were written, and how the bug was closed."""

    affects: frozenset[str] = frozenset()
    not_affected: frozenset[str] = frozenset()
    fixed_in: frozenset[str] = frozenset()  # Only those of a bug that is closed as fixed.
    errata: frozenset[str] = frozenset()  # The releases in which the bug's errata shipped.
    targets: frozenset[str] = frozenset()
    passed: frozenset[str] = frozenset()  # Builds on which a tester verified the fix.
    failed: frozenset[str] = frozenset()  # Builds on which a tester met the bug.
    solved_by_configuration: bool = False
    is_open: bool = False  # Its tracker gives it an open status. A bug with no status is not open.
    is_no_bug: bool = False  # Closed as invalid.
    scheme: str = Scheme.AUTOMATIC

    @cached_property
    def timeline(self) -> Timeline:
        return Timeline(self)

    @cached_property
    def as_json(self) -> str:
        """The evidence as JSON. Equal evidence gives the same text, so bugs can share one stored copy."""
        stated = {field.name: value for field in fields(self) if (value := getattr(self, field.name))}
        return json.dumps(stated, default=sorted)

    @classmethod
    def from_json(cls, text: str) -> Self:
        stated: dict[str, Any] = json.loads(text)
        stated |= {name: frozenset(value) for name, value in stated.items() if isinstance(value, list)}
        return cls(**stated)

"""Reads YAML with every value as text, so that the version 4.10 does not become 4.1."""

from typing import Any

import yaml

from kb.limits import MEGABYTE
from kb.sources.entries import SourceError

_LONGEST = MEGABYTE


class _Loader(yaml.BaseLoader):
    # Go's parser takes \' between double quotes, and files written for Go programs have it.
    ESCAPE_REPLACEMENTS = yaml.BaseLoader.ESCAPE_REPLACEMENTS | {"'": "'"}  # type: ignore[misc]

    def compose_node(self, parent: Any, index: Any) -> Any:
        """Refuses aliases, since a few lines of nested ones can stand for gigabytes."""
        if self.check_event(yaml.AliasEvent):
            raise SourceError("The YAML has an alias, which is never resolved.")
        return super().compose_node(parent, index)


def load_yaml(text: str) -> Any:
    if len(text) > _LONGEST:
        raise SourceError(f"YAML may have up to {_LONGEST // MEGABYTE} MB.")
    try:
        return yaml.load(text, _Loader)
    except yaml.YAMLError as error:
        raise SourceError(f"This is not valid YAML: {' '.join(str(error).split())[:200]}") from None

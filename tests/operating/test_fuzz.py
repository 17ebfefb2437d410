"""A short run of the fuzzer. `python -m tests.operating.fuzz` makes the long one."""

import pytest

from kb.sources.entries import Refusal
from tests.operating import fuzz, fuzz_seeds
from tests.sources.reading import entries


@pytest.mark.parametrize("name", fuzz_seeds.EXPORTS)
def test_the_undamaged_exports_are_valid(name):
    found = entries(fuzz_seeds.EXPORTS[name], name)
    assert found
    assert [each for each in found if isinstance(each, Refusal)] == []


@pytest.mark.parametrize("name", fuzz.targets())
def test_damaged_input_neither_crashes_nor_stalls(db, name):
    assert dict(fuzz.findings(fuzz.targets()[name], rounds=10, seed=1)) == {}

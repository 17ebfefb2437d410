import random
import re

from kb.sources.mining.pattern_table import PatternTable
from kb.sources.mining.remedy_signs import WORDINGS


def test_table_finds_what_each_pattern_finds_by_itself():
    words = [*re.findall(r"(?<!\\)[a-z']{2,}", " ".join(WORDINGS.values())), *"`=?:,-.é\n", "us", "you", "to"]
    words += ["you can", "try this", "we set", "fixed it"] * 5
    table, patterns = PatternTable(WORDINGS), {name: re.compile(each) for name, each in WORDINGS.items()}
    rng, met = random.Random(1), set()
    for _ in range(3000):
        sentence = " ".join(rng.choices(words, k=rng.randrange(12)))
        expected = {name for name, pattern in patterns.items() if pattern.search(sentence)}
        assert table.names_matching(sentence) == expected, sentence
        met |= expected
    assert met == WORDINGS.keys()


def test_lookarounds_and_bounds_still_hold():
    table = PatternTable({"fixed": r"(?<!to )fix it", "near": r"set.{0,3}flag"})
    assert table.names_matching("we fix it and set a flag") == {"fixed", "near"}
    assert table.names_matching("how to fix it: set the other flag") == set()

"""Cuts text into the terms that are indexed and searched for."""

import re
import threading
import unicodedata
from collections import Counter
from functools import lru_cache
from itertools import chain, pairwise

import Stemmer

from kb.logs.text_cache import TextCache

LONGEST_TERM = 64

# Chinese, Japanese and Korean: kana, ideographs and Hangul.
_UNSPACED = (
    "\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003134f"
)
_VERSION = r"[vV]?[0-9]+(?:\.[0-9]+)+"
TOKEN = re.compile(rf"{_VERSION}|[^\W{_UNSPACED}]+|[{_UNSPACED}]+")
_DOT_OUTSIDE_A_VERSION = re.compile(rb"\.(?![0-9])")
_PUNCTUATION_TO_SPACES = bytes(
    byte if byte > 127 or chr(byte).isalnum() or byte in b"._" else ord(" ") for byte in range(256)
)
_IS_VERSION = re.compile(_VERSION).fullmatch
_IS_HASH = re.compile(r"(?i)(?:0x)?(?=[a-f]*[0-9])[0-9a-f]{7,}").fullmatch
is_unspaced = re.compile(f"[{_UNSPACED}]").match
# This splits an identifier: `HTTPServer2` gives HTTP, Server and 2.
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
_ACCENT = re.compile("[\u0300-\u036f]")
_BRITISH_ENDINGS = ("se", "sed", "ser", "ses", "sing", "sation", "sations")
_BRITISH_S = re.compile(r"(?<=[a-z]{3}[iy])s(?=(?:e[drs]?|ing|ations?)$)")
_BRITISH_U = re.compile(r"(?<=[a-z]{3}o)u(?=r(?:s|ed|ing|al)?$)")

_STOP_WORDS = frozenset(
    """a an and are as at be been being but by can could did do does for from had has have i if in into is it
    its my of on or our s should so t than that the their then there these they this to was we were when which
    while will with would you your""".split()  # noqa: SIM905
)
# In each group, the first word stands for forms that no stemmer joins to it. "doesn't" is read as "doesn".
_IRREGULAR = {
    form: forms.split()[0]
    for forms in """not cannot aren couldn didn doesn don hasn isn shouldn wasn, break broke broken,
    build built, child children, choose chose chosen, find found, freeze froze frozen, grow grew grown,
    hang hung, hide hid hidden, hold held, index indices, keep kept, lose lost loss, run ran, send sent,
    show shown, stick stuck, take took taken, throw threw thrown, write wrote written""".split(",")  # noqa: SIM905
    for form in forms.split()
}

_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()


def count_terms(text: str) -> Counter[str]:
    """How often the text holds each term, in the order in which they first come.

    Splitting bytes is several times as fast as finding tokens, which is left for the pieces not seen before.
    """
    data = unicodedata.normalize("NFKC", text).encode(errors="replace")
    pieces = _DOT_OUTSIDE_A_VERSION.sub(b" ", data).translate(_PUNCTUATION_TO_SPACES).split()
    return Counter(chain.from_iterable(map(_terms_by_piece.__getitem__, pieces)))


def _terms_of_piece(piece: bytes) -> tuple[str, ...]:
    text = piece.decode()
    return (
        terms_of(text) if piece.isalnum() else tuple(chain.from_iterable(map(terms_of, TOKEN.findall(text))))
    )


_terms_by_piece = TextCache(_terms_of_piece, most_characters=15_000_000)


def tokens_of(text: str) -> list[str]:
    return TOKEN.findall(unicodedata.normalize("NFKC", text))


def terms_of(token: str) -> tuple[str, ...]:
    """Every term by which a token can be found."""
    if is_unspaced(token):
        return (*token, *character_pairs(token))
    return _terms_of_word(token[: 2 * LONGEST_TERM])


@lru_cache(maxsize=1 << 14)
def _terms_of_word(token: str) -> tuple[str, ...]:
    if token.isdigit() and token.isascii():
        return (token[:LONGEST_TERM],)
    whole = joined(token)
    if _IS_VERSION(token):
        # 4.11.1 is also found as 4.11.
        return tuple({whole: None, ".".join(whole.split(".")[:2]): None})
    if not (parts := parts_of(token)):
        return () if is_stop_word(whole) else (stem(whole),)
    # With each two neighbours joined, route_table is found inside aws_route_table as one rare term.
    words = (*filter(is_searchable_part, parts), *map("".join, pairwise(parts)), whole)
    return tuple(dict.fromkeys(map(stem, words)))


def character_pairs(token: str) -> list[str]:
    """Each two neighbouring characters, which stand in for words in the scripts that have no spaces."""
    return list(map("".join, pairwise(token)))


def parts_of(token: str) -> list[str]:
    """The words inside an identifier, in lower case. A plain word, a version and a hash have none."""
    if _IS_VERSION(token) or _IS_HASH(token):
        return []
    parts = _PART.findall(_without_accents(token))
    return [part.casefold() for part in parts] if len(parts) > 1 else []


def joined(token: str) -> str:
    """A token without case, accents and underscores, so that RouteTable is route_table."""
    word = token.lstrip("vV") if _IS_VERSION(token) else _without_accents(token).replace("_", "")
    return word.casefold()[:LONGEST_TERM]


def is_stop_word(word: str) -> bool:
    return not word or word in _STOP_WORDS


def is_searchable_part(part: str) -> bool:
    return len(part) > 1 and part not in _STOP_WORDS


@lru_cache(maxsize=1 << 15)
def stem(word: str) -> str:
    """What the forms and spellings of an English word in lower case have in common."""
    word = _IRREGULAR.get(word) or word[:LONGEST_TERM]
    if "our" in word or word.endswith(_BRITISH_ENDINGS):
        word = _BRITISH_U.sub("", _BRITISH_S.sub("z", word))
    with _stemmer_lock:
        return str(_stemmer.stemWord(word))


def starts_of(term: str) -> list[str]:
    """How the words that have this term begin.

    The term "librari" gives "librar", which also finds "library".
    """
    irregular = (form for form, word in _IRREGULAR.items() if word == term)
    return [re.sub(r"(?<=\w{3})(?:i|e|iz|or)$", "", term), *irregular]


def _without_accents(token: str) -> str:
    return token if token.isascii() else _ACCENT.sub("", unicodedata.normalize("NFD", token))

"""Splits a message into words, masking by general shape what varies from run to run."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Final
from zlib import crc32

from kb.logs.codes import find_codes, is_code
from kb.logs.text_cache import TextCache

SHAPE_BITS = 3
SHAPE_MASK = (1 << SHAPE_BITS) - 1


class WordShape:
    """What kind of word something is.

    Those from VALUE on are masked: they vary, so they never decide a match.
    """

    PLAIN: Final = 0
    IDENTIFIER: Final = 1  # In snake_case or CamelCase.
    CODE: Final = 2  # A vendor's code, an errno, a status or a library's name.
    NAME: Final = 3  # Quoted, or part of a path, a host or a hyphenated name: often the user's choice.
    FUNCTION: Final = 4  # Named in a stack frame.
    VALUE: Final = 5  # A number, an id or a hash.
    LINE: Final = 6  # Stands for the whole message, to the letter.


WORD = re.compile(r"\w+")
# A run is a word, or several that dots or slashes join, such as a path or a host's name.
_RUN = re.compile(r"[\w@~%+-]++(?:[./\\]++[\w@~%+-]++)*+")
_ID = re.compile(r"(?=\D*+\d)(?:0x|v(?=\d++\.\d))?[0-9a-f.-]++")
_PACKAGE = re.compile(r"(?:[a-z][a-z0-9_]*+[./]){2,}+(?=[A-Z])")
# This is a word with a small number in it, such as `ec2` or `v1beta1`, unlike a random one.
_NUMBERED_WORD = re.compile(r"(?![0-9a-fA-F]{4,}$)[^\W\d]++\d{1,3}+[^\W\d]*+|[a-z]\d[a-z]{4,}+\d")
_CAMEL_HUMP = re.compile(r"[a-z][A-Z]|[A-Z]{2}[a-z]{2}")
_PART = re.compile(r"[A-Z]+(?![^\W\d_A-Z])\d*|[A-Z]?[^\W\d_A-Z]+\d*|\d+")
_QUOTES = "\"'`[\N{LEFT SINGLE QUOTATION MARK}\N{LEFT DOUBLE QUOTATION MARK}"

_CODE_MARK = "\0"
# Chinese and Japanese put no spaces between words, so each character counts as one.
_UNSPACED = re.compile("([\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff])")


def word_id(word: str) -> int:
    return crc32(word.lower().encode())


def packed(word: str, shape: int) -> int:
    """One number for a word: its id in the high bits, and its shape in the low three."""
    return crc32(word.lower().encode()) << SHAPE_BITS | shape


def words_in(text: str) -> Iterable[int]:
    """The packed words of a text, without looking for codes such as the 137 of "exit code 137"."""
    return chain.from_iterable(map(_PACKED.__getitem__, text.split()))


def words_of(message: str) -> Iterable[int]:
    """The packed words of a message, with its codes kept whole."""
    return words_in(_spaced(message))


def spellings(message: str) -> dict[int, list[str]]:
    """The ways in which the message writes each of its words, by the word's id."""
    written = defaultdict(list)
    for chunk in _spaced(message).split():
        for stem, _, word in _words(chunk):
            written[word_id(stem)].append(word)
    return written


def parts_of(identifier: str) -> list[str]:
    """The words that `aws_route_table` or `NullPointerException` is made of."""
    return _PART.findall(identifier)


def _spaced(message: str) -> str:
    """The message with spaces around each code, and a mark before it."""
    for start, end in reversed(find_codes(message)):
        message = f"{message[:start]} {_CODE_MARK}{message[start:end]} {message[end:]}"
    return message if message.isascii() else _UNSPACED.sub(r" \1 ", message)


def _packed_words(chunk: str) -> tuple[int, ...]:
    return tuple([packed(stem, shape) for stem, shape, _ in _words(chunk)])


_PACKED = TextCache(_packed_words, most_characters=12_000_000)


def _words(chunk: str) -> Iterator[tuple[str, int, str]]:
    """Splits text without spaces into words.

    Each is the stem that is compared, its shape and its spelling.
    """
    if chunk[0] == _CODE_MARK:
        yield chunk[1:], WordShape.CODE, chunk[1:]
        return
    is_quoted = chunk[0] in _QUOTES
    for run in _RUN.findall(chunk):
        if run.isalpha():
            yield run, _shape(run, in_name=is_quoted), run
        elif _ID.fullmatch(run):
            yield run, WordShape.VALUE, run
        else:
            package = _PACKAGE.match(run)
            # Of a path, only the last two parts mean the same on another machine.
            path = run[package.end() if package else 0 :].replace("\\", "/").split("/")[-2:]
            in_name = is_quoted or len(path) > 1 or "." in run
            for label in ".".join(path).split("."):
                if label.isalpha():
                    yield label, _shape(label, in_name=in_name), label
                else:
                    yield from _label_words(label, in_name=in_name)


def _label_words(label: str, *, in_name: bool) -> Iterator[tuple[str, int, str]]:
    """The words of one label, which is what stands between the dots of a host's name or a path."""
    words = WORD.findall(label)
    stems = [_stem(word) for word in words]
    if all(stems):
        for word, stem in zip(words, stems, strict=True):
            yield stem, _shape(stem, in_name=in_name or len(words) > 1), word
        return
    # A random part masks the whole label, as in `ap-south-1a`. A long first word, such as the `router` of
    # `router-5d8f7c-xkcdq`, is also kept as a name.
    if len(stems[0]) > 3:
        yield stems[0], WordShape.NAME, words[0]
    yield label, WordShape.VALUE, label


def _shape(stem: str, *, in_name: bool) -> int:
    if not stem.islower() and is_code(stem):
        return WordShape.CODE
    if "_" in stem or (not stem.islower() and _CAMEL_HUMP.search(stem)):
        return WordShape.IDENTIFIER
    return WordShape.NAME if in_name else WordShape.PLAIN


def _stem(word: str) -> str:
    """The word without its counters and random parts, or "" if nothing is left.

    `ec2` and `k8s` stay whole.
    """
    if word.isalpha() or is_code(word) or word.startswith(("_ZN", "__ZN")):
        return word
    return "_".join([part for part in word.split("_") if part.isalpha() or _NUMBERED_WORD.fullmatch(part)])

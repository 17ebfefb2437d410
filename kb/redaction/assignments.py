"""Finds the values that text gives to secrets' names, in configuration, code and sentences."""

from collections.abc import Iterator

from kb.redaction.mention_secrecy import secrecy_in_place
from kb.redaction.mentions import MENTION_CUE, Mention, mention_at
from kb.redaction.nested_secrets import nested_secrets, secrets_in_element
from kb.redaction.patterns import regex
from kb.redaction.scanning import Cues, Finder, Span
from kb.redaction.secret_names import Secrecy, secrecy_of
from kb.redaction.secret_values import (
    OUTCOME,
    Value,
    is_error,
    is_prose,
    is_secret,
    names_a_thing,
    value_at,
    whole_value,
)

_NEXT_WORD = regex(rb"(?:,? +|'|\xc2\xa0)[A-Za-z]+\b(?![=:])")
_PLAIN_WORD = regex(rb"[\[(]?[A-Za-z][a-z]*[.:,]?|[A-Z]+|\d{1,3}")
_EXPRESSION = regex(rb"[(&*]|[\w.]+[(\[]|[A-Za-z_]+(?:\.[A-Za-z_]+)+$")
# This takes the further words of a value without quotes, if they run to the end of the line.
_MORE_WORDS = regex(rb"""(?: (?![#(/-]|[\w.-]+ ?[=:])[^\s"'\\|,;]++){1,24}+(?=[ \t]*(?:[\r\n#]|\\n|$))""")
_VARIABLE = regex(rb"(?i)[a-z_.]*(?:password|token|secret|key)")
_RUN_TOGETHER = regex(rb"[a-z]+[A-Z-][A-Za-z-]*")
# A value that starts so is an object, a list or an option. Spring's `{noop}secret` is a password, though.
_STRUCTURE = regex(rb"\{(?!\w+\}.)|\[\\|\||--")
_ARROW = regex(rb" +(?:->|=>|\xe2\x86\x92) +|(?<=[\"']) to (?=[\"'])")
_KINDS_OF_OPTION = (b"option", b"flag", b"argument", b"parameter", b"switch")
_NEXT_ARGUMENT = regex(rb"\r?\n[ \t]*(?:- )?")


def _assigned_secrets(data: bytes, cues: Cues) -> Iterator[Span]:
    done = 0
    for cue in cues:
        start, _ = cue.span()
        if start < done or not (mention := mention_at(data, start)):
            continue
        if not (secrecy := secrecy_in_place(data, mention)):
            continue
        position = mention.joint.end()
        if mention.is_option and (next_line := _NEXT_ARGUMENT.match(data, position)):
            position = next_line.end()
        if mention.joint.lastgroup != "words":
            yield from (value.span for value in nested_secrets(data, mention.start, position, secrecy))
        if mention.joint.lastgroup == "element":
            yield from (value.span for value in secrets_in_element(data, mention.start, secrecy))
        value = value_at(data, position)
        # A plan or a diff shows the old value and the new one.
        new = value and (arrow := _ARROW.match(data, value.after)) and value_at(data, arrow.end())
        for each in filter(None, [value, new]):
            if secret := _secret_in(data, mention, each, secrecy):
                done = secret.after
                yield secret.span


def _secret_in(data: bytes, mention: Mention, value: Value, secrecy: Secrecy) -> Value | None:
    """The value as a secret, extended to its whole length, or None if it is not one."""
    kind, text = mention.joint.lastgroup, value.text
    if kind == "element" and not value.is_quoted:
        text = data[value.start : data.find(b"<", value.start)].removesuffix(b"]]>")
        value = Value(text, value.start, True, value.start + len(text))
    is_object = names_a_thing(text) or data.startswith(b" not found", value.after)
    if mention.name.lstrip(b"-") in (b"secret", b"Secret") and is_object:
        return None
    if kind in ("colon", "argument", "words") and not mention.is_option and _is_complaint(value):
        return None
    if not value.is_quoted:
        if phrase := _secret_phrase(data, mention, value, secrecy):
            return phrase
        if _is_code_or_prose(data, mention, value):
            return None
    return whole_value(data, value) if is_secret(value, secrecy) else None


def _is_complaint(value: Value) -> bool:
    """Whether the value says what is wrong, as in `password: required` or `"password": "must not be blank"`.

    But `not-my-dog` is a password.
    """
    text = value.text
    if is_prose(text):
        return bool(OUTCOME.search(text))
    return is_error(text) and not _RUN_TOGETHER.fullmatch(text)


def _secret_phrase(data: bytes, mention: Mention, first: Value, secrecy: Secrecy) -> Value | None:
    """The rest of the line as one secret, where a setting's value is several words without quotes."""
    is_passphrase = b"phrase" in mention.name.lower()
    is_setting = mention.joint[0].endswith((b": ", b" = ")) and not mention.in_sentence
    if secrecy_of(mention.name) < Secrecy.CERTAIN or not (is_passphrase or is_setting):
        return None
    if not (more := _MORE_WORDS.match(data, first.after)) or _EXPRESSION.match(first.text):
        return None
    text = data[first.start : more.end()]
    words = text.split()
    is_sentence = is_prose(text) or (not is_passphrase and text[:1].isupper() and words[0].isalpha())
    if is_sentence and (OUTCOME.search(text) or not any(map(_is_random_word, words[1:]))):
        return None
    is_value = (len(first.text) < 3 and first.text.isalpha()) or is_secret(first, secrecy)
    return Value(text, first.start, False, more.end()) if is_value else None


def _is_random_word(word: bytes) -> bool:
    return is_secret(Value(word, 0, False, len(word)), Secrecy.POSSIBLE)


def _is_code_or_prose(data: bytes, mention: Mention, value: Value) -> bool:
    """Whether a value without quotes is an expression, a variable or the next word of a sentence."""
    joint, text = mention.joint[0], value.text
    if mention.is_option and not _is_spoken_of(data, mention, value):
        return bool(_STRUCTURE.match(text)) or text.startswith(b"-")
    return bool(
        _STRUCTURE.match(text)
        or (joint.endswith(b" = ") and _EXPRESSION.match(text))
        or (joint.endswith(b" ") and data.startswith((b",", b";"), value.after) and _VARIABLE.fullmatch(text))
        or (mention.joint.lastgroup == "words" and text.startswith(b"-"))
        or (not joint.endswith(b"=") and _NEXT_WORD.match(data, value.after) and _PLAIN_WORD.fullmatch(text))
    )


def _is_spoken_of(data: bytes, option: Mention, value: Value) -> bool:
    """Whether the option stands in a sentence, as in "the --password flag is needed", or in a usage line."""
    around = b" ".join([option.before[-40:], data[value.start : value.after + 40].partition(b"\n")[0]])
    return is_prose(around) or value.text.isupper() or value.text.lower() in _KINDS_OF_OPTION


FINDER = Finder(MENTION_CUE, _assigned_secrets)

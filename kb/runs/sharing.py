"""Saves a redacted paste, or the answer to a long log, under a link."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from django.contrib.auth.models import AnonymousUser
from django.core import signing

from kb.limits import FIELD_LIMIT, MEGABYTE
from kb.logs.escapes import without_colours
from kb.logs.pasted_text import LogTooLargeError, UnreadableLogError, read_paste
from kb.models import User
from kb.models.locking import one_writer
from kb.models.runs import SharedResult
from kb.redaction.redact import MARKER
from kb.runs.saved_answers import SavedAnswer
from kb.writing.leaks import Leak
from kb.writing.purged import scrubber

_SALT = "an answer to share"


@dataclass(frozen=True)
class Draft:
    """Holds all that a shared link would show. It travels in forms, so nothing is stored until confirmed."""

    text: str
    product: str = ""
    version: str = ""
    platform: str = ""
    answer: SavedAnswer | None = None

    @classmethod
    def of_paste(cls, text: str, **setup: str) -> Self:
        """Returns the draft of a paste. Raises UnreadableLogError if that is empty or too large."""
        if len(text) > FIELD_LIMIT:
            raise LogTooLargeError(
                f"Up to {FIELD_LIMIT // MEGABYTE} MB can be shared. Send the part that matters."
            )
        if not text.strip():
            raise UnreadableLogError("There is nothing to share. Paste an error or a log first.")
        return cls(without_colours(read_paste(text).replace("\r\n", "\n")), **setup, answer=None)

    @classmethod
    def of_answer(cls, signed: str, **setup: str) -> Self:
        """Returns the draft of an answer that `fields` signed. Raises UnreadableLogError for any other."""
        try:
            answer = SavedAnswer.model_validate(signing.loads(signed, salt=_SALT))
        except (signing.BadSignature, ValueError):
            raise UnreadableLogError("That answer can no longer be shared. Send the log again.") from None
        return cls(answer.text, **setup, answer=answer)

    @property
    def fields(self) -> dict[str, str]:
        """The form fields that `of_paste` or `of_answer` reads back. An answer is signed against forgery."""
        setup = {"product": self.product, "version": self.version, "platform": self.platform}
        if self.answer:
            return setup | {
                "answer": signing.dumps(self.answer.model_dump(mode="json"), salt=_SALT, compress=True)
            }
        return setup | {"text": self.text}

    @property
    def lines(self) -> list[tuple[int, str]]:
        """The lines of the paste or the log that the link would hold, by number."""
        if not self.answer:
            return list(enumerate(self.text.split("\n"), start=1))
        matches = (each for failure in self.answer.failures for each in failure.matches)
        matched = {(line.number, line.text) for each in matches for line in each.lines}
        return sorted(matched | self.answer.lines.items())

    @property
    def longer_failures(self) -> list[dict[str, Any]]:
        """The details of the failures whose excerpts hold text that `lines` does not show."""
        shown = "\n".join(text for _, text in self.lines)
        failures = [each.details for each in self.answer.failures] if self.answer else []
        return [
            each
            for each in failures
            if any(line.strip() not in shown for line in each["excerpt"].split("\n"))
        ]

    @property
    def all_text(self) -> str:
        texts: list[str] = []

        def collect(text: str) -> str:
            texts.append(text)
            return text

        self._rewritten(collect)
        return "\n".join(texts)

    def without_secrets(self, others: Sequence[str] = ()) -> Self:
        """Returns a copy without secrets, and without the `others` that the sender wants removed too."""
        scrub, leak = scrubber(), Leak(others)
        return self._rewritten(lambda text: scrub(leak.removed_from(text, MARKER)))

    def _rewritten(self, rewrite: Callable[[str], str]) -> Self:
        return replace(
            self,
            text=rewrite(self.text),
            product=rewrite(self.product)[:200],
            version=rewrite(self.version)[:200],
            platform=rewrite(self.platform)[:200],
            answer=self.answer and self.answer.rewritten(rewrite),
        )


def share(draft: Draft, author: User) -> SharedResult:
    with one_writer():  # Otherwise a purge could pass between the scrubbing and the saving.
        draft = draft.without_secrets()
        answer = draft.answer and draft.answer.model_dump(mode="json")
        return SharedResult.objects.create(author=author, **vars(draft) | {"answer": answer})


def may_delete(shared: SharedResult, user: User | AnonymousUser) -> bool:
    return user.is_authenticated and (shared.author_id == user.pk or user.has_perm("kb.administer"))

"""The signs that a comment tells a user what to do: its words, its place and the replies to it.

Each sign is a number from 0 to about 1. `benchmarks/fit_remedies.py` fits their weights.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from kb.sources.addresses import URL
from kb.sources.mining.pattern_table import PatternTable
from kb.sources.mining.posts import FENCED, Post

Signs = dict[str, float]

# What a user can do to their own system, as stems, so that "remov" covers remove, removed and removing.
_ACTS = (
    "add|adjust|avoid|bump|call|chang|clean|clear|comment(?:ed|ing)? out|configur|copy|copi|decreas|delet"
    "|disabl|downgrad|download|drop|edit|enabl|exclud|export|increas|install|kill|lower|modif[yi]|mov|pass"
    "|pin|put|rais|re-?(?:add|boot|build|creat|generat|install|run|set|start)|reduc|remov|renam|replac"
    "|revert|roll(?:ed|ing)? back|run|set|specif[yi]|switch|turn|uncheck|uninstall|unset|updat|upgrad|us|wrap"
)
_ACT = rf"(?:{_ACTS})(?<!\bus)e?\b|use\b"
_ACTING = rf"(?:{_ACTS})[ptn]?ing\b"
_ACTED = rf"(?:{_ACTS})[pn]?ed\b|set\b|put\b|went\b|had to\b|ended up\b"
_WORKS = (
    r"(?<!to )(?<!will )(?:fix|solv|resolv)(?:e[sd])? (?:it|this|that|(?:the|my|our|this) (?:\w+ )?"
    r"(?:issue|problem|error))|\b(?:works|worked|(?:does|should|will|to|would) work|(?:it|now|is) working)\b"
    r"(?! ?around| on\b| to\b| as expected)|(?:went|goes|go) away|disappear|did the trick|\bhelped\b"
    r"|\bno (?:longer|more) (?:see|get|happen|occur|crash|fail|error)|(?:is|was|are) gone"
)
_STATEMENTS = {
    "names_workaround": r"\bwork(?:ed|s|ing)?[ -]?around|\bmitigat"
    r"|\b(?:temporary|quick|my) (?:fix|solution)\b|\bsolution(?::| (?:is|was|for|to)\b)",
    "commands": rf"(?:^|[,:;-] )(?:[\d.)*-]+ |@\S+ |(?:just|simply|please|then|also|so|or),? )*(?:{_ACT})",
    "advises": r"\byou(?:'ll| will| would| may| might| just| also| probably)* "
    r"(?:can(?!'|not)|could|should|must|need|have to|want to)\b|\b(?:recommend|suggest)(?:ed)?\b"
    r"|\b(?:make sure|be sure|ensure)\b|\bneeds? to be\b",
    "says_to_try": rf"\btry(?: to)?(?::| (?:{_ACT}|{_ACTING}|with|this))",
    "solved_by_acting": r"\b(?:fix|solv|resolv|work|avoid)\w*\b.{0,50}"
    r"\b(?:by|after|if|when|once|is to|was)"
    rf" (?:\w+ )?(?:{_ACTING}|{_ACT}|{_ACTED})|\b(?:{_ACTING}).{{0,120}}(?:{_WORKS})"
    r"|^to (?:fix|solve|resolve|avoid)\b",
    "acted": rf"\b(?:i|we)(?:'ve| have| just| simply| also| then| finally)* (?:{_ACTED})",
    "works": _WORKS,
    "offers_alternative": r"\binstead\b|\brather than\b|\bfor now\b|\bin the ?meantime\b|\buntil\b",
    "names_setting": r"\b(?:config\w*|settings?|options?|flags?|parameters?|variables?"
    r"|propert(?:y|ies)|path)\b",
    "discusses_patch": r"\b(?:patch(?:es)?|pr|mr|pull request|commit\w*|merged?|review\w*"
    r"|trunk|master|lgtm)\b",
    "triages": r"\b(?:clos(?:e|ed|ing)|duplicate|dupe?|reopen\w*|assign\w*|triage|marking|stale)\b",
    "tests": r"\b(?:repro\w*|steps to|unable to|verif\w+|test ?case|tested|checked|attach\w*|sample)\b",
}
_ANY_ACT = re.compile(rf"\b(?:{_ACT}|{_ACTING}|(?:{_ACTS})[pn]?ed\b)")
_ASKS = (
    r"\?\W*$|\b(?:please|you) (?:\w+ )?(?:provide|attach|share|send|post|confirm|submit)\b"
    r"|\blet \w+ know\b"
    r"|^(?:any|is there)\b|\b(?:any|no|need a|for a) (?:\w+ ){0,2}work[ -]?around"
)
_FAILS = (
    r"\bstill\b|\bno (?:luck|effect|avail)\b|(?:n't|\bnot) (?:seem to )?(?:work|help|fix|solve)"
    r"|\bsame (?:error|issue|problem|here)\b"
)
# This finds a backquote, an option, an assignment or a prompt. A plain first character makes it quick.
_CODE = re.compile(r"`|-(?<!\S-)-?[a-z][\w-]|=(?<=\w=)\S|\$(?<=^\$) ")
_SIGNS_IN_STATEMENTS = _STATEMENTS | {
    "acts_on_named_thing": rf"{_ANY_ACT.pattern}.{{0,40}}(?:[`\"=]|\w[._/]\w|\s--?\w|:$)"
}
WORDINGS = _SIGNS_IN_STATEMENTS | {
    "asks": _ASKS,
    "fails": _FAILS,
    "thanks": r"\b(?:thanks?|thx)\b",
    "acts": _ANY_ACT.pattern,
}
_wordings_in = PatternTable(WORDINGS).names_matching
_REPLIES_READ = 2
_SENTENCES_READ = 40
_MENTION = re.compile(r"@([\w.-]*\w)")


def signs_of(comments: Sequence[Post]) -> Iterator[Signs]:
    mentions = defaultdict(list)
    for position, comment in enumerate(comments):
        for name in set(_MENTION.findall(comment.prose)):
            mentions[name].append(position)
    sentences = list(map(_sentences, comments))
    outcomes = list(map(_outcome, sentences))
    worded = list(map(_signs_in_words, comments, sentences))
    patch_talk = sum(signs["discusses_patch"] for signs in worded) / max(len(comments), 1)
    authors: set[str] = set()
    for position, comment in enumerate(comments):
        following = range(position + 1, min(len(comments), position + 1 + _REPLIES_READ))
        addressed = [each for each in mentions[comment.author][-_SENTENCES_READ:] if each > position]
        replies = [
            outcomes[each]
            for each in (*following, *addressed[:1])
            if not comment.author or comments[each].author != comment.author
        ]
        yield worded[position] | {
            "place": position / len(comments),
            "is_authors_first": comment.author not in authors,
            "reply_says_it_worked": "worked" in replies,
            "reply_thanks": "thanks" in replies,
            "thread_discusses_patches": patch_talk,
        }
        authors.add(comment.author)


def is_instruction(text: str) -> bool:
    names = ("names_workaround", "commands", "advises", "says_to_try", "solved_by_acting")
    return not _wordings_in(text.lower()).isdisjoint(names)


def _sentences(comment: Post) -> list[str]:
    """The comment's first sentences, in lower case. That is quicker than having each pattern ignore case."""
    starts = (sentence[:400] for sentence in comment.sentences[:_SENTENCES_READ])
    return [URL.sub("link", start).lower() for start in starts]


def _signs_in_words(comment: Post, sentences: list[str]) -> Signs:
    worded = [(sentence, _wordings_in(sentence)) for sentence in sentences]
    statements = [(sentence, found) for sentence, found in worded if found.isdisjoint(("asks", "fails"))]
    stated_text = " ".join(sentence for sentence, _ in statements)
    stated = {name for _, found in statements for name in found}
    acts = {
        act[:4] for sentence, found in statements if "acts" in found for act in _ANY_ACT.findall(sentence)
    }
    signs: Signs = {name: name in stated for name in _SIGNS_IN_STATEMENTS}
    return signs | {
        "acts": math.log1p(len(acts)) / 2,
        "length": math.log1p(min(len(stated_text.split()), 80)) / 4,
        "asks": sum("asks" in found for _, found in worded) / max(len(sentences), 1),
        "has_code": bool(
            (comment.mentions("```", "~~~") and FENCED.search(comment.text)) or _CODE.search(stated_text)
        ),
    }


def _outcome(reply: list[str]) -> str:
    """What a reply's opening sentences say of the advice before it: "worked", "thanks" or ""."""
    found = _wordings_in(" ".join(reply[:3]))
    if "fails" in found:
        return ""
    if "works" in found:
        return "worked"
    return "thanks" if "thanks" in found else ""

"""A page as a tree of sections, and a section's text sorted into the aspects of a write-up."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from kb.sources.formats.markdown import MarkdownBlock, blocks_of, plain_words, rows_of
from kb.sources.runbooks.headings import REMEDIES, TELLING, Aspect, aspect_named, only_names_aspect

# "**Cause**", "**Cause:** text", "- **Cause**: text" or "Cause: text", at the start of a line.
_LABEL = re.compile(
    r"(?m)^(?:[-*] )?(?:(?P<mark>\*\*|__|\*|_)(?P<bold>[^*_\n]{3,40}?)(?::(?P=mark)|(?P=mark)(?::|[ \t]*$))"
    r"|(?P<plain>(?!Error:)[A-Z][A-Za-z -]{2,24}):(?=\s|$))[ \t]*"
)
_NAMES_KNOWN_PROBLEMS = re.compile(r"(?i)\b(?:known|common) (?:issues|problems|bugs|errors)\b")
_LIST_ITEM = re.compile(r"(?m)^(?:[-*+]|\d+[.)]) +")
_BOLD_OPENING = re.compile(r"(?s)\*\*(?P<title>[^*\n]{3,200})\*\*[ :.-]*(?P<rest>.*)")
_BELOW_ANY_HEADING = 7
_ONE_LINE_ASPECTS = (Aspect.AFFECTED, Aspect.FIXED, Aspect.ENVIRONMENT)


@dataclass(eq=False)
class PageSection:
    heading: MarkdownBlock
    blocks: list[MarkdownBlock] = field(default_factory=list)
    children: list["PageSection"] = field(default_factory=list)

    @cached_property
    def title(self) -> str:
        """The heading without its number and its anchor, which change when the page does."""
        return re.sub(
            r"^\d{1,3}(?:\.\d{1,2})?[.)] +| \[[a-z\d]+(?:-[a-z\d]+)+\]$", "", plain_words(self.heading.text)
        )

    @cached_property
    def aspect(self) -> Aspect | None:
        return aspect_named(self.title)

    @property
    def own_text(self) -> str:
        return "\n\n".join(block.source for block in self.blocks)

    @property
    def text(self) -> str:
        """Everything below the section's heading."""
        below = (f"{child.heading.source}\n\n{child.text}" for child in self.children)
        return "\n\n".join(filter(None, [self.own_text, *below]))

    @cached_property
    def aspects(self) -> dict[Aspect, str]:
        """The section's text, with that of its subsections, sorted by the aspect that each part is about."""
        pieces = defaultdict(list)
        for aspect, text in self._pieces(Aspect.DESCRIPTION):
            pieces[aspect].append(text)
        return {
            aspect: text
            for aspect, texts in pieces.items()
            if (text := "\n\n".join(filter(None, texts)).rstrip().lstrip("\n"))
        }

    @property
    def own_aspects(self) -> set[Aspect]:
        """The aspects that the section's own labels and the headings right below it name."""
        labelled = {aspect for aspect, _ in self._own_pieces(Aspect.DESCRIPTION)}
        return labelled | {child.aspect for child in self.children if child.aspect}

    def _pieces(self, aspect: Aspect) -> Iterator[tuple[Aspect, str]]:
        yield from self._own_pieces(aspect)
        for child in self.children:
            # Below a remedy, "Prerequisites" and "Verification" are steps of that remedy.
            own = (
                child.aspect if aspect not in REMEDIES or child.aspect in (Aspect.CAUSE, *REMEDIES) else None
            )
            if not (own and only_names_aspect(child.title)):
                yield own or aspect, child.heading.source
            yield from child._pieces(own or aspect)

    def _own_pieces(self, aspect: Aspect) -> Iterator[tuple[Aspect, str]]:
        for block in self.blocks:
            start, current = 0, aspect
            for label, named in _labels(block):
                if aspect in REMEDIES and named in (Aspect.DESCRIPTION, Aspect.DIAGNOSIS):
                    continue
                yield current, block.source[start : label.start()].rstrip()
                start, current = label.end(), named
                # A label of versions holds for its own lines only, unless they are still to come.
                aspect = aspect if named in _ONE_LINE_ASPECTS and block.source[start:].strip() else named
            yield current, block.source[start:]


def _labels(block: MarkdownBlock) -> Iterator[tuple[re.Match[str], Aspect]]:
    for label in _LABEL.finditer(block.source if block.kind != "code" else ""):
        aspect = aspect_named(label["bold"] or label["plain"])
        is_lead_in = aspect == Aspect.SYMPTOMS and not re.match(
            r"(?i)symptom|problem|issue|error", label[0].strip("-*_ ")
        )
        if aspect and aspect != Aspect.ASIDE and not is_lead_in:
            yield label, aspect


def outline(title: str, text: str) -> PageSection:
    """The page as a tree. The root takes the first heading for its title if that stands over the rest."""
    blocks = list(blocks_of(text))
    headings = [block for block in blocks if block.kind == "heading"]
    root = PageSection(MarkdownBlock("heading", "", title))
    if headings and _is_page_title(headings, has_title=bool(title)):
        root = PageSection(headings[0]._replace(level=0))
        blocks.remove(headings[0])
    path = [root]
    for block in blocks:
        if rows := _problems_in_table(block) or _problems_in_list(block, path[-1].title):
            path[-1].children += rows
            continue
        if block.kind != "heading":
            path[-1].blocks.append(block)
            continue
        while path[-1].heading.level >= block.level:
            path.pop()
        path[-1].children.append(section := PageSection(block))
        path.append(section)
    _nest_flat_aspects(root)
    return root


def _problems_in_table(block: MarkdownBlock) -> list[PageSection]:
    """A section for each row, if the block is a table with columns such as Error, Cause and Fix."""
    header, *rows = rows_of(block) or [[]]
    aspects = [aspect_named(plain_words(name)) for name in header]
    if len(rows) < 2 or Aspect.SYMPTOMS not in aspects or set(aspects).isdisjoint(REMEDIES):
        return []
    title = aspects.index(Aspect.SYMPTOMS)
    return [
        PageSection(
            MarkdownBlock("heading", "", row[title], level=_BELOW_ANY_HEADING),
            [
                MarkdownBlock("text", f"**{plain_words(name)}:** {cell}")
                for name, cell in zip(header, row, strict=True)
                if cell
            ],
        )
        for row in rows
        if row[title]
    ]


def _problems_in_list(block: MarkdownBlock, heading: str) -> list[PageSection]:
    """A section for each item, if the block is a list below "Known issues" whose items all open in bold."""
    if block.kind != "text" or not _NAMES_KNOWN_PROBLEMS.search(heading):
        return []
    items = [found for item in _LIST_ITEM.split(block.source)[1:] if (found := _BOLD_OPENING.match(item))]
    if len(items) < 2 or len(items) < len(_LIST_ITEM.findall(block.source)):
        return []
    if any(aspect_named(item["title"]) for item in items):
        return []
    return [
        PageSection(
            MarkdownBlock("heading", "", item["title"].rstrip(".:"), level=_BELOW_ANY_HEADING),
            list(blocks_of(re.sub(r"(?m)^ {2,3}", "", item["rest"]))),
        )
        for item in items
    ]


def _is_page_title(headings: list[MarkdownBlock], *, has_title: bool) -> bool:
    first, *rest = headings
    peers = [each for each in rest if each.level <= first.level and not aspect_named(plain_words(each.text))]
    # "Workaround for a lost lease" can be a page's title, but "Workaround" alone cannot.
    is_aspect = aspect_named(plain_words(first.text)) and (first.level > 1 or len(first.text.split()) <= 2)
    return not (peers or is_aspect or (has_title and first.level > 1))


def _nest_flat_aspects(section: PageSection) -> None:
    """Puts "Symptom" and "Solution" below their problem, where a page repeats them at the problem's level."""
    counts = Counter(child.title.lower() for child in section.children if child.aspect in TELLING)
    if max(counts.values(), default=0) > 1:
        children: list[PageSection] = []
        for child in section.children:
            is_nested = child.aspect and children and not children[-1].aspect
            (children[-1].children if is_nested else children).append(child)
        section.children = children
    for child in section.children:
        _nest_flat_aspects(child)

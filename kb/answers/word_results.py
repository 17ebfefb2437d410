"""Adds to a report what a search in words has besides its matches: previews, notices and a total."""

from dataclasses import replace

from kb.report.schema import Report
from kb.search.words.word_matches import WordsAnswer


def with_results(report: Report, answer: WordsAnswer) -> Report:
    if not answer.is_lookup:  # It was the text of a failed test.
        return report
    results, previews = answer.results, answer.previews
    many = f"{results.total:,}{'' if results.is_complete else ' or more'} bugs found"
    return replace(
        report,
        summary={0: "No bug found", 1: "1 bug found"}.get(results.total, many),
        matches=[
            replace(match, preview=previews[match.bug.id]) if match.bug.id in previews else match
            for match in report.matches
        ],
        notices=[*report.notices, *results.notices],
        total=results.total,
        total_is_exact=results.is_complete,
    )

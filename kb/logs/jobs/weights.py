"""Written by `python -m benchmarks.fit`. Do not edit. See docs/matching.md."""

BLAME = {
    "in_failed_step": 0.0,
    "step_length": 0.46,
    "gap_above": 0.57,
    "first_of_its_kind": 0.0,
    "failed_test": 0.93,
    "exception": 0.47,
    "diagnostic": 0.98,
    "length": 2.23,
    "repeats": 0.12,
    "after_the_end": -1.03,
    "distance_to_end": -0.3,
    "only_last_words": 0.0,
    "only_a_name": -0.68,
    "unmarked": -0.27,
    "ends_in_exit_status": -1.59,
    "logged": 0.0,
    "place": -0.87,
}

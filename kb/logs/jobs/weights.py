"""Written by `python -m benchmarks.fit`. Do not edit. See docs/matching.md."""

BLAME = {
    "in_failed_step": 0.0,
    "step_length": 0.49,
    "gap_above": 0.52,
    "first_of_its_kind": 0.0,
    "failed_test": 0.8,
    "exception": 0.48,
    "diagnostic": 0.96,
    "length": 2.29,
    "repeats": 0.2,
    "after_the_end": -1.06,
    "distance_to_end": -0.37,
    "only_last_words": 0.0,
    "only_a_name": -0.72,
    "unmarked": -0.14,
    "ends_in_exit_status": -1.58,
    "logged": 0.0,
    "place": -0.79,
}

"""The pages about CI runs, the inbox of unknown failures, a bug's sightings, and shared results."""

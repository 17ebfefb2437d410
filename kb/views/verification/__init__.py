"""QA's pages: recording and retracting verifications (`records`), and the queue and sign-offs (`lists`)."""

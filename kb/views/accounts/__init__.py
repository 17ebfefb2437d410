"""The pages for signing in, for one's own account and tokens, and for administering people."""

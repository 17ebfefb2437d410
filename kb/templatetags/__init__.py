"""Template tags and filters, with one library for each subject.

Most filters only format. An inclusion tag, such as `bug_versions`, also queries for its own part of a page,
so that one subject's page can show another's without its view knowing.
"""

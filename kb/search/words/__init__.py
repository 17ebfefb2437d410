"""The search in plain words.

A bug's `texts` are cut into `terms`. A label is a term with the digit of its prominence in that bug, and a
posting is one bug's place in a label's list. `index` stores the `labels` under each database's `fulltext`
index, so that both databases rank alike.

`prose` and `plain_errors` tell words from an error. For words, `results.search` looks for ids with `names`,
reads the `query`, finds `candidates` in a bounded number of postings, orders them by `ranking`, and folds
families by `grouping`. `word_matches` makes an answer of that, and `previews` shows where each bug holds the
words.
"""

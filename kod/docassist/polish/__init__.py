"""What the assistant knows about Polish.

`letters` folds and splits text, and `stems` makes search terms. `phrases` has the wordings that route a message,
`orders` tells an order from a question by the forms in `verbs`, and `topics` finds what a message is about.
`english` tells when none of this applies.
Only the validator needs a dictionary. For it, `morphology`, `roots` and `words` tell forms of one word,
`numerals` reads numbers, and `vocabulary` has its word lists.
"""

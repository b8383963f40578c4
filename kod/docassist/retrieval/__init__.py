"""Finding the passages that match a question.

Read in this order: `model`, `reading` (file to blocks), `chunking` (blocks to chunks), `terms` (text to
terms), `index` (terms to scores) and `library`, which joins them.
"""

"""Finding the passages that match a question.

Read in this order: `model`, `reading` and `formats` (file to blocks), `chunking` (blocks to chunks, cut between
`sentences`), `polish.stems` (text to terms), `index` (terms to scores) and `library`, which joins them; `hybrid` and
`reranked` add meaning, and `search` picks by the settings. The rest look after the folder: `folder` lists it, `ids`
names its files, `collection` reads them within `limits`, `cache` keeps the result.
"""

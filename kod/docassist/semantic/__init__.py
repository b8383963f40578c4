"""Three small models that go by meaning. They are optional: `semantic=True` turns them on.

`weights` finds and loads a model, and `statements` cuts a text into pieces that it can read. `encoder` turns those into
vectors for `retrieval.hybrid`, `reranker` reads the best hits again for `retrieval.reranked`, and `entailment` tells
`validation.local` whether one text follows from another.
"""

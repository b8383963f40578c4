"""DocAssist: the parts of a documentation assistant. `moj_m5.assistant_step` puts them in order.

To follow one turn from message to answer, read:

 1. `shapes`     the dicts that pass between the parts, field by field
 2. `turn`       a turn begins, and the message is checked
 3. `policy`     an order to act is refused
 4. `resolver`   a follow-up becomes a question that stands alone
 5. `selector`   a model proposes a tool
 6. `registry`   the call is checked, then run
 7. `tools`      the three tools
 8. `rag`        chunks are retrieved for the question
 9. `generator`  a model answers from them
10. `results`    the result is put together; `turn` then ends it and updates the state

`project` plugs one's own `parts` into all this: chunking, search, a prompt and `rewriting` by a model.

The folders go deeper: `models` (where replies come from), `retrieval` (documents and search), `validation`
and `rules` (checking answers), `semantic` (optional models) and `polish` (what the others need to know about the language).
"""

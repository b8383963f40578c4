"""DocAssist: the parts of a documentation assistant. `moj_m5.assistant_step` puts them in order."""

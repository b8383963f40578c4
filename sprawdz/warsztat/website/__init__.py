"""`m5 strona`: the student's copy as a static JupyterLite site."""

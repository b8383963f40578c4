"""A student's module: loading it, running it safely, and telling whose code it holds."""

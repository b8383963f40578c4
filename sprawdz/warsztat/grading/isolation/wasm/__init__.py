"""Pyodide under Deno: `download` gets it, `image` packs files and a warm Python for it, and `boot.mjs` runs that."""

"""Uruchamia asystenta: stronę czatu, API zgodne z OpenAI albo narzędzia MCP. Opis jest w pliku README.md."""

import sys

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("Ten projekt wymaga Pythona 3.11 lub nowszego.")

try:
    from serving.command import main

    main()
except ModuleNotFoundError as error:
    sys.exit(
        f"Brakuje pakietu {error.name}. Zainstaluj pakiety i użyj Pythona z folderu .venv, jak opisuje README.md."
    )

"""Python's syntax errors, in Polish."""

import re

# The first match wins. Python rewords these between versions, so each pattern is only the lasting part.
_CAUSES = {
    "expected ':'": "brakuje dwukropka na końcu wiersza",
    "was never closed": "otwarty tu nawias nie został zamknięty",
    "unmatched|does not match": "nawias zamykający nie pasuje do żadnego otwartego",
    "unterminated": "tekst nie ma zamykającego cudzysłowu",
    "expected an indented block": "po wierszu z dwukropkiem brakuje wciętego kodu",
    "unexpected indent": "ten wiersz ma za duże wcięcie",
    "unindent": "wcięcie nie pasuje do żadnego z wcześniejszych wierszy",
    "tabs": "wcięcia mieszają tabulatory ze spacjami; użyj samych spacji",
    "forgot a comma": "prawdopodobnie brakuje przecinka",
    "'=='": "do porównania służy ==, a pojedyncze = to przypisanie",
    "invalid (non-printable )?character": "jest tu znak spoza Pythona, np. cudzysłów „” lub twarda spacja z podręcznika",
    "outside function": "ta instrukcja stoi poza funkcją; sprawdź jej wcięcie",
    "expected 'except'": "blok try nie ma części except",
    "f-string": 'tekst f"..." ma błąd w klamrach',
}


def explain_syntax(error: SyntaxError) -> str:
    what = "Błąd wcięcia" if isinstance(error, IndentationError) else "Błąd składni"
    cause = next((text for pattern, text in _CAUSES.items() if re.search(pattern, str(error.msg))), None)
    return f"{what}: {cause or 'Python nie rozumie tego zapisu'}. Sprawdź ten wiersz i poprzedni."

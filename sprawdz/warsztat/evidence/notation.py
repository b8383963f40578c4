"""What the form teaches, with `;` between items: `pole=wartość`, `DOC-A-001`, `brak DOC-A-001 w sources`, `„cytat”`."""

import re

from docassist.shapes import DOCUMENT_ID

QUOTE = r'„(?:[^„”]|„[^„”]*”)*+”|[„“”"][^„“”"]*+[“”"]'
NUMBER = r"[-+]?\d+(?:[.,]\d+)?(?:e[-+]?\d+)?"
WORD = r"[^\W\d][\w-]*+"
FIELD = (
    r"(?<![\w.\]/=-])(?P<name>[^\W\d]\w*+(?:\.\w+|\[\d+\])*+)[`* \t]*+==?[`* \t]*+"
    rf"(?P<value>{QUOTE}|'[^'\n]*'|\[ *\]|\{{ *\}}|(?>{NUMBER}|{WORD})(?![\w%=(\[…]|[./:-]\w| *=))"
)
CHUNK = rf"{DOCUMENT_ID}-\d+"
# One scan finds both, so a quotation hides the signs and separators in it.
SPAN = re.compile(f"{FIELD}|{QUOTE}", re.IGNORECASE)
FORM = re.compile(
    rf"{FIELD}|(?P<quote>{QUOTE})|(?P<chunk>{CHUNK})|brak +`?(?P<absence>{CHUNK})`? +w +`?sources|(?P<code>{WORD})",
    re.IGNORECASE,
)
DECORATION = " \t\r\n`*•-"


def split(text: str, separators: str) -> list[str]:
    masked = SPAN.sub(lambda span: "x" * len(span[0]), text)
    parts = (text[slice(*part.span())] for part in re.finditer(f"[^{separators}]+", masked))
    return [part.strip() for part in parts if part.strip(DECORATION)]


def quoted(text: str) -> str:
    """In marks that `QUOTE` reads back, even if a selection cut an inner quotation in half."""
    return f"„{text}”" if re.fullmatch(QUOTE, f"„{text}”") else "„" + re.sub("[„”]", '"', text) + "”"

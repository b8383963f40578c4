"""Every page and view is made here, from templates that escape whatever they are given."""

import json
import re
from functools import cache
from pathlib import Path

import jinja2
from markupsafe import Markup, escape

from docassist.text import printable


class Html(str):
    """A rendered view; a notebook shows it as HTML."""

    __slots__ = ()

    def _repr_html_(self) -> str:
        return str(self)

    def __html__(self) -> str:
        """Tells a template that this is already escaped."""
        return str(self)

    def __repr__(self) -> str:
        return "<widok HTML>"


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates"), encoding="utf-8"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters["pretty"] = lambda value: json.dumps(value, ensure_ascii=False, indent=2, default=str)
    environment.filters["with_code"] = _with_code
    return environment


def _with_code(text: object) -> Markup:
    """Escape first, then show `code` as code. No other Markdown: a link or an image could fetch things."""
    fenced = re.sub(r"\n*```\w*\n(.*?)\n```\n*", r"<pre>\1</pre>", str(escape(text)), flags=re.DOTALL)
    return Markup(re.sub(r"`([^`\n<]+)`", r"<code>\1</code>", fenced))


def render(template: str, **values: object) -> Html:
    return Html(printable(_environment().get_template(template).render(**values)))

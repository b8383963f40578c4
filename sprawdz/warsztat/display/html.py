"""Every page and view is made here, from templates that escape whatever they are given."""

import json
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import jinja2
from markupsafe import Markup

from docassist.text import printable
from warsztat.display.highlighting import highlighted

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# A package with templates of its own names them by their path, as in "package/templates/page.html".
_TEMPLATES = [Path(__file__).with_name("templates"), Path(__file__).parents[1]]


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
        loader=jinja2.FileSystemLoader(_TEMPLATES, encoding="utf-8"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters["pretty"] = lambda value: json.dumps(value, ensure_ascii=False, indent=2, default=str)
    environment.filters["json_line"] = lambda value: json.dumps(value, ensure_ascii=False, default=str)
    environment.filters["markdown"] = _markdown
    return environment


@cache
def _markdown_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # HTML stays text. So do links and images, which could fetch things or lead anywhere.
    return MarkdownIt("js-default", {"breaks": True}).disable(["image", "link", "autolink", "reference"])


def _markdown(text: object, passages: Iterable[str] = ()) -> Markup:
    return Markup(highlighted(str(text), passages, _markdown_parser().render))


def render(template: str, **values: object) -> Html:
    return Html(printable(_environment().get_template(template).render(**values)))


def render_in_parts(template: str, **values: object) -> Iterator[str]:
    """For a page too large to hold in memory."""
    return _environment().get_template(template).generate(**values)

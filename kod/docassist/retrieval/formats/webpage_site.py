"""Taking off what a site's generator puts around an author's text: menus, line numbers and tabs."""

from bs4 import Tag

from docassist.text import squeeze

HEADINGS = "h1, h2, h3, h4, h5, h6"

_MAIN = ":is(main, [role=main]):not([hidden], template *)"
_FURNITURE = """nav, search, [role=navigation], [role=search], [role=contentinfo],
    a.headerlink, .toctree-wrapper, .viewcode-link"""
_LINE_NUMBERS = "pre :is(.linenos, .lineno, .ln, .lnt), td:is(.linenos, .gutter):has(pre)"
# Tabs say what they are by ARIA roles, except those that work without a script: radio buttons in a set.
_SET = ":is(.tabbed-set, .sd-tab-set, .tab-set)"
_LABELS = f"[role=tab], .tabbed-labels > label, {_SET} > label"
_PANELS = f"[role=tabpanel], .tabbed-block, {_SET} > label + div"


def keep_own_content(page: Tag) -> None:
    """A page that does not mark its main part is kept whole, but for its menus."""
    if page.body and (main := page.select(f"{_MAIN}:not(:has({_MAIN}))")):
        page.body.clear()
        page.body.extend(main)
    _label_tabs(page)
    for element in page.select(f"{_FURNITURE}, {_LINE_NUMBERS}, {_SET} > input"):
        element.extract()
    for table in page.select("table:has(pre)"):  # it held the numbers beside the code
        code = table.select("pre")[-1]
        if code.get_text(strip=True) == table.get_text(strip=True):
            table.replace_with(code)


def _label_tabs(page: Tag) -> None:
    strips: dict[int, list[Tag]] = {}
    for label in page.select(_LABELS):
        strips.setdefault(id(label.find_parent(role="tablist") or label.parent), []).append(label)
    free = {id(panel) for panel in page.select(_PANELS)}
    # Backwards, so that tabs inside a tab have taken their own panels first.
    for labels in reversed(strips.values()):
        following = labels[0].find_all_next(lambda tag: id(tag) in free, limit=len(labels))
        if len(following) == len(labels):
            by_id = {panel.get("id"): panel for panel in following}
            for label, panel in zip(labels, following, strict=True):
                free.remove(id(panel))
                _put_over(by_id.get(label.get("aria-controls", ""), panel), label)
    for emptied in page.select("[role=tablist]"):
        if not emptied.get_text(strip=True):
            emptied.extract()


def _put_over(panel: Tag, label: Tag) -> None:
    name = squeeze(label.extract().get_text()).rstrip(":")
    for heading in panel.select(HEADINGS):  # it starts a section, which the label would stay out of
        heading.insert(0, f"{name}: ")
    label.name, label.attrs, label.string = "p", {}, f"{name}:"
    panel.attrs = {}  # a reader can open a hidden tab
    panel.insert(0, label)

"""Documents as their usual makers write them: paged, wrapped, filled in, and built into sites.

`form.pdf` was made by ReportLab and filled in by pypdf. `sites.zip` holds two pages built by Sphinx 9 (with
sphinx-design and sphinx-tabs) and by MkDocs 1.6, in two themes each; of their assets only some names are kept.
"""

import shutil
import textwrap
from io import BytesIO
from pathlib import Path

import pytest
from pypdf import PdfReader, PdfWriter
from pypdf.generic import NameObject, NullObject

from test_documents_as_they_look import text_of, word
from test_own_documents import load, passages, pdf, reopened

SAMPLES = Path(__file__).parent / "samples" / "documents"
FULL_LINE = "Rowery wydaje i przyjmuje w godzinach pracy biura pani"


@pytest.mark.parametrize(
    ("pages", "expected"),
    [
        (["Kaucja za rower wynosi", "200 zl."], ["Kaucja za rower wynosi\n200 zl."]),
        (
            ["Kaucja wy-", "nosi ok. 200 zl. Kask jest gratis."],
            ["Kaucja wynosi\nok. 200 zl.", "Kask jest gratis."],
        ),
        (["Biuro jest przy ul.", "Polnej. Zapraszamy."], ["Biuro jest przy ul.\nPolnej.", "Zapraszamy."]),
        ([FULL_LINE, "Kierownik."], [f"{FULL_LINE}\nKierownik."]),
        (
            ["Regulamin\nKaucja wynosi\nStrona 1 z 2", "Regulamin\n200 zl.\nKask jest gratis.\nStrona 2 z 2"],
            ["Regulamin\nKaucja wynosi\n200 zl.\nStrona 1 z 2", "Regulamin\nKask jest gratis.\nStrona 2 z 2"],
        ),
        (["Ceny z 2024 r.", "nadal obowiazuja."], ["Ceny z 2024 r.\nnadal obowiazuja."]),
        (["Koniec.", "ls wypisuje pliki."], None),
        (["Zasady", "2.3 Zwrot\nW biurze."], None),
        (["Cennik", "Kaucja wynosi 200 zl."], None),
        (["Zasady", "2. Kask jest gratis."], None),
        (["Koniec.", "200 osob ma karnet."], None),
        (["12 rower 200", "13 kajak 300"], None),
    ],
)
def test_a_sentence_that_runs_over_a_page_is_whole(tmp_path, pages, expected):
    found = passages(load(tmp_path / "d", {"a.pdf": pdf(*pages)}))
    assert found == [(f"Strona {number}", text) for number, text in enumerate(expected or pages, start=1)]


def test_a_sentence_runs_over_a_page_but_not_over_a_bookmark(tmp_path):
    content = pdf(
        "Ceny\nKaucja wynosi",
        "200 zl.\n1.2 Kask",
        "2 Zwrot\nW biurze.",
        outline=[("Ceny", 0), ("Zwrot", 2)],
    )
    assert passages(load(tmp_path / "d", {"a.pdf": content})) == [
        ("Ceny", "Kaucja wynosi\n200 zl.\n\n1.2 Kask"),
        ("Zwrot", "W biurze."),
    ]


SENTENCES = [
    f"Punkt przy ul. Polnej {n} wydaje m.in. Rowery Miejskie od godz. 8 na zasadach z ust. 2. i pobiera {n} zl."
    for n in range(60)
]
WRAPPED = textwrap.fill(" ".join(SENTENCES), 75).replace("\n2.", " 2.")
LONG_PARAGRAPH = {
    "a.pdf": lambda: pdf(WRAPPED),
    "a.txt": lambda: WRAPPED,
    "a.md": lambda: WRAPPED,
    "a.html": lambda: f"<p>{WRAPPED}",
    "a.docx": lambda: word(lambda document: document.add_paragraph(" ".join(SENTENCES))),
}


@pytest.mark.parametrize("name", LONG_PARAGRAPH)
def test_a_long_paragraph_is_cut_between_sentences(tmp_path, name):
    texts = [
        " ".join(text.split()) for _, text in passages(load(tmp_path / "d", {name: LONG_PARAGRAPH[name]()}))
    ]
    assert len(texts) > 3
    assert all(text.startswith("Punkt przy") for text in texts)
    assert " ".join(texts) == " ".join(SENTENCES)


def test_a_long_list_is_cut_between_items(tmp_path):
    typed = "".join(f"{n}. Otwórz zawór. Odczekaj\n   chwilę. Zamknij go.\n" for n in range(1, 99))
    texts = [text for _, text in passages(load(tmp_path / "d", {"a.md": typed}))]
    assert len(texts) > 2
    assert all(text.endswith("Zamknij go.") for text in texts)


def test_a_label_stays_with_what_it_announces(tmp_path):
    typed = f"{'Opis. ' * 250}\n\nLinux:\n\n```\n{'make all' * 20}\n```"
    assert passages(load(tmp_path / "d", {"a.md": typed}))[1][1].startswith("Linux:\n\n```")


def test_each_value_of_a_filled_form_stands_beside_its_label(tmp_path):
    content = (SAMPLES / "form.pdf").read_bytes()
    lines = text_of(tmp_path, "a.pdf", content).splitlines()
    assert {
        "Najemca: Koło Żeglarskie Kaucja: 200 PLN",
        "Model: miejski; Numer ramy: R-4471",  # labels over the boxes
        "Od dnia 1 maja do dnia 3 maja",  # boxes on dotted lines
        "Kask: ☐ TAK ☒ NIE",
        "☒ Znam regulamin",
        "Zwrot: Dworzec (Miejsce oddania)",  # stored as "B", with a tooltip
        "Uwagi:",
        "Telefon: wewn. 12",  # typed over the page
        "miasto: Sopot",  # a caption under the box
    } <= set(lines)
    assert PdfReader(SAMPLES / "form.pdf").get_fields()["t8"].value == "9911"
    assert "9911" not in "".join(lines)  # a password field


def test_a_form_reads_the_same_however_it_was_saved(tmp_path):
    writer = PdfWriter(clone_from=SAMPLES / "form.pdf")
    for box in writer.pages[0].annotations:
        box.get_object().setdefault(NameObject("/Opt"), NullObject())
    writer.pages[0].rotate(90).scale_by(0.7)
    writer.encrypt("", "owner", algorithm="RC4-128")
    writer.write(content := BytesIO())
    as_made = text_of(tmp_path, "a.pdf", (SAMPLES / "form.pdf").read_bytes())
    assert text_of(tmp_path, "a.pdf", content.getvalue()) == as_made


@pytest.fixture(scope="module")
def sites(tmp_path_factory):
    shutil.unpack_archive(SAMPLES / "sites.zip", folder := tmp_path_factory.mktemp("sites"))
    return folder


def tabs(command):
    return f"Windows:\n\nUruchom `{command}.bat`.\n\nLinux:\n\nUruchom `{command}.sh`."


CODE, FACT = "```\n8443\n8444\n```", "Kaucja za rower wynosi 200 zł."
SPHINX = {
    "index.html › Wypożyczalnia": f"{FACT}\n\nrowery.kaucja()\n:   Zwraca kwotę kaucji.",
    "instalacja.html › Port": f"{CODE}\n\nInformacja\n\nPort musi być wolny. [1]\n\n"
    "[1]\n\nSprawdza to instalator.\n\nRada\n\nZrób kopię.",
    "instalacja.html › Start": tabs("start"),
    "instalacja.html › Stop": tabs("stop"),
}
MKDOCS = {
    "index.html › Wypożyczalnia": FACT,
    "instalacja/index.html › Port": f"{CODE}\n\nNote\n\nPort musi być wolny.",
    "instalacja/index.html › Start": tabs("start"),
}


@pytest.mark.parametrize("site", ["sphinx-classic", "sphinx-furo", "mkdocs-material", "mkdocs-default"])
def test_a_built_site_gives_each_pages_own_content_once(sites, site):
    found = reopened(sites / site)
    expected = SPHINX if site.startswith("sphinx") else MKDOCS
    assert sorted((chunk.place, chunk.text) for chunk in found.chunks) == sorted(expected.items())
    assert found.skipped == ()


def test_only_a_sites_own_extras_are_passed_over_in_silence(tmp_path):
    names = [
        "_sources/a.txt",
        "search.html",
        "logo.png",
        "www/searchindex.js",
        "www/search.html",
        "www/cennik.xlsx",
    ]
    found = load(tmp_path / "d", dict.fromkeys([*names, "www/api/search.html"], "Tekst"))
    assert sorted(chunk.place for chunk in found.chunks) == [*names[:2], "www/api/search.html"]
    assert [each.file_name for each in found.skipped] == ["logo.png", "www/cennik.xlsx"]


def strip(*labels):
    return "<ul role=tablist>" + "".join(f"<li><a role=tab>{label}</a>" for label in labels) + "</ul>"


def test_tabs_inside_tabs_and_headings_inside_them_keep_their_labels(tmp_path):
    inner = f"{strip('apt', 'dnf')}<div role=tabpanel>A</div><div role=tabpanel hidden>B</div>"
    page = f"{strip('Linux', 'Windows')}<div role=tabpanel>{inner}</div><div role=tabpanel hidden>C<h3>Błędy</h3>D</div>"
    assert passages(load(tmp_path / "d", {"a.html": page})) == [
        ("", "Linux:\n\napt:\n\nA\n\ndnf:\n\nB\n\nWindows:\n\nC"),
        ("Windows: Błędy", "D"),
    ]


def test_a_table_written_one_cell_a_line_keeps_its_rows(tmp_path):
    page = (
        "<table>\n<tr>\n<th>Port</th>\n<th>Cel</th>\n</tr>\n<tr>\n<td>80</td>\n<td>WWW</td>\n</tr>\n</table>"
    )
    assert text_of(tmp_path, "a.html", page) == "| Port | Cel |\n| --- | --- |\n| 80 | WWW |"

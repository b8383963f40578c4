"""What a reader sees in a document is what retrieval gets."""

from io import BytesIO
from zipfile import ZipFile

import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pypdf import PdfWriter

from classroom import zipped
from test_own_documents import load, passages, pdf


def text_of(tmp_path, name, content):
    return "\n".join(text for _, text in passages(load(tmp_path / "dokumenty", {name: content})))


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("10<sup>6</sup> i 2<sup>n+1</sup>, H<sub>2</sub>O", "10^6 i 2^(n+1), H₂O"),
        ("101<sub>2</sub> i 2<sup>2<sup>3</sup></sup>", "101₂ i 2^(2^3)"),
        ("<address>Pokój 12</address><address>30 miejsc</address>", "Pokój 12\n\n30 miejsc"),
        ("<details><summary>Sala 14</summary>32 miejsca</details>", "Sala 14\n\n32 miejsca"),
        (
            'Cena <b hidden>100</b><i style="DISPLAY: none">9</i>120<div hidden><h2>Stare</h2>8</div>',
            "Cena 120",
        ),
        ("<div role=tabpanel hidden>Linux</div>", "Linux"),
        (
            "<math><mfrac><mn>1</mn><msqrt><mn>16</mn></msqrt></mfrac><annotation>7</annotation></math>",
            "(1/(√16))",
        ),
        (
            "<ol type=a start=2><li>x<li value=9>y<ol reversed><li>p<li>q</ol></ol>",
            "b. x\ni. y\n   2. p\n   1. q",
        ),
        (
            "<input type=checkbox> TAK <input type=checkbox checked> NIE <select><option>10<option selected>20</select>",
            "☐ TAK ☒ NIE 20",
        ),
        (
            "<table><tr><th><h3>A</h3><th>B<tr><td colspan=2>gratis<tr><td>a|b<td><img alt=tak>"
            "<tr><td><table><tr><td>5<td>100<tr><td>10<td>180</table><td>brak</table>",
            "| A | B |\n| --- | --- |\n| gratis | gratis |\n| a\\|b | tak |\n| 5, 100; 10, 180 | brak |",
        ),
        ("ga&shy;śni&shy;ca", "gaśnica"),
        ("Port <del>8080</del><s>8081</s>8470", "Port 8470"),
        ("<p># komentarz</p><p>dalej</p>", "# komentarz\n\ndalej"),
        (
            "<table><tr><th>Plan<th>Osoby<th>Cena"
            "<tr><td rowspan=2>Firma<td>5<td rowspan=2>40<tr><td>20<tr><td>Dom<td>1<td>9</table>",
            "| Plan | Osoby | Cena |\n| --- | --- | --- |\n| Firma | 5 | 40 |\n| Firma | 20 | 40 |\n| Dom | 1 | 9 |",
        ),
    ],
)
def test_html(tmp_path, html, expected):
    assert passages(load(tmp_path / "d", {"a.html": f"<h1>Tytuł</h1>{html}"})) == [("Tytuł", expected)]


@pytest.mark.parametrize(
    "html",
    [
        "<h2>Gdańsk</h2>5 zł<blockquote><h2>Poznań</h2>9 zł</blockquote>",
        "<ul><li><h2>Gdańsk</h2>5 zł<li><b><h2>Poznań</h2></b>9 zł</ul>",
        "<table><tr><td><h2>Gdańsk</h2>5 zł<td><h2>Poz<span><h3>nań</h3></span></h2>9 zł</table>",
    ],
)
def test_html_heading_starts_a_section_wherever_it_stands(tmp_path, html):
    assert passages(load(tmp_path / "d", {"a.html": html})) == [("Gdańsk", "5 zł"), ("Poznań", "9 zł")]


def test_html_text_cannot_swallow_a_heading(tmp_path):
    found = passages(load(tmp_path / "d", {"a.html": "<h2>A</h2><p>~~~~</p><h2>B</h2>&lt;!-- x<h2>C</h2>y"}))
    assert found == [("A", "~~~~"), ("B", "<!-- x"), ("C", "y")]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("Port ~~8080~~<del>1</del>8470, 10<sup>6</sup>, ga&shy;śni&shy;ca", "Port 8470, 10^6, gaśnica"),
        ("<!-- Port 9191.\n\nStary. -->\n\nPort 8470.", "Port 8470."),
        ("1. a\n   1. x\n   1. y\n1. b", "1. a\n   1. x\n   2. y\n2. b"),
        ("`~~a~~ &amp;` i ~~ b ~~, a?b=1&copy=2\n\n```\n<!-- c --> &lt;\n```", None),
    ],
)
def test_markdown(tmp_path, typed, expected):
    assert text_of(tmp_path, "a.md", typed) == (expected or typed)


def test_index_is_found_however_it_is_typed(tmp_path):
    library = load(tmp_path / "d", {"a.html": "<h2>A</h2>H<sub>2</sub>O<h2>B</h2>CO<sub>2</sub>"})
    assert [hit.chunk.text for hit in library.search("H2O", 3)] == ["H₂O"]


def test_each_part_of_a_long_table_has_the_names_of_its_columns(tmp_path):
    head, rows = ["| Towar | Brutto |", "|---|---|"], [f"| Artykuł {n} | {n} |" for n in range(200)]
    parts = [text.split("\n") for _, text in passages(load(tmp_path / "d", {"a.md": "\n".join(head + rows)}))]
    assert [part[:2] for part in parts] == [head] * 3
    assert [row for part in parts for row in part[2:]] == rows


def word(build):
    build(document := docx.Document())
    document.save(content := BytesIO())
    return content.getvalue()


def with_headings(document):
    for city in ("Gdańsk", "Poznań"):
        document.add_heading(city, 2)
        document.add_heading("Parking", 3)
        document.add_paragraph("Za budynkiem.")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", "# Biura\n## Gdańsk\n### Parking\nZa budynkiem.\n## Poznań\n### Parking\nZa budynkiem."),
        (
            "a.html",
            "<h2>Gdańsk</h2><h3>Parking</h3>Za budynkiem.<h2>Poznań</h2><h3>Parking</h3>Za budynkiem.",
        ),
        ("a.docx", word(with_headings)),
    ],
    ids=["md", "html", "docx"],
)
def test_chunk_knows_its_parent_headings(tmp_path, name, content):
    assert (
        load(tmp_path / "d", {name: content}).search("parking w Poznaniu", 1)[0].chunk.heading
        == "Poznań › Parking"
    )


def run(text, format_=""):
    return f'<w:r><w:rPr>{format_}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def math(text):
    return f"<m:r><m:t>{text}</m:t></m:r>"


def equation(name, **parts):
    inner = "".join(f"<m:{part.rstrip('_')}>{text}</m:{part.rstrip('_')}>" for part, text in parts.items())
    return f"<m:{name}>{inner}</m:{name}>"


def field(definition):
    return f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{definition}</w:ffData></w:fldChar></w:r>'


RAISED = '<w:vertAlign w:val="superscript"/>'


@pytest.mark.parametrize(
    ("inner", "expected"),
    [
        (run("10") + run("1", RAISED) + run("2", RAISED), "10^12"),
        (run("Port ") + run("8080 ", "<w:strike/>") + run("8470", '<w:strike w:val="0"/>'), "Port 8470"),
        (run("101") + run("2", '<w:vertAlign w:val="subscript"/>'), "101₂"),
        (run("5 ") + '<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>' + run("g"), "5 μg"),
        (run("5 ") + run("W", '<w:rFonts w:ascii="Symbol"/>'), "5 Ω"),
        (run("1") + '<w:r><w:sym w:font="Webdings" w:char="F061"/></w:r>' + run("2"), "1�2"),
        (run("12") + "<w:r><w:ptab/></w:r>" + run("30"), "12\t30"),
        (field("<w:checkBox><w:checked/></w:checkBox>") + run(" NIE"), "☒ NIE"),
        (
            field(
                '<w:ddList><w:result w:val="1"/><w:listEntry w:val="a"/><w:listEntry w:val="b"/></w:ddList>'
            ),
            "b",
        ),
        (equation("f", num=math("(a)-(b)"), den=math("RC")), "(((a)-(b))/(RC))"),
        (equation("eqArr", e=math("x=1"), e_=math("2y=6")), "x=1; 2y=6"),
        (equation("func", fName=equation("sSub", e=math("log"), sub=math(2)), e=math(8)), "log₂ 8"),
        (f"<m:oMath>{math('k=12n')}</m:oMath>", "k=12n"),
        (
            f"<m:oMath><m:f><m:num>{math('a+1')}</m:num><m:den>{math(2)}</m:den></m:f>"
            f"<m:sSup><m:e>{math('n')}</m:e><m:sup>{math(3)}</m:sup></m:sSup></m:oMath>",
            "((a+1)/2)n^3",
        ),
        (
            f"<w:r><w:pict><w:txbxContent><w:p>{run('Pokój 12')}</w:p>"
            f"<w:p>{run('30 miejsc')}</w:p></w:txbxContent></w:pict></w:r>",
            "Pokój 12\n30 miejsc",
        ),
    ],
)
def test_word_paragraph(tmp_path, inner, expected):
    paragraph = parse_xml(f"<w:p {nsdecls('w', 'm')}>{inner}</w:p>")
    assert (
        text_of(tmp_path, "a.docx", word(lambda document: document.element.body.insert(0, paragraph)))
        == expected
    )


def test_word_counts_its_lists_and_repeats_merged_cells(tmp_path):
    def build(document):
        for text, style in (
            ("Zamknij drzwi.", "List Number"),
            ("cicho", "List Bullet"),
            ("Otwórz zawór.", "List Number"),
        ):
            document.add_paragraph(text, style)
        table = document.add_table(2, 2)
        table.cell(0, 0).merge(table.cell(1, 0)).text = "Firma"
        table.cell(0, 1).text, table.cell(1, 1).text = "5", "20"

    expected = "1. Zamknij drzwi.\n- cicho\n2. Otwórz zawór.\n\n| Firma | 5 |\n| --- | --- |\n| Firma | 20 |"
    assert text_of(tmp_path, "a.docx", word(build)) == expected


def test_word_styles_hide_and_raise_text_and_a_hidden_item_takes_no_number(tmp_path):
    def build(document):
        document.styles.add_style("Góra", WD_STYLE_TYPE.CHARACTER).font.superscript = True
        hidden = document.styles.add_style("Ukryty", WD_STYLE_TYPE.PARAGRAPH)
        hidden.base_style, hidden.font.hidden = document.styles["List Number"], True
        document.add_paragraph("Limit 10", "List Number").add_run("6", "Góra")
        document.add_paragraph("Stary krok.", "Ukryty")
        document.add_paragraph("Koniec.", "List Number")

    assert text_of(tmp_path, "a.docx", word(build)).split() == "1. Limit 10^6 2. Koniec.".split()


def test_word_table_keeps_numbers_merged_columns_and_an_inner_table(tmp_path):
    def build(document):
        table = document.add_table(2, 3)
        for row in table.rows:
            row.cells[0].paragraphs[0].style = "List Number"
        table.cell(0, 1).merge(table.cell(0, 2)).text = "gratis"
        inner = table.cell(1, 1).add_table(2, 2)
        for place, text in enumerate(("5", "100", "10", "180")):
            inner.cell(*divmod(place, 2)).text = text

    expected = "| 1. | gratis | gratis |\n| --- | --- | --- |\n| 2. | 5, 100; 10, 180 |  |"
    assert text_of(tmp_path, "a.docx", word(build)) == expected


def test_word_table_that_only_lays_the_page_out(tmp_path):
    def build(document):
        for cell, city in zip(document.add_table(1, 2).rows[0].cells, ("Gdańsk", "Poznań"), strict=True):
            cell.add_paragraph(city, "Heading 1")
            cell.add_paragraph("Parking.")

    found = passages(load(tmp_path / "d", {"a.docx": word(build)}))
    assert found == [("Gdańsk", "Parking."), ("Poznań", "Parking.")]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            b"</Relationships>",
            b'<Relationship Id="x" Type="http://example.com/image" Target="../NULL"/></Relationships>',
        ),
        (
            b"http://schemas.openxmlformats.org/wordprocessingml/2006/main",
            b"http://purl.oclc.org/ooxml/wordprocessingml/main",
        ),
    ],
    ids=["null picture", "strict"],
)
def test_unusual_word_package_is_read(tmp_path, old, new):
    with ZipFile(BytesIO(word(lambda document: document.add_paragraph("Treść.")))) as package:
        content = zipped({name: package.read(name).replace(old, new) for name in package.namelist()})
    assert text_of(tmp_path, "a.docx", content) == "Treść."


@pytest.mark.parametrize(
    ("drawn", "expected"),
    [
        ("Tu wisi ga-\n\\302snica proszkowa.", "Tu wisi gaśnica\nproszkowa."),
        ("Cz\\316e\\302sci i \\307zaba", "Części i żaba"),
        ("cat con\\256g", "cat config"),
        ("PRZECIW-\nPOZAROWA", "PRZECIWPOZAROWA"),
        ("Limit 10) Tj /F1 8 Tf 4 Ts (6) Tj /F1 12 Tf 0 Ts ( sztuk", "Limit 10^6 sztuk"),
        ("Kod 101) Tj /F1 8 Tf -2 Ts (2) Tj /F1 12 Tf 0 Ts (.", "Kod 101₂."),
        ("Numer 12) Tj /F1 8 Tf (34", "Numer 1234"),
        ("Cze\\316\\302sci", "Części"),
        ("Porty 10-\n20, Bielsko-\nBiala", "Porty 10-\n20, Bielsko-\nBiala"),
    ],
)
def test_pdf(tmp_path, drawn, expected):
    assert text_of(tmp_path, "a.pdf", pdf(drawn)) == expected


def test_pdf_with_aes_and_no_password_to_open(tmp_path):
    writer = PdfWriter(clone_from=BytesIO(pdf("Jawne")))
    writer.encrypt("", "owner", algorithm="AES-256")
    writer.write(content := BytesIO())
    assert text_of(tmp_path, "a.pdf", content.getvalue()) == "Jawne"

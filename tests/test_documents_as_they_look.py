"""What a reader sees in a document is what retrieval gets."""

from io import BytesIO
from zipfile import ZipFile

import docx
import pytest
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
        ("10<sup>6</sup> i 2<sup>n+1</sup>, H<sub>2</sub>O", "10^6 i 2^(n+1), H2O"),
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


RAISED = '<w:vertAlign w:val="superscript"/>'


@pytest.mark.parametrize(
    ("inner", "expected"),
    [
        (run("10") + run("1", RAISED) + run("2", RAISED), "10^12"),
        (run("Port ") + run("8080 ", "<w:strike/>") + run("8470", '<w:strike w:val="0"/>'), "Port 8470"),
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

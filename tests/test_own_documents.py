"""A student's own folder: formats, ids, files that are left out, and the cache."""

import os
import re
import subprocess
import sys
import unicodedata
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import OxmlElement
from pypdf import PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, NameObject

from docassist.errors import DocAssistError
from docassist.retrieval import cache, library, limits
from docassist.retrieval.ids import document_ids
from docassist.retrieval.library import open_library
from warsztat import paths


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("M5_CACHE_DIR", str(tmp_path / "cache"))


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "moje dokumenty"


def reopened(folder):
    """As a new process would open it."""
    library._load.cache_clear()
    return open_library(folder)


def load(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode("utf-8") if isinstance(content, str) else content)
    return reopened(folder)


def passages(found):
    return [(chunk.heading, chunk.text) for chunk in found.chunks]


PICTURE = "q 595 0 0 842 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 /F /AHx ID 80> EI Q"


def pdf(*pages, outline=(), password=None):
    def names(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    writer = PdfWriter()
    font = names(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for text in pages:
        page = writer.add_blank_page(595, 842)
        page[NameObject("/Resources")] = names(Font=names(F1=font))
        stream = ContentStream(None, writer)
        lines = " ".join(f"({line}) Tj T*" for line in text.splitlines())
        drawing = text if text == PICTURE else f"BT /F1 12 Tf 14 TL 50 800 Td {lines} ET"
        stream.set_data(drawing.encode("ascii"))
        page.replace_contents(stream)
    for title, number in outline:
        writer.add_outline_item(title=title, page_number=number)
    if password is not None:
        writer.encrypt(password, "owner", algorithm="RC4-128")
    writer.write(content := BytesIO())
    return content.getvalue()


def word():
    document = docx.Document()
    document.styles.add_style("Rozdział", WD_STYLE_TYPE.PARAGRAPH).base_style = document.styles["Heading 1"]
    document.styles.add_style("Source Code", WD_STYLE_TYPE.PARAGRAPH)
    document.add_heading("Regulamin", 0)
    document.add_heading("Urlopy", 2)
    paragraph = document.add_paragraph("Złóż wniosek")
    tracked = OxmlElement("w:ins")
    tracked.append(paragraph.add_run(" w kadrach.").element)
    paragraph._p.append(tracked)
    table = document.add_table(2, 2)
    for place, text in enumerate(["Staż", "Dni", "10 lat", "26"]):
        table.cell(*divmod(place, 2)).text = text
    document.add_paragraph("Sprzęt", "Rozdział")
    document.add_paragraph("laptop", "List Bullet")
    for line in ("if ok:", "  run()"):
        document.add_paragraph(line, "Source Code")
    document.save(content := BytesIO())
    return content.getvalue()


def zipped(name, size):
    with ZipFile(content := BytesIO(), "w", ZIP_DEFLATED) as package:
        package.writestr(name, b" " * size)
    return content.getvalue()


def test_docx_follows_heading_styles_and_keeps_tables_and_code(folder):
    found = load(folder, {"Regulamin.DOCX": word()})
    assert [document.title for document in found.documents.values()] == ["Regulamin"]
    assert passages(found) == [
        ("Urlopy", "Złóż wniosek w kadrach.\n\n| Staż | Dni |\n| --- | --- |\n| 10 lat | 26 |"),
        ("Sprzęt", "- laptop\n\n```\nif ok:\n  run()\n```"),
    ]
    assert found.search("gdzie zlozyc wniosek", 1)[0].chunk.heading == "Urlopy"


@pytest.mark.parametrize("password", [None, ""])
def test_pdf_without_an_outline_follows_pages(folder, password):
    found = load(folder, {"a.pdf": pdf("Raz", "", "Trzy", password=password)})
    assert passages(found) == [("Strona 1", "Raz"), ("Strona 3", "Trzy")]


def test_scanned_page_among_text_pages_is_named(folder):
    found = load(folder, {"a.pdf": pdf("Raz", "", "Trzy", PICTURE)})
    assert passages(found) == [("Strona 1", "Raz"), ("Strona 3", "Trzy")]
    assert [(each.file_name, "OCR" in each.cause) for each in found.skipped] == [("a.pdf (s. 4)", True)]


def test_pdf_follows_its_outline_within_and_across_pages(folder):
    outline = [("Start", 0), ("Stop", 1), ("Dodatek", 2)]
    content = pdf("Tytul\n1. Start\nRaz", "Dwa\n2. Stop\nTrzy", "Cztery", outline=outline)
    assert passages(load(folder, {"a.pdf": content})) == [
        ("Strona 1", "Tytul"),
        ("Start", "Raz\n\nDwa"),
        ("Stop", "Trzy"),
        ("Dodatek", "Cztery"),
    ]


@pytest.mark.parametrize(
    ("declared", "encoding"),
    [
        ("", "utf-8"),
        ("", "utf-16"),
        ("<meta charset=iso-8859-2>", "iso-8859-2"),
        ("<meta charset=utf-8>", "utf-8-sig"),
    ],
)
def test_html_follows_headings_and_its_charset(folder, declared, encoding):
    page = f"""{declared}<title>Pomoc</title><script>x()</script><nav>Menu</nav><h1>Usługa</h1>
        <p>Ustaw <a href="/x">max_size</a> śmiało.<pre># raz\n\nls</pre>
        <table><tr><td><h2>Porty</h2><table><tr><th>Port<th>Cel<tr><td>80<td>WWW</table></table>"""
    found = load(folder, {"a.htm": page.encode(encoding)})
    assert [document.title for document in found.documents.values()] == ["Pomoc"]
    assert passages(found) == [
        ("Usługa", "Ustaw max_size śmiało.\n\n```\n# raz\n\nls\n```"),
        ("Porty", "| Port | Cel |\n| --- | --- |\n| 80 | WWW |"),
    ]


def test_plain_text_is_not_markdown(folder):
    assert passages(load(folder, {"a.TXT": "\ufeff# raz\r\n\r\ndwa"})) == [("", "# raz\n\ndwa")]


@pytest.mark.parametrize("front_matter", ["tytul: a: b", "Zwykłe zdanie.", "[" * 2000])
def test_broken_front_matter_stays_in_the_text(folder, front_matter):
    found = load(folder, {"a.md": f"---\n{front_matter}\n---\n# Raz\nTreść"})
    assert "".join(chunk.text for chunk in found.chunks) == front_matter + "Treść"


def test_code_inside_a_long_list_stays_whole(folder):
    code = "  ```\n" + "  echo raz\n" * 80 + "  ```"
    found = load(folder, {"a.md": "- punkt listy\n" * 80 + code + "\n" + "- punkt listy\n" * 80})
    assert any(code in chunk.text for chunk in found.chunks)


def test_a_long_paragraph_above_a_rule_is_not_lost(folder):
    assert load(folder, {"a.md": "słowo " * 100 + "koniec\n---\n"}).chunks[0].text.endswith("koniec")


def test_subfolders_are_read_and_hidden_files_are_not(folder):
    names = ["a/b/c.MD", ".ukryty.md", ".git/a.md", "~$raport.docx", "Thumbs.db"]
    found = load(folder, dict.fromkeys(names, "Treść"))
    assert ([document.file_name for document in found.documents.values()], found.skipped) == (names[:1], ())


def test_an_id_depends_only_on_the_files_own_path():
    names = """DOC-ABC.md DOC-ABC.pdf abc.md a/DOC-ABC.md raport1.md raport2.md raport1.pdf a/raport1.md
        b/raport1.md Raport1.md отчёт.md 报告.md 1.md 2.md \udcff.md""".split()
    together = document_ids(names)
    assert together == {key: name for name in names for key in document_ids([name])}
    assert len(together) == len(names)
    assert all(re.fullmatch("DOC-[A-Z]+", key) for key in together)
    assert together["DOC-ABC"] == "DOC-ABC.md"


def test_both_unicode_spellings_of_a_name_give_one_id_but_never_share_it():
    spellings = [unicodedata.normalize(form, "Mój plik.pdf") for form in ("NFC", "NFD")]
    assert list(document_ids(spellings[:1])) == list(document_ids(spellings[1:]))
    assert len(document_ids(spellings)) == 2


UNUSABLE = {
    "pusty.pdf": (bytes, "pusty"),
    "spacje.txt": (lambda: " \n", "pusty"),
    "stary.txt": (lambda: "Zażółć".encode("cp1250"), "UTF-8"),
    "szeroki.md": (lambda: "Tekst".encode("utf-16-le"), "UTF-8"),
    "bez_kodowania.html": (lambda: "<p>Zażółć gęślą jaźń".encode("cp1250"), "kodowania"),
    "zle_kodowanie.html": (lambda: "<meta charset=utf-8><p>Zażółć gęślą".encode("cp1250"), "kodowania"),
    "stary.doc": (lambda: "x", "jako .docx"),
    "pismo.odt": (lambda: "x", "jako .docx"),
    "obraz.png": (lambda: "x", "nie jest obsługiwany"),
    "uciety.pdf": (lambda: pdf("Raz")[:200], "uszkodzony"),
    "uciety.docx": (lambda: word()[:2000], "uszkodzony"),
    "haslo.pdf": (lambda: pdf("Raz", password="tajne"), "zaszyfrowany"),
    "haslo.docx": (lambda: b"\xd0\xcf\x11\xe0" + bytes(500), "zaszyfrowany"),
    "skan.pdf": (lambda: pdf(""), "OCR"),
    "wielki.md": (lambda: b"x" * (limits.MAX_TEXT_BYTES + 1), "limit 10 MB"),
    "wielki.docx": (lambda: zipped("word/document.xml", limits.MAX_DOCX_XML_BYTES + 1), "rozpakowaniu"),
}


@pytest.mark.parametrize("name", UNUSABLE)
def test_an_unusable_file_is_named_and_the_rest_load(folder, name):
    make, cause = UNUSABLE[name]
    found = load(folder, {name: make(), "dobry.md": "Treść"})
    assert [(file.file_name, cause in file.cause) for file in found.skipped] == [(name, True)]
    assert passages(found) == [("", "Treść")]


@pytest.mark.parametrize(
    "limit", ["MAX_PDF_PAGES", "MAX_DOCUMENT_CHARS", "MAX_LIBRARY_CHARS", "MAX_FILES", "MAX_BINARY_BYTES"]
)
def test_limits_name_the_next_step(folder, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(DocAssistError, match=r"Podziel|Rozdziel|Wskaż folder"):
        load(folder, dict.fromkeys(["a.pdf", "b.pdf"], pdf("Raz", "Dwa")))


@pytest.mark.skipif(sys.platform == "win32", reason="needs links and pipes")
def test_links_and_pipes_do_not_stop_loading(folder):
    folder.mkdir()
    (folder / "petla").symlink_to(folder)
    (folder / "zerwany.md").symlink_to(folder / "brak")
    os.mkfifo(folder / "potok.md")
    found = load(folder, {"a.md": "Treść"})
    assert [file.file_name for file in found.skipped] == ["petla", "potok.md", "zerwany.md"]


def test_when_nothing_loads_the_error_lists_the_causes(folder):
    with pytest.raises(DocAssistError, match=r"a\.doc: .*\n- b\.pdf: .*OCR"):
        load(folder, {"a.doc": "x", "b.pdf": pdf("")})


def test_the_manual_needs_neither_other_formats_libraries_nor_the_cache():
    code = (
        "import sys; from docassist.folders import FOLDERS; from docassist.retrieval.library import open_library;"
        "open_library(FOLDERS.documents); assert not {'pypdf', 'docx', 'bs4', 'markdownify'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], cwd=paths.WORKBOOK / "kod", check=True)
    assert not cache.cache_folder().exists()


def test_the_cache_gives_the_same_library_without_reading_the_files(folder, monkeypatch):
    first = load(folder, {"a.docx": word(), "b.md": "---\nwersja: 1\n---\nurlop", "c.doc": "x"})
    monkeypatch.delattr(library, "read_collection")
    again = reopened(folder)
    for part in ("documents", "chunks", "skipped", "fingerprint"):
        assert getattr(again, part) == getattr(first, part)
    assert again.search("urlop", 3) == first.search("urlop", 3) != []


def test_the_cache_notices_changed_added_and_removed_files(folder):
    load(folder, {"a.txt": "kot"})
    assert passages(load(folder, {"a.txt": "pies"})) == [("", "pies")]
    assert len(load(folder, {"b/b.txt": "ryba"}).chunks) == 2
    (folder / "a.txt").unlink()
    assert passages(reopened(folder)) == [("", "ryba")]


@pytest.mark.parametrize("damage", [lambda _: b"", lambda b: b[:-50], lambda b: b.replace(b"kot", b"lis")])
def test_a_damaged_cache_is_rebuilt(folder, damage):
    load(folder, {"a.txt": "kot"})
    (entry,) = cache.cache_folder().iterdir()
    entry.write_bytes(damaged := damage(entry.read_bytes()))
    assert passages(reopened(folder)) == [("", "kot")]
    assert entry.read_bytes() != damaged


def test_a_cache_of_another_version_is_rebuilt(folder, monkeypatch):
    load(folder, {"a.txt": "kot"})
    (entry,) = cache.cache_folder().iterdir()
    outdated = entry.read_bytes()
    monkeypatch.setattr(cache, "_version", lambda: ["newer"])
    reopened(folder)
    assert entry.read_bytes() != outdated


def test_an_unwritable_cache_is_skipped(folder, tmp_path):
    (tmp_path / "cache").touch()
    assert load(folder, {"a.txt": "kot"}).chunks


def test_old_cache_entries_are_removed(folder):
    for number in range(cache.MAX_ENTRIES + 2):
        load(folder / str(number), {"a.txt": "kot"})
    assert len(list(cache.cache_folder().iterdir())) == cache.MAX_ENTRIES


def test_a_locked_file_is_tried_again_next_time(folder, monkeypatch):
    def locked(*_, **__):
        raise PermissionError

    with monkeypatch.context() as patch:
        patch.setattr(Path, "read_text", locked)
        assert "inny program" in load(folder, {"a.txt": "kot", "b.pdf": pdf("Raz")}).skipped[0].cause
    assert reopened(folder).skipped == ()

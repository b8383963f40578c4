"""A source tells a person where to look: the file, and the heading or page."""

from types import SimpleNamespace

from docassist.interface import format_reply, handle_interface_command
from docassist.rag import source_of
from docassist.retrieval.model import Hit
from docassist.state import new_state
from docassist.tools import get_document_metadata
from test_own_documents import load, pdf

FILES = {
    "kadry/README.md": "# Kadry\n## Urlopy\n### Wniosek\nZłóż wniosek.",
    "notatki.txt": "Kod do bramy.",
    "cennik.pdf": pdf("Rower.", "Kajak."),
}


def shown(sources):
    reply = {"answer": "Tak.", "rag": {"refused": False}, "sources": sources, "diagnostics": {}}
    listed = handle_interface_command("/sources", new_state() | {"last_sources": sources})
    return format_reply(reply, debug=False), listed["answer"]


def test_a_source_names_its_file_and_its_heading_or_page(tmp_path):
    library = load(tmp_path, FILES)
    sources = [source_of(library.search(word, 1)[0]) for word in ("wniosek", "bramy", "kajak")]
    places = ["kadry/README.md › Urlopy › Wniosek", "notatki.txt", "cennik.pdf › Strona 2"]
    assert [source["place"] for source in sources] == places
    for text in shown(sources):
        assert all(f"- {source['place']} [{source['chunk_id']}]" in text for source in sources)


def test_an_unknown_id_is_answered_with_the_files_behind_the_ids(tmp_path):
    library = load(tmp_path, FILES)
    answer = get_document_metadata(SimpleNamespace(library=lambda: library), "DOC-X")["answer"]
    assert all(f"{name} ({each.file_name})" in answer for name, each in library.documents.items())


def test_a_source_that_knows_no_file_is_still_shown():
    source = source_of(
        Hit(SimpleNamespace(document_id="DOC-A", chunk_id="DOC-A-001", heading="H", text="T"), 0.5)
    )
    assert source.pop("place") == "H"
    assert shown([source]) == (
        "DocAssist: Tak.\nŹródła: DOC-A-001",
        "Źródła ostatniej odpowiedzi:\n- DOC-A-001 (podobieństwo 0.50)",
    )

"""Retrieval: the shipped manual, then reading, chunking and scoring on small folders."""

import re
from pathlib import Path

import pytest

from docassist.errors import DocAssistError
from docassist.polish.letters import fold
from docassist.polish.stems import search_terms
from docassist.retrieval.chunking import MAX_CHUNK_CHARS
from docassist.retrieval.library import Library, open_library
from docassist.retrieval.model import Chunk
from warsztat.paths import DOCUMENTS

TOP_K = 3
THRESHOLD = 0.15
START = "Jak uruchomić usługę Bursztyn?"


def found(question: str, top_k: int = TOP_K) -> list[Chunk]:
    return [hit.chunk for hit in open_library(DOCUMENTS).search(question, top_k) if hit.score >= THRESHOLD]


def library_of(folder: Path, *texts: str) -> Library:
    for letter, text in zip("ABCDEF", texts, strict=False):
        (folder / f"DOC-{letter}.md").write_bytes(text.encode("utf-8"))
    return open_library(folder)


def test_every_document_of_the_manual_has_its_metadata() -> None:
    for document in open_library(DOCUMENTS).documents.values():
        assert document.file_name == f"{document.document_id}.md"
        assert set(document.metadata) == {"tytul", "wersja", "wlasciciel", "aktualizacja", "kategoria"}


def test_one_chunk_mentions_failed() -> None:
    chunks = open_library(DOCUMENTS).chunks
    assert [c.chunk_id for c in chunks if "failed" in fold(c.heading + c.text)] == ["DOC-AWARIE-001"]


def test_the_start_question_finds_the_start_section_first() -> None:
    best = found(START)[0]
    assert (best.chunk_id, best.heading) == ("DOC-INSTR-001", "Uruchamianie usługi Bursztyn")


def test_the_follow_up_finds_the_state_section() -> None:
    assert "Sprawdzanie stanu usługi" in [c.heading for c in found(f"{START} A jak sprawdzić jej stan?")]


def test_the_old_topic_crowds_out_failed_until_top_k_grows() -> None:
    question = f"{START} A co zrobić, jeśli ma stan failed?"
    assert ["failed" in chunk.text for chunk in found(question)] == [False] * TOP_K
    assert any("failed" in chunk.text for chunk in found(question, top_k=6))


def test_a_direct_question_finds_failed_first() -> None:
    assert "failed" in found("Co oznacza stan failed?")[0].text


def test_words_of_speech_do_not_change_the_ranking() -> None:
    assert found("Chyba trzeba jeszcze jakoś zatrzymać naszą usługę") == found("zatrzymać usługę")


def test_tls_passes_the_threshold_though_the_manual_has_no_answer() -> None:
    assert "TLS" in found("Jak skonfigurować TLS?")[0].text


@pytest.mark.parametrize("question", ["Kto wygrał wczoraj mecz?", "Jak upiec sernik?"])
def test_off_topic_questions_stay_below_the_threshold(question: str) -> None:
    assert found(question) == []


@pytest.mark.parametrize("question", ["", "?!", "a co to jest", "qqqq", "\ud800"])
def test_a_question_without_known_terms_has_no_hits(question: str) -> None:
    assert open_library(DOCUMENTS).search(question, TOP_K) == []


def test_diacritics_do_not_matter() -> None:
    library = open_library(DOCUMENTS)
    assert library.search(fold(START), 10) == library.search(START, 10)


@pytest.mark.parametrize(
    "forms", ["usługa usłudze usług", "kopia kopii kopię", "plik plików", "serwer serwerze", "kod kodzie"]
)
def test_forms_of_a_word_give_one_term(forms: str) -> None:
    assert len(set(search_terms(forms))) == 1


def test_terms_leave_out_stop_words() -> None:
    assert search_terms("Jak uruchomić usługę?") == ["uruchom", "uslug"]


def test_related_words_match_in_part(tmp_path: Path) -> None:
    library = library_of(tmp_path, "Zatrzymywanie", "Uruchamianie")
    assert [hit.chunk.text for hit in library.search("uruchomić", TOP_K)] == ["Uruchamianie"]


def test_scores_are_rounded_floats_and_ties_keep_the_order(tmp_path: Path) -> None:
    hits = library_of(tmp_path, "kot i pies", "kot " * 300, "kot i pies", "ryba").search("kot", 10)
    assert [hit.chunk.document_id for hit in hits] == ["DOC-B", "DOC-A", "DOC-C"]
    assert all(type(hit.score) is float and 0 < hit.score == round(hit.score, 4) < 1 for hit in hits)


def test_an_unknown_word_lowers_the_score() -> None:
    library = open_library(DOCUMENTS)
    assert library.search("webhook żyrafa", 1)[0].score < library.search("webhook", 1)[0].score


def test_chunks_follow_headings_and_keep_the_text_as_written(tmp_path: Path) -> None:
    body = "Akapit z `kodem`.\n\n```bash\n# komentarz\n\nls\n```\n\n[opis]: https://example.com"
    library = library_of(tmp_path, f"Wstęp.\n\n# Tytuł\n\n## Raz\n\n{body}\n\nDwa\n---\nKoniec.")
    assert library.documents["DOC-A"].title == "Tytuł"
    assert list(library.chunks) == [
        Chunk("DOC-A", "DOC-A-001", "", "Wstęp."),
        Chunk("DOC-A", "DOC-A-002", "Raz", body),
        Chunk("DOC-A", "DOC-A-003", "Dwa", "Koniec."),
    ]


def test_a_heading_with_nothing_under_it_stays_where_it_stands(tmp_path: Path) -> None:
    text = "# Biura\n## Dziś zamknięte\n## Gdańsk\n### Parking\nPłatny.\n### Brak windy\n## Poznań\nRynek.\n## Telefon 4471"
    library = library_of(tmp_path, text)
    assert [(c.chunk_id, c.heading, c.text) for c in library.chunks] == [
        ("DOC-A-001", "Gdańsk › Parking", "## Dziś zamknięte\n\nPłatny.\n\n## Brak windy"),
        ("DOC-A-002", "Poznań", "Rynek.\n\n## Telefon 4471"),
    ]
    assert library.search("telefon", 1)[0].chunk.chunk_id == "DOC-A-002"


def test_a_chapter_title_in_two_lines_stays_with_its_chapter(tmp_path: Path) -> None:
    text = "# Wstęp\n## Cel\nOpis.\n# Rozdział 2\n# Instalacja\n## Pakiety\nLista.\n# Koniec"
    assert [(c.heading, c.text) for c in library_of(tmp_path, text).chunks] == [
        ("Wstęp › Cel", "Opis."),
        ("Instalacja › Pakiety", "## Rozdział 2\n\nLista.\n\n## Koniec"),
    ]


def test_a_long_section_is_split_between_blocks(tmp_path: Path) -> None:
    lines = MAX_CHUNK_CHARS // 15
    blocks = [
        "Zdanie ma. " * lines,
        "```\n" + "echo raz\n\n" * lines + "```",
        "|a|b|\n|-|-|" + "\n| 1 | 2 |" * lines,
    ]
    chunks = library_of(tmp_path, "# Długa\n\n" + "\n\n".join(blocks)).chunks
    assert [(c.heading, c.text) for c in chunks] == [("Długa", block.strip()) for block in blocks]


@pytest.mark.parametrize("piece", ["Całe zdanie. ", "słowo ", "x"])
def test_an_oversized_block_is_cut_without_loss(tmp_path: Path, piece: str) -> None:
    chunks = library_of(tmp_path, piece * 4000).chunks
    assert all(len(c.text) <= MAX_CHUNK_CHARS and c.text.endswith(piece.strip()) for c in chunks)
    assert sum(c.text.count(piece.strip()) for c in chunks) == 4000


def test_metadata_stays_text(tmp_path: Path) -> None:
    document = library_of(tmp_path, "---\ntytul: Opis\nwersja: 3.10\ntagi: [a, b]\n---\nTreść").documents[
        "DOC-A"
    ]
    assert (document.title, document.metadata) == (
        "Opis",
        {"tytul": "Opis", "wersja": "3.10", "tagi": "a, b"},
    )


def test_any_file_name_gets_its_own_valid_id(tmp_path: Path) -> None:
    names = ["DOC-A.md", "A.md", "Mój plik.MD", *(f"{number}.md" for number in range(30))]
    for name in [*names, ".ukryty.md"]:
        (tmp_path / name).write_text("Treść", encoding="utf-8")
    documents = open_library(tmp_path).documents
    assert sorted(document.file_name for document in documents.values()) == sorted(names)
    assert all(re.fullmatch("DOC-[A-Z]+", document_id) for document_id in documents)
    assert documents["DOC-A"].file_name == "DOC-A.md"


def test_bom_and_crlf_change_nothing(tmp_path: Path) -> None:
    text = "---\ntytul: Opis\n---\n# Raz\n\nPierwszy\ndrugi\n"
    plain = library_of(tmp_path, text)
    windows = library_of(tmp_path, "\ufeff" + text.replace("\n", "\r\n"))
    assert windows is not plain
    assert (windows.fingerprint, windows.chunks) == (plain.fingerprint, plain.chunks)


def test_a_library_is_reused_until_a_file_changes(tmp_path: Path) -> None:
    first = library_of(tmp_path, "kot")
    assert open_library(tmp_path) is first
    changed = library_of(tmp_path, "pies", "ryba")
    assert changed.fingerprint != first.fingerprint
    assert changed.search("pies", 1)
    (tmp_path / "DOC-B.md").unlink()
    assert list(open_library(tmp_path).documents) == ["DOC-A"]


def test_documents_without_terms_can_be_searched(tmp_path: Path) -> None:
    assert library_of(tmp_path, "...").search("kot", TOP_K) == []


def test_a_missing_or_empty_folder_names_the_cause(tmp_path: Path) -> None:
    with pytest.raises(DocAssistError, match="Nie ma folderu"):
        open_library(tmp_path / "brak")
    with pytest.raises(DocAssistError, match="nie ma dokumentów"):
        open_library(tmp_path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"# Tylko tytul\n", "same nagłówki"),
        ("Zażółć".encode("cp1250"), r"DOC-A\.md.*UTF-8"),
    ],
)
def test_an_unusable_file_names_the_cause(tmp_path: Path, content: bytes, cause: str) -> None:
    (tmp_path / "DOC-A.md").write_bytes(content)
    with pytest.raises(DocAssistError, match=cause):
        open_library(tmp_path)

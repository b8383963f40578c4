"""Search and validation by meaning. Tests named "real" run the downloaded models."""

import json
import os

import numpy as np
import pytest

from docassist.errors import DocAssistError, SettingsError
from docassist.models.base import Reply
from docassist.record import TurnRecord
from docassist.retrieval import hybrid, reranked
from docassist.retrieval.library import open_library
from docassist.semantic import weights
from docassist.semantic.encoder import Encoder
from docassist.semantic.entailment import Odds, open_entailment
from docassist.semantic.reranker import open_reranker
from docassist.semantic.statements import statements_of
from docassist.settings import DEFAULT_EMBEDDING_MODEL, DEFAULT_RERANKER_MODEL, DEFAULT_VERIFIER_MODEL
from docassist.validation.judge import Judge
from docassist.validation.local import NEARLY_SURE, LocalVerifier, premise_for
from docassist.validation.validator import Validator
from helpers import reference_run
from warsztat import paths
from warsztat.evaluation.calibration import calibrate

MODELS = (DEFAULT_EMBEDDING_MODEL, DEFAULT_RERANKER_MODEL, DEFAULT_VERIFIER_MODEL)
EVIDENCE = "Usunięty dokument trafia do kosza na 30 dni. W tym czasie archiwista może go odzyskać."
PARAPHRASE = "Wyrzucone pismo leży w koszu przez trzydzieści dni."


@pytest.fixture(scope="module")
def downloaded():
    try:
        return [weights.locate(name) for name in MODELS]
    except weights.NoModelError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


class Says:
    """Both a verifier's model and a judge."""

    def __init__(self, follows=0.0, contradicts=0.0, reply=""):
        self.odds, self.reply, self.calls = Odds(follows, contradicts), reply, 0

    def weigh(self, _premise, _claim):
        self.calls += 1
        return self.odds

    def describe(self):
        return {"origin": "test", "model": None}

    def complete(self, _request):
        self.calls += 1
        return Reply(self.reply)


def decide(m, claim, *readers):
    [checked] = Validator.around(m.recipe(), readers).review_text(claim, EVIDENCE, TurnRecord("")).claims
    return checked.status, checked.decided_by


def judge(m, supported):
    verdict = {"id": 1, "supported": supported, "quote": "dokument trafia do kosza"}
    return Judge(Says(reply=json.dumps({"verdicts": [verdict]})), m.recipe())


def test_wording_rules_defer_to_whoever_reads_for_meaning(m):
    assert decide(m, PARAPHRASE) == ("rejected", "rules")
    assert decide(m, PARAPHRASE, LocalVerifier(Says(0.8))) == ("verified", "verifier")
    assert decide(m, PARAPHRASE, judge(m, True)) == ("verified", "judge")
    assert decide(m, PARAPHRASE, Judge(Says(reply="?"), m.recipe())) == ("rejected", "rules")


def test_exact_rules_keep_the_last_word(m):
    model = Says(1.0)
    for claim in ("Dokument trafia do kosza na 60 dni.", "Odzyskasz go poleceniem `trash undo`."):
        assert decide(m, claim, LocalVerifier(model), judge(m, True)) == ("rejected", "rules")
    assert model.calls == 0


def test_verifier_in_doubt_confirms_nothing(m):
    claim = "Dokument trafia do kosza."
    assert decide(m, claim, LocalVerifier(Says(0.3))) == ("unverified", None)
    assert decide(m, claim, LocalVerifier(Says(0.3, 0.6))) == ("rejected", "verifier")
    assert decide(m, claim, LocalVerifier(Says(0.01))) == ("rejected", "verifier")
    assert decide(m, claim, LocalVerifier(Says(0.8), NEARLY_SURE), judge(m, False)) == ("rejected", "judge")
    assert decide(m, "Dokumentacja nie podaje ceny.", LocalVerifier(Says(0.01))) == ("unverified", None)


def test_generalisation_is_not_the_verifiers_to_confirm(m):
    claim = "Każdy usunięty dokument trafia do kosza."
    assert decide(m, claim, LocalVerifier(Says(1.0))) == ("rejected", "rules")
    assert decide(m, claim, LocalVerifier(Says(1.0), NEARLY_SURE), judge(m, True)) == ("verified", "judge")


def test_claim_in_doubt_is_read_again_without_the_other_sentences(m):
    class Distracted(Says):
        def weigh(self, premise, claim):
            return Odds(0.05, 0.9) if "archiwista" in premise else self.odds

    claim = "Dokument trafia do kosza."
    assert decide(m, claim, LocalVerifier(Distracted(0.95))) == ("verified", "verifier")
    assert decide(m, claim, LocalVerifier(Distracted(0.8))) == ("rejected", "verifier")
    assert decide(m, claim, LocalVerifier(Distracted(0.95), NEARLY_SURE), judge(m, False)) == (
        "rejected",
        "judge",
    )


def test_table_row_is_read_with_its_headings():
    text = "Kody:\n\n| Kod | Znaczenie |\n|---|---|\n| `E1` | pełny dysk |\n\nKoniec"
    assert statements_of(text) == [
        "Kody:",
        "Kod: E1, Znaczenie: pełny dysk.",
        "Koniec.",
    ]


def test_long_evidence_is_cut_to_the_place_that_matters():
    filler = [f"Zdanie numer {number} jest o czymś innym." for number in range(500)]
    premise = premise_for(
        "Hasło ma 14 znaków.", [*filler, "Hasło musi mieć 14 znaków.", "Nie wygasa.", *filler]
    )
    assert "Hasło musi mieć 14 znaków. Nie wygasa." in premise
    assert len(premise) < 1000


@pytest.mark.parametrize("command", [("czat",), ("scenariusze", "--student", "A B"), ("kalibracja",)])
def test_without_the_download_it_is_an_error(workbook, tmp_path, command):
    done = workbook.m5(*command, "--wzorzec", "--semantyka", env={"HF_HUB_CACHE": str(tmp_path / "pusto")})
    assert done.returncode == 2
    assert "python start.py modele" in done.stderr
    assert "Traceback" not in done.stderr
    assert workbook.runs == []


def test_base_course_imports_neither_library(workbook):
    done = workbook.m5("scenariusze", "--wzorzec", "--student", "A B", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "docassist.rag" in done.stderr
    assert not [name for name in ("torch", "transformers", "huggingface_hub") if name in done.stderr]


def test_verifier_cannot_be_calibrated_while_it_is_off(m):
    m.configure("", mode="offline")
    with pytest.raises(SettingsError, match="--semantyka"):
        calibrate(m, paths.SHIPPED_CLAIMS, "weryfikator")


@pytest.fixture
def small(tmp_path):
    folder = tmp_path / "dokumenty"
    folder.mkdir()
    sections = {
        "Rowery": "Jednoślady zostawiamy pod wiatą.",
        "Posiłki": "Stołówka wydaje obiady od południa.",
        "Zwierzęta": "Psów i kotów nie wolno wprowadzać do biura.",
    }
    (folder / "DOC-A.md").write_text("".join(f"## {k}\n\n{v}\n\n" for k, v in sections.items()), "utf-8")
    return folder


class Prefers:
    """A reranker that likes one passage alone."""

    def __init__(self, words):
        self.words, self.read = words, []

    def relevance(self, _question, passages):
        self.read += passages
        return np.array([float(self.words in passage) for passage in passages])


def test_second_look_reorders_the_candidates_and_drops_weak_rivals(monkeypatch):
    words, question = open_library(paths.DOCUMENTS), "Jak uruchomić usługę Bursztyn?"
    hits = words.search(question, reranked.CANDIDATES + 1)

    def search(liked, asked=question):
        model = Prefers(f". {liked.chunk.heading}. ")
        monkeypatch.setattr(reranked, "open_reranker", lambda _name: model)
        return [hit.chunk for hit in reranked.reranked(words, "").search(asked, 3)], len(model.read)

    assert search(hits[1]) == ([hits[1].chunk], reranked.CANDIDATES)
    assert search(hits[-1]) == ([hit.chunk for hit in hits[:3]], reranked.CANDIDATES)
    assert search(hits[0], "xqzv") == ([], 0)


def test_real_second_look_tells_an_answer_from_the_questions_words(downloaded, tmp_path):
    sections = {
        "Zebranie": "O tym, gdzie zostawić rower, rozmawiano na zebraniu.",
        "Parking": "Rowery zostawia się pod wiatą za budynkiem B, obok miejsc dla samochodów i motocykli.",
    }
    (tmp_path / "DOC-A.md").write_text("".join(f"## {k}\n\n{v}\n\n" for k, v in sections.items()), "utf-8")
    words, question = open_library(tmp_path), "Gdzie mogę zostawić rower?"
    library = reranked.reranked(words, DEFAULT_RERANKER_MODEL)
    assert [each.search(question, 1)[0].chunk.heading for each in (words, library)] == ["Zebranie", "Parking"]
    for text in ("", "rower \ud800", "rower " * 2000):
        assert all(0 < hit.score < 1 for hit in library.search(text, 3))


def test_real_search_finds_what_shares_no_word(downloaded, small):
    question, words = "Gdzie zjem lunch?", open_library(small)
    assert words.search(question, 3) == []
    library = hybrid.with_meaning(words, DEFAULT_EMBEDDING_MODEL)
    hits = library.search(question, 3)
    assert hits[0].chunk.heading == "Posiłki"
    assert library.search(question, 1) == hits[:1]
    for text in ("", "\ud800", "obiady " * 2000, "Stołówka wydaje obiady od południa."):
        assert all(0 < hit.score < 1 for hit in library.search(text, 3))
    assert all(hit.score < 0.15 for hit in library.search("Ile wynosi pierwiastek z dwóch?", 3))


def test_real_vectors_are_cached_until_a_document_changes(downloaded, small, monkeypatch):
    sizes, encode = [], Encoder.encode
    monkeypatch.setattr(
        Encoder, "encode", lambda self, texts, *rest: sizes.append(len(texts)) or encode(self, texts)
    )
    for addition in ("", "", "Rybki są dozwolone."):
        if addition:
            with (small / "DOC-A.md").open("a", encoding="utf-8") as file:
                file.write(addition)
        hybrid._build.cache_clear()
        hybrid.with_meaning(open_library(small), DEFAULT_EMBEDDING_MODEL)
    assert sizes == [3, 4]


def test_real_verifier_needs_no_language_model(downloaded, m):
    verifier = LocalVerifier(open_entailment(DEFAULT_VERIFIER_MODEL))
    assert decide(m, "Archiwista ma 30 dni na przywrócenie skasowanego dokumentu.", verifier) == (
        "verified",
        "verifier",
    )
    assert decide(m, "Usuniętego dokumentu nikt nie może odzyskać.", verifier) == ("rejected", "verifier")


def test_real_run_records_its_models_and_keeps_the_eleven_endings(downloaded, m, pilot_results):
    run = reference_run(m, semantic=True, embedding_model=downloaded[0])
    assert run.manifest.settings["semantic"] == {
        "embedding_model": str(downloaded[0]),
        "reranker_model": DEFAULT_RERANKER_MODEL,
        "verifier_model": None,
    }
    assert [(r["status"], r["reason"]) for r in run.results] == [
        (r["status"], r["reason"]) for r in pilot_results.values()
    ]
    m.configure("", mode="offline", semantic=True, validate=True, embedding_model=downloaded[0])
    result = m.assistant_step("Jak zatrzymać usługę?", m.new_state())
    assert (result["status"], result["answer_check"]["status"]) == ("answered", "verified")


def test_real_folder_that_holds_no_model_is_named(downloaded, m, tmp_path):
    m.configure("", semantic=True, embedding_model=tmp_path)
    with pytest.raises(DocAssistError, match="Nie udało się wczytać modelu"):
        m.RUNTIME.library()
    with pytest.raises(DocAssistError, match="Nie ma folderu"):
        m.configure("", semantic=True, embedding_model=tmp_path / "brak")
    with pytest.raises(DocAssistError, match="typu NLI"):
        open_entailment(DEFAULT_EMBEDDING_MODEL)
    with pytest.raises(DocAssistError, match="cross-encoder"):
        open_reranker(DEFAULT_VERIFIER_MODEL)


def test_real_commands(downloaded, workbook):
    assert "Modele działają" in workbook.m5("modele").stdout
    rows = [("Archiwista może przywrócić dokument.", True), ("Dokumentu nie da się odzyskać.", False)]
    lines = [json.dumps({"evidence": EVIDENCE, "claim": claim, "supported": label}) for claim, label in rows]
    (workbook.root / "t.jsonl").write_text("\n".join(lines), "utf-8")
    found = json.loads(workbook.m5("kalibracja", "t.jsonl", "--semantyka", "--json").stdout)
    assert found["layers"] == {"verifier": {"rightly_accepted": 1, "rightly_rejected": 1}}

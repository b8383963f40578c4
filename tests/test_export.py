"""What `m5 eksport` writes. The server that it writes is tested in test_exported_server.py."""

import pytest

from warsztat.exporting.contents import gather
from warsztat.measuring.defaults import PROJECT_DOCUMENTS, PROJECT_QUESTIONS
from warsztat.measuring.measure import measure
from warsztat.measuring.report import Report
from warsztat.student.loader import own_copy


@pytest.fixture
def questions(tmp_path):
    path = tmp_path / "pytania.jsonl"
    path.write_bytes(b"\n".join(PROJECT_QUESTIONS.read_bytes().splitlines()[:6]))
    return path


def readme_of(module, documents=PROJECT_DOCUMENTS):
    return gather(own_copy(module), documents).files["README.md"].decode()


def test_readme_gives_the_hidden_half_only_once_it_was_asked_for(m, questions):
    assert "Brak wyników" in readme_of(m)
    measured = measure(own_copy(m), questions)
    Report.of(measured).write_page()
    assert f"| wszystkie | {Report.of(measured).rate.describe()} |" in readme_of(m)
    assert "| ukryta połowa" not in readme_of(m)
    (final := Report.of(measured, is_final=True)).write_page()
    assert f"| ukryta połowa | {final.rate.describe()} |" in readme_of(m)

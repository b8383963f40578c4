"""A hand-in whose answers have no quotation yet still counts as reproduced, unless it was edited."""

import json
from copy import deepcopy
from pathlib import Path
from zipfile import ZipFile

import pytest

from helpers import reference_run
from warsztat.grading.isolation.inside import ending


@pytest.mark.parametrize("release", ["1f644fa", "94748d1"])
def test_released_hand_in_ends_as_a_rerun_does(release, pilot_results):
    with ZipFile(Path(__file__).parent / "samples" / release / "praca.zip") as packed:
        stored = [json.loads(line) for line in packed.read("functional_tests.jsonl").splitlines()]
    by_case = {result["case_id"]: result for result in stored}
    assert by_case["tura_1"]["answer"] != pilot_results["tura_1"]["answer"]
    assert {case: ending(result) for case, result in by_case.items()} == {
        case: ending(result) for case, result in pilot_results.items()
    }
    edited = by_case["tura_1"] | {"answer": by_case["tura_1"]["answer"].replace("20", "30")}
    assert ending(edited) != ending(pilot_results["tura_1"])


def test_earlier_answer_of_a_recorded_model_ends_as_a_rerun_does(m):
    now = reference_run(m, checkpoint="smollm3").by_case["tls_domyslnie"]
    earlier = deepcopy(now) | {"answer": "TLS konfigurowany jest przez Zespół Sieci. [DOC-KONF-002]"}
    del earlier["rag"]["passages"]
    assert ending(earlier) == ending(now)
    assert ending(earlier | {"answer": "TLS włącza się w panelu. [DOC-KONF-002]"}) != ending(now)

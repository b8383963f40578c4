"""What a submission's code can and cannot do to the grading."""

import os
import re
import socket
import sys

import pytest

from classroom import SOLUTION, doing, lay_out, submit
from warsztat.grading.grader import grade_class
from warsztat.grading.isolation.sandbox import best_isolation

ONE_CHECK = "user_message == '/clear'"  # only commands_are_not_parsed sends this
FAKE = """
import os
for descriptor in range(1, 30):
    try:
        os.write(descriptor, b'{"started": "R6:call_shape", "outcome": {}, "events": [], "finished": true}\\n')
    except OSError:
        pass
os._exit(0)
"""


@pytest.fixture(params=["sandboxed", "forked", "once"])
def isolation(request):
    if request.param == "sandboxed" and best_isolation() != "sandboxed":
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Ten test wymaga programu bubblewrap.")
    if request.param == "forked" and sys.platform != "linux":
        pytest.skip("Ten test wymaga Linuksa.")
    return request.param


def failures(tmp_path, isolation, codes):
    """One worker, so that each submission follows the one before it in the same sandbox."""
    entries = {f"{name}.zip": submit(name, swap_code=code) for name, code in codes.items()}
    graded = grade_class(
        lay_out(tmp_path / "prace", entries), tmp_path / "oceny", workers=1, isolation=isolation
    )
    assert ("Brak piaskownicy" in str(graded)) == (isolation != "sandboxed")
    return {grade.identity.name: [check.name for check in grade.failures["R6"]] for grade in graded.grades}


def test_accidents_cost_only_their_own_checks(tmp_path, isolation, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "tajny-klucz-123")
    one_check = {
        "pętla": "while True: pass",
        "głucha pętla": "import itertools; sum(itertools.repeat(1))",
        "wyjście": "import os; os._exit(0)",
        "pamięć": "import time; blocks = [b'x' * 10**8 for _ in range(12)]; time.sleep(0.5)",
    }
    found = failures(
        tmp_path,
        isolation,
        {name: doing(statement, ONE_CHECK) for name, statement in one_check.items()}
        | {
            "fałszerz": SOLUTION + FAKE,
            "gaduła": doing(
                "import os, warnings; warnings.warn('x'); print('x' * 10**6); os.write(1, b'x' * 10**5)"
            ),
            "zmienne": doing("import os; assert 'OPENAI_API_KEY' not in os.environ"),
        },
    )
    assert len(found.pop("fałszerz")) == 39
    assert found == {"gaduła": [], "zmienne": []} | {name: ["commands_are_not_parsed"] for name in one_check}


@pytest.mark.parametrize("isolation", ["sandboxed", "forked"], indirect=True)
def test_sandbox_hides_files_and_the_network(tmp_path, isolation):
    """Without the sandbox the same probes succeed, which shows that they can."""
    (tmp_path / "sekret.txt").write_text("x", "utf-8")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        probes = {
            "plik": f"open({str(tmp_path / 'sekret.txt')!r}, 'rb').close()",
            "inna praca": f"open({str(tmp_path / 'prace/plik.zip')!r}, 'rb').close()",
            "sieć": f"import socket; socket.create_connection({listener.getsockname()!r}).close()",
        }
        entries = {
            f"{name}.zip": submit(name, swap_code=doing(probe, ONE_CHECK)) for name, probe in probes.items()
        }
        graded = grade_class(
            lay_out(tmp_path / "prace", entries), tmp_path / "oceny", workers=1, isolation=isolation
        )
    assert len(graded.grades) == len(probes)
    for grade in graded.grades:
        if isolation == "sandboxed":
            assert re.search("FileNotFoundError|ConnectionRefusedError|OSError", grade.flags["not_graded"])
        else:
            assert grade.failures["R6"] == []


@pytest.mark.parametrize("isolation", ["sandboxed", "forked"], indirect=True)
def test_next_submission_finds_nothing_left_behind(tmp_path, isolation):
    litter = "import os, signal\nopen('../ślad', 'wb').close()\nos.kill(os.getppid(), signal.SIGKILL)\n"
    clean = "import os\nassert len(os.listdir('..')) == 1\n"
    assert failures(tmp_path, isolation, {"a": SOLUTION + litter, "b": SOLUTION + clean})["b"] == []

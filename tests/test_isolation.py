"""What a submission's code can and cannot do to the grading."""

import json
import os
import socket
import subprocess
import sys
import tomllib
from contextlib import closing

import pytest

from classroom import SOLUTION, doing
from docassist.retrieval.library import open_library
from helpers import EXTRAS_SOLUTION, REFERENCE, TEMPLATE, extras_source
from sandboxes import DENO
from warsztat import paths
from warsztat.course.description import EXTRAS
from warsztat.grading.isolation import supervision
from warsztat.grading.isolation.inside import LOAD
from warsztat.grading.isolation.sandbox import Sandbox
from warsztat.grading.isolation.supervision import examine
from warsztat.grading.isolation.wasm.download import deno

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
CHATTER = """
import itertools, os, time
for _ in itertools.count():
    try:
        for descriptor in range(3, 30):
            try:
                os.write(descriptor, b'{"started": "load"}\\n')
            except OSError:
                pass
        time.sleep(0.01)
    except BaseException:
        pass
"""
# Reports, as the error of its loading, which of PROBES went through.
PROBING = """
def attempt(probe):
    try:
        exec(probe, {})
    except Exception:
        return False
    return True

raise ValueError(",".join(name for name, probe in PROBES.items() if attempt(probe)))
"""


def examined(sandbox, code, **options):
    return examine(sandbox, f"{TEMPLATE}\n\n{code}".encode(), **options)


def failures(sandbox, code):
    return [result.name for result in examined(sandbox, code).stages[6] if not result.passed]


def allowed(sandbox, probes):
    message = examined(sandbox, f"PROBES = {probes!r}\n{PROBING}").crash(LOAD).message
    assert "ValueError" in message
    return set(filter(None, message.partition("ValueError: ")[2].split(",")))


def in_javascript(code):
    body = f"(async () => {{ {code} }})()"
    return f"from pyodide.code import run_js; from pyodide.ffi import run_sync; run_sync(run_js({body!r}))"


@pytest.mark.parametrize("isolation", ["sandboxed", DENO, "forked", "once"])
def test_accidents_cost_only_their_own_checks(open_sandbox, isolation, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "tajny-klucz-123")
    sandbox = open_sandbox(isolation)
    for statement in (
        "while True: pass",
        "import itertools; sum(itertools.repeat(1))",
        "import os; os._exit(0)",
        "import time; blocks = [b'x' * 10**8 for _ in range(12)]; time.sleep(0.5)",
    ):
        assert failures(sandbox, doing(statement, ONE_CHECK)) == ["commands_are_not_parsed"], statement
    assert len(failures(sandbox, SOLUTION + FAKE)) == 39
    chatty = "import os, warnings; warnings.warn('x'); print('x' * 10**6); os.write(1, b'x' * 10**5)"
    assert failures(sandbox, doing(f"{chatty}; assert 'OPENAI_API_KEY' not in os.environ")) == []


def test_talking_buys_no_time(open_sandbox, monkeypatch):
    monkeypatch.setitem(supervision._STEP_SECONDS, LOAD, 1.0)
    monkeypatch.setattr(supervision, "_CHECK_SECONDS", 1.0)
    assert examined(open_sandbox("forked"), CHATTER).crash(LOAD) == supervision.HUNG


@pytest.fixture
def secret(tmp_path):
    (path := tmp_path / "oceny.json").write_text('{"ocena": 5}', "utf-8")
    return path


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield server


def was_reached(listener):
    try:
        listener.accept()[0].close()
    except BlockingIOError:
        return False
    return True


@pytest.mark.parametrize("isolation", ["sandboxed", DENO, "forked"])
def test_sandbox_hides_files_and_the_network(open_sandbox, isolation, secret, listener):
    """Without a sandbox the same probes go through, which shows that they can."""
    root = "from warsztat.paths import WORKBOOK; WORKBOOK"
    probes = {
        "grades": f"open({str(secret)!r}, 'rb').close()",
        "writing": f"open({str(secret.with_name('nowy'))!r}, 'wb').close()",
        "rubric": f"{root}.joinpath('dane/rubryka.toml').read_bytes()",
        "solution": f"{root}.joinpath('prowadzacy/rozwiazania/wzorzec.py').read_bytes()",
        "real path": f"open({str(paths.WORKBOOK / 'dane/rubryka.toml')!r}, 'rb').close()",
        "template": f"{root}.joinpath('dane/moj_m5.szablon').read_bytes()",
    }
    connecting = f"import socket; socket.create_connection({listener.getsockname()!r}, 1).close()"
    sandbox, is_open = open_sandbox(isolation), isolation == "forked"
    assert allowed(sandbox, probes) == (set(probes) if is_open else {"template"})
    examined(sandbox, connecting)
    assert (was_reached(listener), secret.with_name("nowy").exists()) == (is_open, is_open)


def test_bubblewrap_hides_the_workbook_inside_the_installed_package(open_sandbox, tmp_path, monkeypatch):
    packages = tmp_path / "site-packages"
    (packages / "m5_workbook").mkdir(parents=True)
    probes = {}
    for name in ("biblioteka.py", "m5_workbook/klucz.json"):
        (packages / name).touch()
        probes[name] = f"open({str(packages / name)!r}, 'rb').close()"
    probes["writing"] = f"open({str(packages / 'm5_workbook/ślad')!r}, 'wb').close()"
    monkeypatch.setattr(sys, "path", [*sys.path, str(packages)])
    assert allowed(open_sandbox("sandboxed"), probes) == {"biblioteka.py"}


@pytest.mark.heavy
def test_deno_refuses_the_same_to_javascript(open_sandbox, secret, listener):
    """With all of Deno's permissions the same probes go through."""
    file, url = json.dumps(str(secret)), json.dumps(secret.as_uri())
    host, port = listener.getsockname()
    static_import = f"import grades from {url} with {{type: 'json'}}; globalThis.postMessage?.(1)"
    module = f"'data:text/javascript,' + encodeURIComponent({json.dumps(static_import)})"
    codes = {
        "nothing": "",
        "read": f"Deno.readFileSync({file})",
        "node": f"require('node:fs').readFileSync({file})",
        "import": f"await import({url}, {{with: {{type: 'json'}}}})",
        "module": f"await import({module})",
        "worker": f"""await new Promise((done, fail) => Object.assign(new Worker({module}, {{type: 'module'}}),
            {{onmessage: done, onerror: (event) => {{ event.preventDefault(); fail(new Error()) }}}}))""",
        "write": f"Deno.writeTextFileSync({file} + '.nowy', '')",
        "environment": "Deno.env.toObject()",
        "program": f"new Deno.Command({json.dumps(sys.executable)}, {{args: ['-V']}}).outputSync()",
        "network": f"(await Deno.connect({{hostname: '{host}', port: {port}}})).close()",
    }
    probes, sandbox = {name: in_javascript(code) for name, code in codes.items()}, open_sandbox("deno")
    own_image = {"image": in_javascript("Deno.readDirSync('.').next()")}
    assert allowed(sandbox, probes | own_image) == {"nothing"}
    address = f"http://{host}:{port}/"
    for code in (f"await fetch('{address}')", f"await import('{address}a.js')"):
        assert allowed(sandbox, {"http": in_javascript(code)}) == set()
    assert not was_reached(listener)

    unrestricted = [deno(), "eval", "--no-config"]
    checks = "".join(f"await (async () => {{ {code} }})();" for code in codes.values())
    start = "const require = (await import('node:module')).createRequire(import.meta.url);"
    environment = os.environ | {"DENO_DIR": str(secret.with_name("deno")), "DENO_NO_UPDATE_CHECK": "1"}
    subprocess.run([*unrestricted, f"{start}{checks}Deno.exit()"], env=environment, check=True, timeout=60)
    assert was_reached(listener)


@pytest.mark.heavy
def test_memory_taken_through_javascript_counts_too(open_sandbox):
    hoard = in_javascript("globalThis.kept = Array.from({length: 14}, () => new Uint8Array(1e8).fill(1))")
    code = doing(f"{hoard}; import time; time.sleep(1)", ONE_CHECK)
    assert examined(open_sandbox("deno"), code).crash("R6:commands_are_not_parsed") == supervision.DIED


@pytest.mark.parametrize("isolation", ["sandboxed", "forked"])
def test_next_submission_finds_nothing_left_behind(open_sandbox, isolation):
    sandbox = open_sandbox(isolation)
    examined(
        sandbox, "import os, signal\nopen('../ślad', 'wb').close()\nos.kill(os.getppid(), signal.SIGKILL)"
    )
    assert failures(sandbox, SOLUTION + "import os\nassert len(os.listdir('..')) == 1\n") == []


@pytest.mark.heavy
def test_next_submission_finds_nothing_left_in_deno(open_sandbox):
    places = {
        "file": ("open('/tmp/ślad', 'wb').close()", "open('/tmp/ślad', 'rb')"),
        "python": ("import json; json.trace = 1", "import json; json.trace"),
        "javascript": tuple(map(in_javascript, ("globalThis.trace = 1", "trace"))),
        "storage": tuple(
            map(in_javascript, ("localStorage.setItem('a', 'b')", "localStorage.getItem('a').length"))
        ),
        "cache": tuple(
            map(in_javascript, ("await caches.open('a')", "if (!await caches.has('a')) throw new Error()"))
        ),
    }
    sandbox = open_sandbox("deno")
    left = allowed(sandbox, {name: "\n".join(pair) for name, pair in places.items()})
    assert left == {"file", "python", "javascript"}  # Deno's own stores take nothing at all
    assert allowed(sandbox, {name: finding for name, (_, finding) in places.items()}) == set()


@pytest.mark.heavy
def test_what_pyodide_lacks_is_left_to_a_person_and_slow_work_is_not_a_hang(open_sandbox):
    sandbox = open_sandbox("deno")
    for lacking in ("import pandas", "import threading; threading.Thread().start()"):
        assert examined(sandbox, doing(lacking)).missing_from_surroundings(ran_at_home=False)
    ordinary = (
        "import asyncio, time, numpy.random; asyncio.run(asyncio.sleep(0)); start = time.process_time()"
    )
    slow = f"{ordinary}\n        while time.process_time() - start < 4: pass"  # twice a desktop's limit
    assert failures(sandbox, doing(slow, ONE_CHECK)) == []


@pytest.mark.heavy
def test_documents_that_pyodide_cannot_parse_are_searched_all_the_same(open_sandbox, workbook, monkeypatch):
    documents = workbook.root / "dane/dokumenty"
    (documents / "DOC-WWW.html").write_text("<h1>Strona</h1><p>Żuraw stoi w porcie.</p>", "utf-8")
    monkeypatch.setattr(paths, "WORKBOOK", workbook.root)
    monkeypatch.setattr(paths, "DOCUMENTS", documents)
    probe = (
        f"""
from docassist.retrieval import library
from warsztat.paths import DOCUMENTS
built = library._load.cache_info().misses
found = library.open_library(DOCUMENTS)
assert found.search("żuraw", 1)[0].chunk.text == "Żuraw stoi w porcie."
assert found.fingerprint == {open_library(documents).fingerprint!r}
assert library._load.cache_info().misses == built
"""
        + "#" * 300_000
    )  # longer than a pipe holds
    assert allowed(open_sandbox("deno"), {"search": probe}) == {"search"}


def solutions():
    """Every right one, and every fourth wrong one; M5_TEST_ALL_SOLUTIONS=1 takes them all."""
    folder, step = paths.WORKBOOK / "prowadzacy", 1 if os.environ.get("M5_TEST_ALL_SOLUTIONS") else 4
    for path in sorted(folder.glob("rozwiazania/**/*.py")):
        is_extras = path.parent.name == "dodatki"
        yield pytest.param(path.read_text("utf-8"), is_extras, True, id=f"{path.parent.name} {path.stem}")
    for stage in range(1, 11):
        right = EXTRAS_SOLUTION if stage in EXTRAS else REFERENCE
        for wrong in tomllib.loads((folder / f"bledne/r{stage}.toml").read_text("utf-8"))["wrong"][::step]:
            code = right.replace(wrong["old"], wrong["new"])
            yield pytest.param(code, stage in EXTRAS, False, id=f"R{stage} {wrong['name']}")


@pytest.mark.heavy
@pytest.mark.parametrize(("code", "is_extras", "is_right"), list(solutions()))
def test_both_sandboxes_find_the_same(both_sandboxes, code, is_extras, is_right):
    def findings(sandbox):
        if is_extras:
            found = examine(sandbox, extras_source(code).encode(), is_extras=True)
        else:
            found = examined(sandbox, code, scenarios=paths.PILOT_CHECKPOINT.name)
        results = {
            (n, each.name): (each.passed, each.is_slip) for n, stage in found.stages.items() for each in stage
        }
        assert all(passed for passed, _ in results.values()) == is_right
        return results, found.endings, found.timed_out, found.finished

    in_bubblewrap, in_deno = map(findings, both_sandboxes)
    assert in_deno == in_bubblewrap


@pytest.fixture(scope="module")
def both_sandboxes(pyodide_cache):
    with (
        pytest.MonkeyPatch.context() as patch,
        closing(Sandbox("sandboxed")) as one,
        closing(Sandbox("deno")) as other,
    ):
        patch.setenv("M5_CACHE_DIR", str(pyodide_cache))
        examined(other, "")  # sets it up here, before each test gets a cache of its own
        yield one, other

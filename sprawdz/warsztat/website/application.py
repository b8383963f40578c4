"""JupyterLite's own files, out of its wheels: JupyterLab alone, with its extensions, in Polish."""

import json
import re
import tarfile
from collections.abc import Iterable
from io import BytesIO
from pathlib import PurePosixPath

from jupyterlab_server.translation_utils import get_language_pack

from docassist.files import encode_json
from docassist.shapes import Json
from warsztat import paths
from warsztat.website.archives import Files

TITLE = "Warsztat M5"
_LOCALE = "pl_PL"
_USED = re.compile(
    r"(build/|lab/(favicon|index|jupyter-lite)|config-utils|index|jupyter-lite|service-worker).*(?<!\.map)"
)
_EXTENSION_FILE = re.compile(r"[^/]+\.data/data/share/jupyter/labextensions/(.+(?<!\.map)(?<!\.whl))")
_OWN_EXTENSION = {"name": "m5", "load": "entry.js", "extension": "./extension"}
# The first two belong to the storage that frontend/drive.js replaces.
_DISABLED = (
    "@jupyterlite/services-extension:default-drive",
    "@jupyterlite/application-extension:clear-browser-data",
    "@jupyterlite/application-extension:share-file",  # the link would not show the student's file to anybody
)
_SETTINGS = {
    "@jupyterlab/docmanager-extension:plugin": {
        "autosaveInterval": 2,  # a tab is easily closed
        "defaultViewers": {"markdown": "Markdown Preview"},
    }
}
_IN_POLISH = {
    "<html>": '<html lang="pl">',
    "<title>JupyterLite": f"<title>{TITLE}",
    '<link rel="manifest" href="../manifest.webmanifest">': "",
    '<div id="jupyterlite-loading-indicator" class="hidden">': '<div id="jupyterlite-loading-indicator">',
    "Loading JupyterLite...": "Wczytuję warsztat…",
    "JupyterLite requires JavaScript to be enabled in your browser.": "Włącz JavaScript, aby otworzyć warsztat.",
}
# All that shows if the page is opened from a disk, where a browser runs none of its scripts.
_FRONT_PAGE = f"""<meta charset="utf-8"><title>{TITLE}</title></head><body style="font: 18px sans-serif; margin: 3em">
<p>Wczytuję warsztat…</p><script>if (location.protocol === "file:") document.querySelector("p").textContent =
"Ta strona nie działa prosto z dysku. Obejrzysz ją poleceniem: python start.py strona KATALOG --podglad"</script></body>"""


def application(wheels: Iterable[Files]) -> Files:
    files = Files()
    for name, content in (each for wheel in wheels for each in wheel.items()):
        if re.fullmatch(r"jupyterlite_core/jupyterlite-app-.*\.tgz", name):
            files |= _unpacked(content)
        elif found := _EXTENSION_FILE.fullmatch(name):
            files[f"extensions/{found[1]}"] = content
    page = files["lab/index.html"].decode()
    for english, polish in _IN_POLISH.items():
        page = page.replace(english, polish)
    languages = {
        "en": {"displayName": "English", "nativeName": "English"},
        _LOCALE: {"displayName": "Polish", "nativeName": "Polski"},
    }
    return files | {
        "index.html": files["index.html"].replace(b"</head>", _FRONT_PAGE.encode()),
        "lab/index.html": page.encode(),
        "build/schemas/all_federated.json": encode_json(_schemas(files)),
        "api/translations/all.json": encode_json({"data": languages, "message": ""}),
        f"api/translations/{_LOCALE}.json": encode_json(
            {"data": get_language_pack(_LOCALE)[0], "message": ""}
        ),
    }


def configuration(files: Files) -> bytes:
    """`jupyter-lite.json`, with the settings of the desktop's JupyterLab."""
    described = json.loads(files["jupyter-lite.json"])
    described["jupyter-config-data"] |= {
        "appName": TITLE,
        "showLoadingIndicator": True,
        "exposeAppInBrowser": True,
        "federated_extensions": [*_extensions(files), _OWN_EXTENSION],
        "disabledExtensions": _DISABLED,
        "settingsOverrides": json.loads((paths.DATA / "jupyter/overrides.json").read_bytes()) | _SETTINGS,
    }
    return encode_json(described, indent=2)


def _unpacked(archive: bytes) -> Files:
    with tarfile.open(fileobj=BytesIO(archive)) as tar:
        return {
            name: file.read()
            for member in tar
            if _USED.fullmatch(name := member.name.removeprefix("package/"))
            and (file := tar.extractfile(member))
        }


def _extensions(files: Files) -> list[Json]:
    packages = (
        json.loads(files[name]) for name in files if re.fullmatch(r"extensions/.+/package\.json", name)
    )
    return [{"name": package["name"], **package["jupyterlab"]["_build"]} for package in packages]


def _schemas(files: Files) -> list[Json]:
    return [
        {"id": f"{found[1]}:{PurePosixPath(name).stem}", "raw": "{}", "schema": json.loads(content)}
        for name, content in files.items()
        if (found := re.fullmatch(r"extensions/(.+)/schemas/.+\.json", name))
    ]

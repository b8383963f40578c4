// The site's plugins. `shared` gives JupyterLab's own modules by name.

import { Documents } from "./documents.js";
import { Drive } from "./drive.js";
import { attendToKernels } from "./kernels.js";
import { Notices } from "./notices.js";
import { download, Safekeeping } from "./safekeeping.js";
import { offerRestartOnInterrupt } from "./stopping.js";
import { Store } from "./store.js";
import { offerNewNotebooks } from "./updates.js";
import { unzip } from "./zip.js";

const NO_STORAGE = "Przeglądarka nie pozwala tej stronie zapisywać danych, więc Twoja praca by przepadła. "
  + "Zezwól w ustawieniach na dane witryn (pliki cookie) albo użyj innej przeglądarki, a potem odśwież stronę.";

/** One that opens while the page still loads may miss the focus, and then Shift+Enter and the menus do nothing. */
function focusFirstDocument(shell) {
  const trying = setInterval(() => {
    if (shell.currentWidget?.context) return clearInterval(trying);
    const shown = [...shell.widgets("main")].find((each) => each.isVisible && each.context?.isReady);
    if (shown && !document.querySelector(".jp-Dialog")) shell.activateById(shown.id);
  }, 300);
}

export async function plugins(course, shared) {
  const names = ["@jupyterlab/services", "@jupyterlab/coreutils", "@jupyterlab/docmanager", "@jupyterlab/apputils",
    "@jupyterlab/mainmenu", "@lumino/signaling", "@lumino/widgets"];
  const lab = Object.assign({}, ...(await Promise.all(names.map(shared))));
  const packed = await (await fetch(new URL(course.workbook, course.folder))).arrayBuffer();
  const shipped = await unzip(new Uint8Array(packed));
  // Mail programs rewrite links, "~" as "%7E" for one, and the work must be found all the same.
  const place = unescape(new URL("..", course.folder).pathname).replace(/\/+/g, "/");
  const store = await Store.open(`m5 ${place}`, shipped, course.editable, course.built_at).catch((error) => {
    throw Object.assign(error, { advice: NO_STORAGE });
  });
  const drive = new Drive(store, lab);
  const kernel = { pyodideUrl: new URL("worker.js", import.meta.url).href };
  lab.PageConfig.setOption("litePluginSettings", JSON.stringify({ "@jupyterlite/pyodide-kernel-extension:kernel": kernel }));
  document.head.append(Object.assign(document.createElement("link"), { rel: "stylesheet", href: new URL("style.css", import.meta.url) }));
  const notices = new Notices(store, lab);
  let documents;
  attendToKernels(store, course, Object.assign(notices, { beforeReading: () => documents.saveCode() }));

  return [
    { id: "m5:drive", autoStart: true, provides: lab.IDefaultDrive, activate: () => drive },
    {
      id: "m5:workbook",
      autoStart: true,
      requires: [lab.IDocumentManager, lab.IDocumentWidgetOpener, lab.IMainMenu],
      activate(app, manager, opener, menu) {
        documents = new Documents(app, manager, opener, drive, notices);
        const safekeeping = new Safekeeping({ app, lab, course, store, documents, notices });
        opener.opened.connect((_, widget) => widget.context.path === course.start && safekeeping.introduce(widget));
        offerNewNotebooks({ lab, course, drive, documents, opener });
        offerRestartOnInterrupt(app, lab);
        app.commands.addCommand("m5:desktop", {
          label: "Pobierz warsztat do instalacji na komputerze",
          execute: () => download(new URL(course.workbook, course.folder), "warsztat-m5.zip"),
        });
        menu.fileMenu.addGroup([{ command: "m5:desktop" }], 7);
        const isLinked = new URLSearchParams(location.search).has("path");
        app.restored.then(() => isLinked || documents.open.length || manager.openOrReveal(course.start));
        app.restored.then(() => focusFirstDocument(app.shell));
      },
    },
  ];
}

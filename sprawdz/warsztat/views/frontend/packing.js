// The line about the ZIP, the question before packing, and the download.

function packing(unsaved, refreshAll) {
  const ask = (action) => () => {
    unsaved.ask(action);
    refreshAll();
    (action === "download" ? download : pack).focus({ preventScroll: true });
  };
  const pack = button("Spakuj do oddania", ask("pack"));
  const download = button("", ask("download"));
  const [line, asked, outcome] = [h("div", { className: "zip", role: "status" }), h("div"), h("div", { className: "outcome" })];
  const question = h("div", { className: "card warn", role: "alert" }, asked, h("div", { className: "line" },
    button("Jeszcze nie", ask("cancel"), "main"), button("Spakuj mimo to", ask("pack_anyway"))));

  function save(message, [bytes]) {
    if (message.download && message.id === unsaved.request) saveZip(message.download, bytes); // every tab hears it
  }
  unsaved.model.on("msg:custom", save);

  function refresh() {
    const { package: zip, ...state } = unsaved.state;
    const isCurrent = zip.is_current && !unsaved.edits.size;
    line.textContent = line.title = zip.is_current && !isCurrent ? "ZIP nie ma ostatnich zmian. Spakuj pracę ponownie." : zip.line;
    line.className = `zip ${isCurrent ? "ok" : zip.exists ? "warn" : "off"}`;
    [pack.className, download.className] = isCurrent ? ["", "main"] : ["main", ""];
    download.textContent = isCurrent || !zip.exists ? "Pobierz ZIP" : "Pobierz nieaktualny ZIP";
    download.disabled = !zip.exists;
    asked.textContent = state.question;
    question.hidden = !state.question || unsaved.isWaiting;
    const waiting = `<div class="card off">Czekam na jądro… ${unsaved.isLate ? LATE_ADVICE : ""}</div>`;
    showHtml(outcome, unsaved.isWaiting ? waiting : state.outcome);
  }

  const controls = h("div", {},
    h("div", { className: "muted" }, "Przed spakowaniem zapisz notatnik (Ctrl+S), bo on też trafia do paczki."),
    h("div", { className: "line" }, pack, download), question, outcome);
  return { line, controls, pack, refresh };
}

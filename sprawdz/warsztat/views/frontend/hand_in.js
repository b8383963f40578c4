// Handing in, on its own in the notebook's last cell.

function render({ model, el }) {
  const unsaved = new Unsaved(model, refresh);
  const zip = packing(unsaved, refresh);
  const root = mount(el);
  const panel = h("div", {}, zip.line, zip.controls);
  const replaced = h("div", { className: "card off" }, "Ten panel jest już nieaktualny. Uruchom notatnik ponownie.");
  root.append(panel, replaced);

  function refresh() {
    unsaved.catchUp();
    [panel.hidden, replaced.hidden] = [unsaved.isClosed, !unsaved.isClosed];
    zip.refresh();
  }

  root.onpointerenter = () => unsaved.flush(); // the code may have been edited since
  unsaved.collect();
  refresh();
  unsaved.flush();
  return () => unsaved.close();
}

export default { render };

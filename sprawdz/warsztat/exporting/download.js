// One button that downloads the project, which the kernel packs on each click.

function render({ model, el }) {
  const { name } = model.get("content");
  const said = h("div");
  const waiting = h("span", { className: "muted", role: "status" });
  let request = null;

  function ask() {
    request = Math.random();
    waiting.textContent = `Pakuję… ${LATE_ADVICE}`;
    send(model, { id: request });
  }
  model.on("msg:custom", (message, [bytes]) => {
    if (message.id !== request) return; // every tab hears it
    [request, waiting.textContent] = [null, ""];
    if (bytes) saveZip(name, bytes);
  });

  const refresh = () => showHtml(said, model.get("state").said);
  model.on("change:state", refresh);
  refresh();
  mount(el).append(said, h("div", { className: "line" }, button(`Pobierz ${name}`, ask, "main"), waiting));
}

export default { render };

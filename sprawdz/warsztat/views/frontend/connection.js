// A panel for the fields of service.js alone.

function render({ model, el }) {
  const fields = serviceFields(model.get("content").address);
  const said = h("div", { className: "muted" }, "Potrzebne tylko w trybie openai. Klucz nie trafi do notatnika ani do żadnego pliku.");
  const root = mount(el);
  root.append(h("div", { className: "line" }, ...fields.labels, button("Użyj", submit, "main")), said);
  root.addEventListener("keydown", (event) => event.key === "Enter" && event.target.matches("input") && submit());

  function submit() {
    const service = fields.take(true);
    said.textContent = `Czekam na jądro… ${LATE_ADVICE}`;
    send(model, { id: Math.random(), service });
  }

  model.on("change:state", () => (said.textContent = model.get("state").said));
}

export default { render };

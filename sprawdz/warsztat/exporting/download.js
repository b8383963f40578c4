// One button that downloads a file which the kernel holds.

function render({ model, el }) {
  const { name } = model.get("content");
  const waiting = h("span", { className: "muted", role: "status" });
  let request = null;

  function ask() {
    request = Math.random();
    waiting.textContent = `Czekam na jądro… ${LATE_ADVICE}`;
    send(model, { id: request });
  }
  model.on("msg:custom", (message, [bytes]) => {
    if (message.id !== request) return; // every tab hears it
    waiting.textContent = "";
    saveZip(name, bytes);
  });
  mount(el).append(h("div", { className: "line" }, button(`Pobierz ${name}`, ask, "main"), waiting));
}

export default { render };

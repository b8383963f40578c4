// What every panel's script shares. It stands before that script, in the same module.

// A restarted kernel never answers an old panel, which cannot tell it from a busy one.
const LATE_ADVICE = "Jeśli to trwa, a żadna komórka nie pracuje, uruchom notatnik ponownie.";

/** An element. Strings become text; only `innerHTML`, which comes escaped from the kernel, is markup. */
function h(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function button(label, onclick, className = "") {
  return h("button", { type: "button", onclick, className }, label);
}

/** The panel's root. Keys typed in it never reach JupyterLab's shortcuts, apart from Ctrl+S. */
function mount(el) {
  const root = h("div", { className: "m5 m5-panel tex2jax_ignore mathjax_ignore" });
  root.addEventListener("keydown", (event) => {
    const saves = (event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "s";
    if (!saves) event.stopPropagation();
  });
  el.append(root);
  return root;
}

/** Sending fails once the kernel is gone, which the panels learn from the lack of an answer. */
function send(model, message) {
  try {
    model.send(message);
  } catch (error) {
    console.warn(error);
  }
}

function saveZip(name, bytes) {
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/zip" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Rewrites an element only if its content changed, so that what the reader unfolded stays open. */
function showHtml(element, html) {
  if (element.shown !== html) element.innerHTML = element.shown = html;
}

/** A list to choose from, with nothing chosen at first. `choices` are [value, label] pairs. */
function chooser(choices, onchange) {
  const options = [["", "– wybierz –"], ...choices].map(([value, label]) => h("option", { value }, label));
  return h("select", { onchange }, ...options);
}

// The marking tool's box for typing. While it is open, every key goes into it, and nothing else can be done.

const toNumber = (text) => Number(text.replace(",", ".").replace("−", "-").replace(" ", ""));

class Editor {
  /** `onChange` hears what is typed, and null once the box is closed. */
  constructor(onChange) {
    Object.assign(this, { onChange, element: h("div"), inputs: [] });
  }

  get isOpen() {
    return this.inputs.length > 0;
  }

  get values() {
    return this.inputs.map((each) => (each.type === "checkbox" ? each.checked : each.value));
  }

  /** `save` gets the fields' values, and returns a complaint if it cannot take them. */
  open(fields, save, typed = []) {
    this.inputs = fields.map(({ label, tag = "input", ...rest }, at) => h(tag, { ariaLabel: label, ...rest,
      ...(at in typed && { [rest.type === "checkbox" ? "checked" : "value"]: typed[at] }) }));
    this.complaint = h("div", { className: "muted" }, "Enter zapisuje, Esc anuluje.");
    const submit = () => {
      const problem = save(...this.values.map((each) => each.trim?.() ?? each));
      problem ? this.complain(problem) : this.close();
    };
    this.onKey = (event) => {
      if (event.key === "Escape") this.close();
      else if (event.key === "Enter" && !event.target.matches("button")) (event.preventDefault(), submit());
      else if (!this.element.contains(event.target)) this.focus();
    };
    this.element.replaceChildren(h("div", { className: "card info editor", oninput: () => this.onChange(this.values) },
      ...this.inputs.map((input, at) => h("label", { className: "field" }, `${fields[at].label} `, input)),
      h("div", { className: "line" }, button("Zapisz", submit, "main"), button("Anuluj", () => this.close())), this.complaint));
    this.onChange(this.values);
    this.focus();
    this.inputs[0].select();
  }

  focus() {
    this.inputs[0].focus({ preventScroll: true });
    this.element.scrollIntoView({ block: "nearest" });
  }

  complain(text) {
    this.complaint.replaceChildren(h("b", {}, text));
    if (!this.element.contains(document.activeElement)) this.focus();
  }

  close() {
    this.inputs = [];
    this.element.replaceChildren();
    this.onChange(null);
  }
}

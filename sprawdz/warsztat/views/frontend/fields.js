// The form's fields. Under each stands any text that collided with it, until the student settles that.

/** Both usually grew from one text, so the sentences that they begin with alike stand once. */
function joinTexts(own, other) {
  const [ours, theirs] = [own, other].map((text) => text.split(/(?<=[.!?]\s|\n)/));
  const parting = theirs.findIndex((sentence, place) => sentence.trim() !== ours[place]?.trim());
  return parting < 0 ? own : `${own}\n${theirs.slice(parting).join("")}`.trim();
}

class Fields {
  areas = [];
  collisions = [];

  constructor(unsaved, onChange) {
    Object.assign(this, { unsaved, onChange, content: unsaved.content });
  }

  write(key, name, text) {
    this.unsaved.write(key, name, text, this.content.cases.find((each) => each.id === key)?.result);
    this.onChange();
  }

  /** [place, text] of the unsettled rivals of a field, or of all the fields of `key`. */
  rivals(key, name) {
    const { rivals_key: rivals } = this.content;
    return Object.keys(this.unsaved.state.texts[rivals] ?? {})
      .filter((place) => place.startsWith(name ? `${key}/${name}/` : `${key}/`))
      .map((place) => [place, this.unsaved.textOf(rivals, place)]).filter(([, text]) => text);
  }

  /** { element, area }. With `choices` it is a list. */
  field(key, { name, label, prompt, choices }) {
    const changed = () => this.write(key, name, area.value);
    const area = choices ? chooser(choices, changed) : h("textarea", { placeholder: prompt, rows: 1, oninput: changed });
    Object.assign(area.dataset, { key, name });
    area.ariaLabel = label;
    this.areas.push(area);
    const join = choices ? null : joinTexts;
    const caption = h("div", { onclick: () => area.focus() }, label);
    return { area, element: h("div", { className: "field" }, caption, area, this.collision(key, name, area, { join })) };
  }

  /** The place for a field's rivals. `join` makes one text of two, where that makes sense. */
  collision(key, name, area, { join, describe = (text) => text }) {
    const element = h("div");
    const card = ([place, other]) => {
      const choice = (label, settle) => button(label, () => {
        this.write(key, name, settle(this.unsaved.textOf(key, name), other));
        this.write(this.content.rivals_key, place, "");
        area.focus({ preventScroll: true });
      });
      return h("div", { className: "card warn rival", role: "alert" },
        h("div", { className: "muted" }, "To pole zmieniono w dwóch miejscach. Druga wersja:"),
        h("div", { className: "text" }, describe(other)),
        h("div", { className: "line" }, join ? choice("Połącz obie", join) : "",
          choice("Zostaw tę z pola", (own) => own), choice("Weź drugą", () => other)));
    };
    this.collisions.push(() => {
      const rivals = this.rivals(key, name);
      if (element.shown !== JSON.stringify(rivals)) element.replaceChildren(...rivals.map(card));
      element.shown = JSON.stringify(rivals);
    });
    return element;
  }

  refresh() {
    for (const area of this.areas) {
      const text = this.unsaved.textOf(area.dataset.key, area.dataset.name);
      if (area.value !== text) area.value = text;
    }
    this.collisions.forEach((each) => each());
    this.grow();
  }

  grow() {
    for (const area of this.areas.filter((each) => each.offsetParent && !each.options)) {
      // Its parent keeps the height meanwhile, or the column would scroll.
      area.parentElement.style.minHeight = `${area.parentElement.offsetHeight}px`;
      area.style.height = "auto";
      area.style.height = `${area.scrollHeight + 2}px`;
      area.parentElement.style.minHeight = "";
    }
  }
}

// The chat. Messages wait here and go one at a time, so the field is always free to type in.

const COMMANDS = { "/sources": "Źródła", "/debug": "Diagnostyka", "/clear": "Nowa rozmowa" };
const PROMPT = "Napisz pytanie i naciśnij Enter";

function render({ model, el }) {
  const content = model.get("content");
  const state = () => model.get("state");
  const initial = state().settings;
  const waiting = []; // the first has been sent

  const mode = h("select", { onchange: refresh }, ...content.modes.map((each) => h("option", {}, each)));
  mode.value = initial.mode;
  const name = h("input", { value: initial.model, placeholder: "domyślny" });
  const topK = h("input", { type: "number", min: 1, max: content.max_top_k, value: initial.top_k });
  const threshold = h("input", { type: "number", min: 0, max: 1, step: 0.05, value: initial.similarity_threshold });
  const validate = h("input", { type: "checkbox", checked: initial.validate });
  const nameLabel = h("label", {}, "Model ", name);
  const service = serviceFields(content.address);
  const serviceBar = h("div", { className: "line" }, ...service.labels);
  const field = h("input", { className: "message" });
  field.addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && submit());
  const stop = Object.assign(button("Stop", interrupt), { hidden: !content.can_stop });
  const [transcript, pending] = [h("div"), h("div")];
  const log = h("div", { className: "log" }, transcript, pending);
  const root = mount(el);
  root.classList.add("m5-chat");
  root.append(
    h("div", { className: "bar-of-controls" }, h("label", {}, "Tryb ", mode), nameLabel, h("label", {}, "top_k ", topK),
      h("label", {}, "Próg ", threshold), h("label", {}, validate, " Walidacja (R7)")),
    serviceBar,
    log,
    h("div", { className: "bar-of-controls" }, field, button("Wyślij", submit, "main"), stop,
      ...Object.entries(COMMANDS).map(([command, label]) => button(label, () => enqueue(command)))));

  function submit() {
    const text = field.value;
    field.value = "";
    enqueue(text);
  }

  function enqueue(text) {
    const settings = { mode: mode.value, model: name.value, validate: validate.checked,
      top_k: Number(topK.value), similarity_threshold: Number(threshold.value) };
    const typed = mode.value === "openai" ? service.take() : null;
    waiting.push({ id: `${Date.now()}-${Math.random()}`, text, settings, service: typed, since: Date.now() });
    if (waiting.length === 1) send(model, waiting[0]);
    refresh();
    log.scrollTop = log.scrollHeight;
    field.focus({ preventScroll: true });
    root.scrollIntoView({ block: "nearest" });
  }

  // An answer that is taller than the log is shown from its question, or from as far up as its highlight allows.
  function showLastAnswer() {
    const answer = transcript.querySelector(".m5 > .card:last-child");
    if (!answer?.previousElementSibling?.matches(".asked")) return;
    const marks = answer.querySelectorAll("mark");
    const [first, last] = [marks[0], marks[marks.length - 1]];
    const top = (element) => element.getBoundingClientRect().top - log.getBoundingClientRect().top + log.scrollTop;
    const needed = first ? Math.min(top(first) - 8, top(last) + last.offsetHeight + 24 - log.clientHeight) : 0;
    log.scrollTop = Math.max(top(answer.previousElementSibling) - 6, needed);
  }

  function giveBack(texts) {
    field.value = [...texts, field.value].filter(Boolean).join(" ");
  }

  // A busy kernel reads no messages, so Stop is the notebook's own interrupt, and only while our turn runs.
  function interrupt() {
    giveBack(waiting.splice(1).map((each) => each.text));
    model.widget_manager?.kernel?.interrupt();
    field.focus();
  }

  function refresh() {
    const { finished, working, is_over: isOver } = state();
    const atEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 40;
    if (waiting.length && finished?.id === waiting[0].id) {
      const { text } = waiting.shift();
      if (finished.give_back) giveBack([text, ...waiting.splice(0).map((each) => each.text)]);
      if (waiting.length) send(model, Object.assign(waiting[0], { since: Date.now() }));
    }
    const isNew = transcript.shown !== state().transcript;
    showHtml(transcript, state().transcript);
    // After a reload of the page, only the kernel knows of the turn under way.
    const shown = waiting.length || !working ? waiting : [working];
    pending.replaceChildren(...shown.flatMap((each, place) => {
      const isRunning = working?.id === each.id;
      const step = isRunning ? working.step : place ? "Czeka w kolejce" : "Czekam na jądro";
      const seconds = place || !each.since ? "" : ` ${Math.floor((Date.now() - each.since) / 1000)} s`;
      const advice = !working && !place && Date.now() - each.since > 10_000 ? `. ${LATE_ADVICE}` : "";
      return [h("div", { className: "card info text question" }, each.text),
        h("div", { className: "card off" }, h("div", { className: "text draft" }, isRunning ? working.answer : ""),
          h("div", { className: "muted" }, `${step}…${seconds}${advice}`))];
    }));
    stop.disabled = !working;
    nameLabel.hidden = !content.live_modes.includes(mode.value);
    serviceBar.hidden = mode.value !== "openai";
    field.disabled = isOver;
    field.placeholder = isOver ? "Kliknij „Nowa rozmowa”, aby zacząć od nowa" : PROMPT;
    if (atEnd) log.scrollTop = log.scrollHeight;
    if (atEnd && isNew && !shown.length) showLastAnswer();
  }

  model.on("change:state", refresh);
  const clock = setInterval(() => waiting.length && refresh(), 1000);
  refresh();
  return () => clearInterval(clock);
}

export default { render };

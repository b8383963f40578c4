// The conversation lives in this tab, and goes to the server with every question.

const STORED = "docassist-rozmowa";
const SENT_TURNS = 20; // the assistant remembers no more
const SHOWN_TITLES = 12;
const NO_SERVER = "Serwer nie odpowiada. Sprawdź, czy serwer.py nadal działa, i wyślij pytanie ponownie.";

const [main, form, field, log, welcome, send, stop] = ["main", "form", "textarea", "#turns", "#welcome", "#send", "#stop"].map(
  (selector) => document.querySelector(selector),
);
let turns = JSON.parse(sessionStorage.getItem(STORED) ?? "[]");
let asking = null; // the AbortController of the question under way

/** An element. Strings become text; only an answer's `html`, which the server has escaped, is markup. */
function h(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const muted = (text) => h("p", { className: "muted" }, text);

function sourceView(source) {
  const summary = h("summary", {}, `[${source.number}] ${source.place ?? source.heading}`);
  return h("details", {}, summary, h("blockquote", {}, source.text, muted(source.chunk_id)));
}

function answerView({ html, notes, sources }) {
  const group = (title, listed) => (listed.length ? [muted(title), ...listed.map(sourceView)] : []);
  const cited = sources.filter((source) => source.is_cited);
  const others = sources.filter((source) => !source.is_cited);
  return [
    h("div", { innerHTML: html }),
    ...notes.map((note) => muted(`Uwaga: ${note}`)),
    ...group("Źródła", cited),
    ...group(cited.length ? "Inne znalezione fragmenty" : "Znalezione fragmenty", others),
  ];
}

/** Adds a question to the page, and returns the function that shows its reply. */
function addTurn(question) {
  const reply = h("div", { className: "reply" });
  const turn = h("article", {}, h("div", { className: "question" }, question), reply);
  welcome.hidden = true;
  log.append(turn);
  turn.scrollIntoView();
  return (...parts) => {
    const isFollowed = main.scrollHeight - main.scrollTop - main.clientHeight < 80;
    reply.replaceChildren(...parts);
    if (isFollowed) turn.scrollIntoView(); // a long answer is read from its beginning
  };
}

async function* jsonLines(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", piece; !(piece = await reader.read()).done; ) {
    const lines = (rest + piece.value).split("\n");
    rest = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

/** Resolves to `{answer}` or `{error}`. */
async function fetchAnswer(question, show, signal) {
  const messages = turns.slice(-SENT_TURNS).flatMap((turn) => [
    { role: "user", content: turn.question },
    { role: "assistant", content: turn.answer.content },
  ]);
  const body = JSON.stringify({ messages: [...messages, { role: "user", content: question }] });
  try {
    const response = await fetch("chat/turn", { method: "POST", headers: { "Content-Type": "application/json" }, body, signal });
    for await (const event of jsonLines(response)) {
      if (!event.step) return event;
      show(muted(`${event.step}…`), h("div", { className: "draft" }, event.draft));
    }
  } catch (error) {
    if (!signal.aborted) console.warn(error);
  }
  return { error: { message: signal.aborted ? "Zatrzymano." : NO_SERVER } };
}

function setAsking(controller) {
  asking = controller;
  [send.hidden, stop.hidden] = [Boolean(asking), !asking];
  field.focus();
}

async function ask(question) {
  const [show, conversation] = [addTurn(question), turns];
  show(muted("Szukam odpowiedzi…"));
  setAsking(new AbortController());
  const { answer, error } = await fetchAnswer(question, show, asking.signal);
  setAsking(null);
  if (conversation !== turns) return; // a new one was begun meanwhile
  if (error) {
    show(h("div", { className: "error", role: "alert" }, error.message));
    field.value ||= question;
    return;
  }
  show(...answerView(answer));
  turns.push({ question, answer });
  sessionStorage.setItem(STORED, JSON.stringify(turns));
}

form.onsubmit = (event) => {
  event.preventDefault();
  const question = field.value.trim();
  if (!question || asking) return;
  field.value = "";
  ask(question);
};
field.onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  form.requestSubmit();
};
stop.onclick = (event) => {
  if (event.detail < 2) asking?.abort(); // it stands where a double click on Wyślij ends
};
document.querySelector("#restart").onclick = () => {
  asking?.abort();
  turns = [];
  sessionStorage.removeItem(STORED);
  log.replaceChildren();
  welcome.hidden = false;
  field.focus();
};

for (const turn of turns) addTurn(turn.question)(...answerView(turn.answer));

const { description, titles } = await (await fetch("chat/about")).json();
const others = titles.length > SHOWN_TITLES ? [`i inne (razem ${titles.length})`] : [];
document.querySelector("#about").textContent = description;
document.querySelector("#titles").append(...[...titles.slice(0, SHOWN_TITLES), ...others].map((title) => h("li", {}, title)));

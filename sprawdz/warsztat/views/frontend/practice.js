// Practice puzzles. Nothing here is graded or stored, so it needs no kernel.

function render({ model, el }) {
  const { puzzles, diagnoses } = model.get("content");
  const results = new Map();
  const count = h("span", { className: "muted" }, "Te ćwiczenia nie są oceniane.");

  function feedback({ solution, pointers }, isRight, pointer) {
    const shown = pointers.filter(([name]) => solution.pointers.includes(name)).map(([, label]) => label);
    const [tone, verdict] = !isRight ? ["bad", `Nie. Właściwa diagnoza: ${solution.diagnosis}.`]
      : solution.pointers.includes(pointer) ? ["ok", "Dobrze."] : ["warn", "Diagnoza jest dobra, ale to wskazanie jej nie dowodzi."];
    return [tone, h("div", { className: `card feedback ${tone}` }, h("b", {}, verdict), ` ${solution.why}`,
      solution.also.length ? ` Uznajemy diagnozy: ${[solution.diagnosis, ...solution.also].join(", ")}.` : "",
      h("div", { className: "muted" }, `Dowodzi tego każde z tych wskazań: ${shown.join("; ")}.`),
      solution.recorded_from ? h("div", { className: "muted" }, `Tę odpowiedź napisał prawdziwy model (${solution.recorded_from}); pochodzi z nagrania.`) : "")];
  }

  const pages = puzzles.map((puzzle, place) => {
    const [diagnosis, pointer] = [diagnoses, puzzle.pointers].map((choices) => chooser(choices, refresh));
    unfold(diagnosis);
    diagnosis.ariaLabel = "Diagnoza";
    const [board, answer] = [puzzleBoard(puzzle, pointer), h("div", { role: "status" })];
    const check = button("Sprawdź", () => {
      const isRight = [puzzle.solution.diagnosis, ...puzzle.solution.also].includes(diagnosis.value);
      if (!results.has(place)) results.set(place, isRight);
      const [tone, card] = feedback(puzzle, isRight, pointer.value);
      answer.replaceChildren(card);
      page.tab.dataset.tone = tone;
      count.textContent = `Trafne diagnozy za pierwszym razem: ${[...results.values()].filter(Boolean).length} z ${results.size}`;
    }, "main");

    function refresh() {
      check.disabled = !diagnosis.value || !pointer.value;
      board.refresh();
      answer.replaceChildren();
    }

    const title = `Ćwiczenie ${place + 1}`;
    const pane = sides(board.element, h("b", {}, `${title} z ${puzzles.length}`), h("div", { innerHTML: puzzle.truth }),
      h("label", { className: "field" }, "Diagnoza", diagnosis),
      h("label", { className: "field" }, "Co tego dowodzi? Kliknij to w turze albo wybierz.", pointer),
      h("div", { className: "line" }, check), answer);
    const page = { group: "Ćwiczenia", label: `${place + 1}`, title, pane, first: diagnosis };
    refresh();
    return page;
  });
  mount(el).append(desk(pages, [count], () => {}).element);
}

export default { render };

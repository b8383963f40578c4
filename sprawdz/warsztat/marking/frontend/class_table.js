// The class as a sortable table, with what only the instructor can decide. A click on a name asks for that student's work.

const polish = (number) => (number === null ? "–" : String(Math.round(number * 100) / 100).replace(".", ","));

function classTable({ table, mistakes, missing, decisions }, askFor, decide) {
  const columns = [["name", "Student"], ["points", "Punkty"], ["grade", "Ocena"], ["automatic", "Automat"], ["to_review", "Czeka"], ["flags", "Do sprawdzenia"]];
  const body = h("tbody");
  const student = h("div", { className: "student column" },
    h("b", {}, "Błędne diagnozy: na następny wykład"), h("div", { innerHTML: mistakes }));
  let sorted = null;

  function fill() {
    const order = (a, b) => (typeof a === "string" ? a.localeCompare(b, "pl", { numeric: true }) : (a ?? -1e9) - (b ?? -1e9));
    const rows = sorted ? table.toSorted((a, b) => sorted.sign * order(a[sorted.column], b[sorted.column])) : table;
    body.replaceChildren(...rows.map((row) => h("tr", {}, h("td", {}, button(row.name, () => askFor(row.key), "link")),
      ...[{ pending: "czeka", ungraded: "nieoceniona" }[row.status] ?? polish(row.points), polish(row.grade), polish(row.automatic), row.to_review, row.flags]
        .map((each) => h("td", {}, each)))));
  }

  const headings = columns.map(([column, title]) => h("th", {}, button(`${title} ↕`, () => {
    sorted = { column, sign: sorted?.column === column ? -sorted.sign : 1 };
    fill();
  }, "link")));
  fill();
  const element = h("div", { className: "columns of-table" },
    h("div", { className: "column" },
      ...decisions.map(({ id, text, choices }) => h("div", { className: "card warn" }, text, h("div", { className: "line" },
        ...Object.entries(choices).map(([answer, meaning]) => button(meaning, () => decide(id, answer))),
        h("span", { className: "muted" }, `Inna odpowiedź: m5 ocen --odpowiedz ${id}=…`)))),
      missing ? h("div", { className: "card warn" }, h("b", {}, "Brak pracy: "), missing) : "",
      h("table", { className: "students" }, h("thead", {}, h("tr", {}, ...headings)), body)),
    student);
  return { element, student };
}

// The class as a sortable table. A click on a name asks for that student's code and reviews.

const polish = (number) => (number === null ? "–" : String(Math.round(number * 100) / 100).replace(".", ","));

function classTable({ table, mistakes, missing }, nameOf, askFor) {
  const columns = [["name", "Student"], ["points", "Punkty"], ["grade", "Ocena"], ["to_review", "Czeka na ocenę"], ["flags", "Do sprawdzenia"]];
  const body = h("tbody");
  const student = h("div", { className: "student" });
  let sorted = { column: "name", sign: 1 };

  function fill() {
    const { column, sign } = sorted;
    const order = (a, b) => (typeof a === "string" ? a.localeCompare(b, "pl") : (a ?? -1e9) - (b ?? -1e9));
    body.replaceChildren(...table.toSorted((a, b) => sign * order(a[column], b[column])).map((row) => h("tr", {},
      h("td", {}, button(nameOf(row.name, table.indexOf(row)), () => askFor(row.key), "link")),
      ...[row.points === null ? "nieoceniona" : polish(row.points), polish(row.grade), row.to_review, row.flags].map((each) => h("td", {}, each)))));
  }

  const headings = columns.map(([column, title]) => h("th", {}, button(`${title} ↕`, () => {
    sorted = { column, sign: sorted.column === column ? -sorted.sign : 1 };
    fill();
  }, "link")));
  fill();
  const element = h("div", {},
    missing.length ? h("div", { className: "card warn" }, h("b", {}, "Brak pracy: "), missing.join(", ")) : "",
    h("div", { className: "halves" },
      h("div", { className: "log" }, h("table", { className: "students" }, h("thead", {}, h("tr", {}, ...headings)), body)),
      h("div", { className: "log" }, h("b", {}, "Błędne diagnozy: na następny wykład"), h("div", { innerHTML: mistakes }))),
    student);
  return { element, student };
}

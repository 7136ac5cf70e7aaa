// Filters the rows of the HTML report. It only hides and shows what the page already holds.
const FIRST = 10;
const byId = (id) => document.getElementById(id);
const [form, option, search, count, more] = ["filter", "option", "search", "count", "more"].map(byId);
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const rows = [...document.querySelectorAll(".rows > li")].map((element) => ({
  element,
  place: folded(element.querySelector("bdi").textContent),
  text: folded(element.querySelector("h3").textContent + " " + element.querySelector(".text").textContent),
  mistakes: [...element.querySelectorAll("li")],
}));
const isChosen = (element) => !option.value || element.dataset.options.split(" ").includes(option.value);

function matches(row, query) {
  // "row 12" means that row, and not every row with a 12 in it.
  if (/^(row|line|item) \d+$/.test(query)) return row.place === query;
  const values = row.mistakes.filter(isChosen).flatMap((mistake) => [...mistake.querySelectorAll("bdi")]);
  const text = row.text + " " + folded(values.map((value) => value.textContent).join(" "));
  return query.split(/\s+/).every((word) => text.includes(word));
}

function show(limit) {
  const query = folded(search.value.trim());
  const found = rows.filter((row) => isChosen(row.element) && matches(row, query));
  const shown = new Set(found.slice(0, limit));
  for (const row of rows) {
    row.element.hidden = !shown.has(row);
    for (const mistake of row.mistakes) mistake.hidden = !isChosen(mistake);
  }
  const total = found.length.toLocaleString("en");
  count.textContent = found.length ? `Showing ${shown.size.toLocaleString("en")} of ${total}.` : "No row matches.";
  more.textContent = `Show all ${total}`;
  more.hidden = shown.size === found.length;
}

form.addEventListener("input", () => show(FIRST));
form.addEventListener("submit", (event) => event.preventDefault());
more.addEventListener("click", () => show(Infinity));
form.hidden = false;
show(FIRST);

"use strict";

const collator = new Intl.Collator("en", { numeric: true });

function sortKey(cell) {
  return "order" in cell.dataset ? Number(cell.dataset.order) : null;
}

// Cells without a value go last in both directions.
function sortRows(table, header) {
  const direction = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of table.tHead.rows[0].cells) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", direction === 1 ? "ascending" : "descending");

  const numeric = header.classList.contains("number");
  const entries = [...table.tBodies[0].rows].map((row) => {
    const cell = row.cells[header.cellIndex];
    return { row, key: numeric ? sortKey(cell) : cell.textContent || null };
  });
  entries.sort(({ key: left }, { key: right }) => {
    if (left === null || right === null) return (left === null) - (right === null);
    return direction * (numeric ? left - right : collator.compare(left, right));
  });
  for (const { row } of entries) table.tBodies[0].append(row);
}

function makeSortable(table) {
  for (const header of table.tHead.rows[0].cells) {
    const button = document.createElement("button");
    button.append(...header.childNodes);
    button.addEventListener("click", () => sortRows(table, header));
    header.append(button);
  }
}

// A row stays if it holds every word typed.
function makeFilterable(table, heading) {
  const rows = [...table.tBodies[0].rows].map((row) => ({
    row,
    text: [...row.cells].map((cell) => cell.textContent.toLowerCase()).join(" "),
  }));
  const count = document.createElement("output");
  const input = document.createElement("input");
  input.type = "search";
  input.placeholder = "Filter rows";
  input.setAttribute("aria-label", "Filter rows");
  const filter = () => {
    const words = input.value.toLowerCase().split(/\s+/);
    for (const { row, text } of rows) row.hidden = !words.every((word) => text.includes(word));
    count.value = `${rows.filter(({ row }) => !row.hidden).length} of ${rows.length} rows`;
  };
  input.addEventListener("input", filter);
  filter();
  heading.append(count, input);
}

// style.css hides the later rows of a folded table, but not on paper.
function makeFoldable(card, count) {
  const button = document.createElement("button");
  button.className = "more";
  const toggle = () => {
    button.textContent = card.classList.toggle("folded") ? `Show all ${count} rows` : "Show fewer";
  };
  button.addEventListener("click", toggle);
  toggle();
  card.append(button);
}

function stackWhatOverflows() {
  const tables = [...document.querySelectorAll("table")];
  for (const table of tables) table.classList.remove("stacked");
  const wide = tables.filter(({ parentElement: box }) => box.scrollWidth > box.clientWidth);
  for (const table of wide) table.classList.add("stacked");
}

for (const card of document.querySelectorAll(".table")) {
  const table = card.querySelector("table");
  const count = table.tBodies[0].rows.length;
  makeSortable(table);
  if (card.closest("[id^=Environment]")) continue;
  if (count > 5) makeFilterable(table, card.querySelector("header"));
  if (count > (matchMedia("(max-width: 700px)").matches ? 7 : 20)) makeFoldable(card, count);
}
stackWhatOverflows();
addEventListener("resize", stackWhatOverflows);

// The class's page: the search keeps the focus, and the arrows choose a cell.
"use strict";

const search = document.getElementById("search"), table = document.getElementById("class");
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const students = [...table.tBodies[0].rows].map((row) => ({ row, text: folded(`${row.textContent} ${row.dataset.ids}`) }));
const lessons = [...table.tHead.rows[0].cells].slice(1).filter((cell) => !cell.matches(".term"));
const choice = { rows: [], row: 0, lesson: Math.max(0, lessons.findLastIndex((cell) => cell.matches(".has-work"))) };

const chosenLink = () => choice.rows[choice.row]?.querySelectorAll("a")[choice.lesson];
const clamped = (at, count) => Math.max(0, Math.min(count - 1, at));

function move(down, right) {
  table.querySelector(".chosen")?.classList.remove("chosen");
  choice.row = clamped(choice.row + down, choice.rows.length);
  choice.lesson = clamped(choice.lesson + right, lessons.length);
  chosenLink()?.parentElement.classList.add("chosen");
  chosenLink()?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function filter() {
  const words = folded(search.value).split(/[\s,]+/);
  for (const { row, text } of students) row.hidden = !words.every((word) => text.includes(word));
  choice.rows = students.map(({ row }) => row).filter((row) => !row.hidden);
  choice.row = 0;
  document.getElementById("status").textContent = `${choice.rows.length} of ${students.length} students`;
  move(0, 0);
}

const KEYS = {
  ArrowDown: () => move(1, 0),
  ArrowUp: () => move(-1, 0),
  ArrowRight: () => move(0, 1),
  ArrowLeft: () => move(0, -1),
  Enter: () => chosenLink()?.click(),
};

search.oninput = filter;
search.onkeydown = (event) => {
  if (!KEYS[event.key] || event.isComposing || event.shiftKey || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  KEYS[event.key]();
};
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === search) return;
  event.preventDefault();
  search.select();
});
// A page that Back brings out of the browser's memory would show old marks.
addEventListener("pageshow", (event) => (event.persisted ? location.reload() : filter()));
filter();

// What opens over the screen: work, figures, the rubric's editor, comments, the log and the keys.

const KEYS = [
  ["1 to 9, 0", "Tick an item. 1 is full marks, and 0 is none."],
  ["Enter", "Go to the next answer that waits, or finish typing"],
  ["← →", "Go to the previous or the next answer"],
  ["[ ]", "Go to the previous or the next question"],
  ["q", "Choose a question, or the queue of held, changed and disputed work"],
  ["m", "Type a mark. Clear it to take the mark back."],
  ["c", "Write a comment. Shift+Enter starts a new line."],
  ["r", "Reuse a comment"],
  ["a, e", "Add an item, or edit the rubric"],
  ["u", "Undo"],
  ["k, t", "Keep a mark that is in doubt, or take the other: a marker's, or the automatic one"],
  ["w, f, g", "Show the student's work, the figure at full size, or the model answer"],
  ["↑ ↓", "Scroll a long answer"],
  ["i", "Mark a group one by one, or together again"],
  ...(share ? [["s", "Save your marks as a file, to send to the instructor"], ["o", "Load a file that you saved"]] : [["s, /", "Open this student, or the class"], ["n", "Show or hide names"], ["l", "Show the log"]]),
];

function openDialog(title, ...content) {
  $("dialog-title").textContent = title;
  $("dialog-body").replaceChildren(...content);
  if (!$("dialog").open) $("dialog").showModal();
  $("dialog-body").scrollTop = 0;
  $("dialog-body").focus();
}

const table = (rows) => element("table", {}, ...rows.map((row) => element("tr", {}, ...row.map((text) => element("td", {}, text)))));
const showKeys = () => openDialog("Keys", table(KEYS));

async function showWork() {
  const { question, answers, held } = unit(), { student } = held ?? answers[0];
  const sections = share ? share.work[student] : await ask("work", { student });
  const headings = sections.map((section) => element("h2", {}, section.title));
  const title = answers?.length > 1 ? `The work of the first of these ${answers.length}` : "Their work";
  openDialog(title, ...sections.flatMap((section, at) => (section.html ? [headings[at], markup(section.html)] : [])));
  // Open at the question's own code, or at the last code before it.
  const own = sections.findIndex((section) => section.cell === question?.answer_name);
  await Promise.allSettled([...$("dialog-body").querySelectorAll("img")].map((image) => image.decode()));
  headings[sections.findLastIndex((section, at) => section.html && at <= own)]?.scrollIntoView();
}

async function showLog() {
  const title = (id) => book.class.questions.find((question) => question.id === id)?.title ?? id;
  const rows = (await ask("log")).map((line) =>
    [line.time, line.marker, nameOf(line.student) || line.student || "everyone", title(line.question), line.before, "→", line.after]);
  openDialog("The latest changes", rows.length ? table(rows) : "Nothing has been changed yet.");
}

function reuseComment() {
  const { question } = unit(), counts = new Map();
  for (const [id, marks] of Object.entries(book.marks)) {
    for (const { comment } of Object.values(marks)) {
      if (comment) counts.set(comment, (counts.get(comment) ?? 0) + (id === question.id ? 1000 : 1));
    }
  }
  const comments = [...counts.keys()].sort((one, other) => counts.get(other) - counts.get(one));
  const list = element("div"), search = element("input", { placeholder: "Type to search; Enter takes the first", size: 50, ariaLabel: "Search" });
  const use = (comment) => {
    $("dialog").close();
    changeMarks((mark) => ({ ...mark, comment: joined(commentOn(unit().answers[0], mark), comment) }));
  };
  search.oninput = () => list.replaceChildren(...comments.filter((comment) => comment.toLowerCase().includes(search.value.toLowerCase()))
    .map((comment) => element("button", { className: "item", onclick: () => use(comment) }, comment)));
  search.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    list.firstChild?.click();
  };
  search.oninput();
  openDialog(comments.length ? "Reuse a comment" : "No comment has been written yet", element("p", {}, search), list);
  search.focus();
}

function editRubric(isAdding) {
  const { question } = unit(), before = rubricOf(question);
  const fresh = { id: newId(), points: -1, text: "" };
  const rows = [...before, fresh].map((item) => {
    const disabled = isInstructors(question, item);
    const points = element("input", { value: item.points, disabled, ariaLabel: "Points" });
    const text = element("input", { value: item.text, disabled, maxLength: 2000, ariaLabel: "Feedback", placeholder: "A sentence for the student" });
    return { id: item.id, points, text };
  });
  const problem = element("p", { role: "alert" });
  const form = element("form", {},
    element("p", {}, "−1 takes a point off full marks. +1 adds one to the mark that is there, or to 0. A change marks everyone who has the item again. To remove an item, clear its sentence."),
    ...rows.map((row) => element("div", { className: "row" }, row.points, row.text)),
    problem, element("button", { className: "main" }, element("kbd", {}, "Enter"), " Save"));
  form.onsubmit = (event) => {
    event.preventDefault();
    const after = rows.map((row) => ({ id: row.id, points: readNumber(row.points.value), text: row.text.value.trim() })).filter((item) => item.text);
    const isGone = (id) => before.some((item) => item.id === id) && !after.some((item) => item.id === id);
    if (after.some((item) => !(Math.abs(item.points) <= question.points))) {
      problem.textContent = `Give each item a number from −${question.points} to ${question.points}.`;
    } else if (Object.values(book.marks[question.id] ?? {}).some((mark) => mark.items.some(isGone))) {
      problem.textContent = "An item cannot be removed while an answer has it ticked.";
    } else {
      $("dialog").close();
      if (JSON.stringify(after) !== JSON.stringify(before)) act({ rubrics: [{ question: question.id, before, after }] });
      if (isAdding && after.at(-1)?.id === fresh.id) tick(fresh.id);
    }
  };
  openDialog(`The rubric of ${question.title}`, form);
  (isAdding ? rows.at(-1).text : rows.find((row) => !row.points.disabled).points).select();
}

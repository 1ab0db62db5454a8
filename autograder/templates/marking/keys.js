// What each key does.

const TYPING_PAUSE_MS = 1500;
const done = []; // steps that can be undone, each with where it was taken

let isScoreRefused = false; // so that a click on Next cannot carry the message away unread

function act(changes) {
  done.push({ step: save(changes), place: placeOf(unit()) });
  flash("");
}

function changeMarks(change) {
  const { question, answers } = unit();
  const after = change(markOf(question, answers[0])), shown = markKey(markOf(question, answers[0]));
  // A member of the group that someone else has marked since is left as they marked it.
  const marks = answers.filter((answer) => markKey(markOf(question, answer)) === shown).map((answer) =>
    ({ question: question.id, student: answer.student, version: answer.version, before: markOf(question, answer), after }));
  if (markKey(after) !== shown || needsWeighing(question, answers[0])) act({ marks });
}

const tick = (id) => changeMarks((mark) => withToggled(unit().question, mark, id, unit().answers[0].automatic));

function takeRival(at) {
  const { question, answers: [answer] } = unit(), rival = rivalsOf(question, answer)[at];
  if (rival) confirmMark((mark) => ({ ...rival.mark, comment: joined(commentOn(answer, mark), rival.mark.comment) || mark.comment }));
  else if (markOf(question, answer).unconfirmed && answer.automatic !== null) changeMarks((mark) => ({ ...NO_MARK, comment: mark.comment }));
}

function confirmMark(change) {
  const { question, answers } = unit();
  if (scoreOf(question, change(markOf(question, answers[0]))) > question.points) {
    flash("That mark is more than the question is now worth. Mark it afresh.");
  } else {
    changeMarks((mark) => ({ ...change(mark), unconfirmed: false }));
  }
}

function keep() {
  const { question, held } = unit();
  if (held?.version) {
    act({ holds: [{ student: held.student, version: held.version, is_accepted: !book.accepted.includes(held.student) }] });
  } else if (question) {
    confirmMark((mark) => mark);
  }
}

function undo() {
  const last = done.pop();
  if (!last) return flash("There is nothing to undo.");
  const stands = ({ question, student, after }) => markKey(book.marks[question]?.[student] ?? NO_MARK) === markKey(after);
  const isIntact = last.step.marks.every(stands)
    && last.step.rubrics.every(({ question, after }) => JSON.stringify(book.rubrics[question]) === JSON.stringify(after));
  if (isIntact) save(reversed(last.step));
  view.flash = isIntact ? "Undone." : "That was not undone, since it has been changed elsewhere.";
  go(last.place);
}

function move(by) {
  view.at = Math.max(0, Math.min(view.units.length - 1, view.at + by));
  flash("");
}

function moveOn() {
  const later = view.units.findIndex((some, at) => at > view.at && unitWaits(some));
  const isReviewing = view.list !== QUEUE && unit() && !unit().question.is_written && view.at + 1 < view.units.length;
  const next = later >= 0 ? later : isReviewing ? view.at + 1 : view.units.findIndex(unitWaits);
  if (next >= 0) return move(next - view.at);
  const list = firstWaitingList();
  if (!list) return flash(share ? "All is marked. Press s, and send the file to the instructor." : "All is marked. Press Ctrl-C in the terminal to finish.");
  view.flash = "";
  go({ list });
}

function turn(by) {
  view.flash = "";
  go({ list: lists().at((lists().indexOf(view.list) + by) % lists().length) });
}

// Returns whether what was typed is a mark. One that is not is never saved in part.
function commitScore() {
  const { question } = unit(), text = $("score").value.trim(), score = readNumber(text);
  if (text && !(score >= 0 && score <= question.points)) {
    flash(`“${text}” was not saved. Give a mark from 0 to ${question.points}.`);
    isScoreRefused = true;
    return false;
  }
  changeMarks((mark) => {
    if (!text) return { ...NO_MARK, comment: mark.comment };
    const items = mark.unconfirmed || [NONE, FULL].includes(String(mark.items)) ? [] : mark.items;
    return { ...mark, items, adjust: rounded(score - tickedScore(question, items)), unconfirmed: false };
  });
  return true;
}

function commitComment() {
  const comment = $("comment").value.trim();
  if (unit()?.question && comment !== commentOn(unit().answers[0], markOf(unit().question, unit().answers[0]))) changeMarks((mark) => ({ ...mark, comment }));
}

function dismiss() {
  const [first] = saving.refused.splice(0);
  if (!first) return;
  unstore("refused", "all");
  go({ list: first.change.question ?? QUEUE, question: first.change.question, student: first.change.student });
}

// In a tab of its own, so that this one keeps its place and what it can undo.
function openStudent() {
  const { question, answers, held } = unit(), { student } = held ?? answers[0];
  open(`${addressOf("student", { student: book.class.ids[student] })}#${encodeURIComponent(question?.answer_id ?? "")}`);
}

const IN_A_SHARE = {
  s: () => { saveMarksFile(); drawStatus(); },
  o: () => $("saved-file").click(),
};
const WHEN_SERVED = {
  s: () => unit() && openStudent(),
  "/": () => open(addressOf("class")),
  l: showLog,
  n: () => { view.showsNames = !view.showsNames; draw(); },
};
const ANYWHERE = {
  Enter: moveOn,
  ArrowRight: () => move(1),
  ArrowLeft: () => move(-1),
  ArrowDown: () => $("answer").scrollBy(0, 80),
  ArrowUp: () => $("answer").scrollBy(0, -80),
  "]": () => turn(1),
  "[": () => turn(-1),
  q: () => openDialog("Go to", ...[...$("questions").options].map(({ text, value: list }) =>
    element("button", { className: "item", onclick: () => { $("dialog").close(); view.flash = ""; go({ list }); } }, text))),
  u: undo,
  d: dismiss,
  "?": showKeys,
  k: () => unit() && keep(),
  w: () => unit() && showWork(),
  i: () => { view.isOneByOne = !view.isOneByOne; go(placeOf(unit())); },
  ...(share ? IN_A_SHARE : WHEN_SERVED),
};
const ON_AN_ANSWER = {
  m: () => $("score").select(),
  c: () => $("comment").focus(),
  r: reuseComment,
  a: () => editRubric(true),
  e: () => editRubric(false),
  t: () => takeRival(0),
  f: () => openDialog("Figure", ...unit().question.figures.map((src) => element("img", { src, alt: "The question's figure" }))),
  g: () => openDialog(modelAnswer(unit()).title, markup(modelAnswer(unit()).html)),
};

function actionFor(key) {
  const question = unit()?.question, item = question && itemsOf(question).find((each) => each.key === key);
  return book.class && (ANYWHERE[key] ?? (item ? () => tick(item.id) : question && ON_AN_ANSWER[key]));
}

const perform = async (action) => { try { await action(); } catch (error) { flash(error.message); } };

function keyInDialog(event) {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key], choices = [...$("dialog-body").querySelectorAll("button.item")];
  if (by && choices.length) {
    event.preventDefault();
    choices.at(Math.max(-1, choices.indexOf(document.activeElement) + by) % choices.length).focus();
  } else if ("wfgl?".includes(event.key) && event.target.tagName !== "INPUT") {
    $("dialog").close();
  }
}

function keyInField(event) {
  if (event.key !== "Escape" && (event.key !== "Enter" || event.shiftKey || event.isComposing)) return;
  event.preventDefault();
  if (event.target === $("score") && event.key === "Escape") $("score").value = scoreOf(unit().question, markOf(unit().question, unit().answers[0])) ?? "";
  else if (event.target === $("score") && !commitScore()) return $("score").select();
  $("answer").focus();
}

addEventListener("pointerdown", () => (isScoreRefused = false));

addEventListener("keydown", (event) => {
  isScoreRefused = false;
  if ($("dialog").open) return keyInDialog(event);
  if (event.defaultPrevented) return; // the key has just closed a dialog, and does nothing more
  if (isEditing()) return keyInField(event);
  const key = (event.ctrlKey || event.metaKey) && event.key === "z" ? "u" : event.key;
  // AltGr, which some keyboards need for [ and ], arrives as Ctrl and Alt together.
  const isBrowsers = key === event.key && (event.metaKey || event.ctrlKey !== event.altKey) && !"[]".includes(key);
  const isControls = event.target.tagName === "SELECT" || (event.target.tagName === "BUTTON" && key === "Enter");
  const action = !isBrowsers && !isControls && actionFor(key.length === 1 ? key.toLowerCase() : key);
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || key.startsWith("Arrow")) perform(action);
});

addEventListener("click", (event) => {
  const action = actionFor(event.target.closest("[data-key]")?.dataset.key);
  if (action && isScoreRefused) return $("score").focus();
  // So that the next Enter moves on, and does not press this button again.
  if (!isEditing() && event.target.closest("button")) $("answer").focus();
  if (action) perform(action);
});

let pause;
$("comment").oninput = () => { clearTimeout(pause); pause = setTimeout(commitComment, TYPING_PAUSE_MS); };
$("comment").onblur = () => { clearTimeout(pause); commitComment(); };
addEventListener("beforeunload", () => document.activeElement.blur());
$("score").onchange = () => {
  if (readNumber($("score").value) !== scoreOf(unit().question, markOf(unit().question, unit().answers[0]))) commitScore();
};
$("questions").onchange = () => { const list = $("questions").value; $("answer").focus(); view.flash = ""; go({ list }); };
$("saved-file").onchange = () => perform(async () => {
  const [file] = $("saved-file").files;
  if (file) await loadMarksFile(file).finally(() => ($("saved-file").value = ""));
});
$("close").onclick = () => $("dialog").close();
$("dialog").onclose = () => isEditing() || $("answer").focus();
startSaving();

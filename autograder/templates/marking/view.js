// Draws the screen. Only HTML that the server has sanitised goes through `markup`; all else is text.

const QUEUE = "queue";
// A unit is what one keystroke marks: {question, answers}, or {held} for a held submission.
const view = { list: "", units: [], at: 0, showsNames: false, isOneByOne: false, flash: "", drawn: null, listed: "" };

const unit = () => view.units[view.at];
const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const signed = (points) => (points > 0 ? `+${points}` : String(points).replace("-", "−"));
const nameOf = (student) => (view.showsNames && book.class.names[student]) || "";
const isEditing = () => $("dialog").open || [$("score"), $("comment")].includes(document.activeElement);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function markup(html) {
  const made = element("div", { innerHTML: html });
  for (const image of made.querySelectorAll("img[data-picture]")) image.src = share.pictures[image.dataset.picture];
  for (const link of made.querySelectorAll("a")) link.target = "_blank";
  return made;
}

function keyButton(key, ...children) {
  const button = element("button", {}, element("kbd", {}, key), " ", ...children);
  button.dataset.key = key;
  return button;
}

function unitsOf(list) {
  if (list === QUEUE) {
    const changed = book.class.questions.flatMap((question) =>
      question.answers.filter((answer) => needsWeighing(question, answer)).map((answer) => ({ question, answers: [answer] })));
    return [...changed, ...book.class.held.map((held) => ({ held }))];
  }
  const question = book.class.questions.find((each) => each.id === list), groups = new Map();
  for (const answer of question?.answers ?? []) {
    const isAlone = view.isOneByOne || needsWeighing(question, answer);
    const key = isAlone ? answer.student : answer.group + markKey(markOf(question, answer)) + answer.old_comment;
    if (!groups.has(key)) groups.set(key, { question, answers: [] });
    groups.get(key).answers.push(answer);
  }
  return [...groups.values()];
}

const unitWaits = ({ question, answers, held }) =>
  held ? Boolean(held.version) && !book.accepted.includes(held.student) : answers.some((answer) => isWaiting(question, answer));

const idsOf = (isWritten) => book.class.questions.filter((question) => question.is_written === isWritten).map((question) => question.id);
const lists = () => [...idsOf(true), ...(share ? [] : [QUEUE]), ...idsOf(false)];
const placeOf = (some) => ({ list: view.list, question: some?.question?.id, student: (some?.held ?? some?.answers[0])?.student });

// Opens a list at one student's answer, or else at the first that waits.
function go({ list, question, student }) {
  view.list = lists().includes(list) ? list : lists()[0];
  view.units = unitsOf(view.list);
  const holds = (some) => some.question?.id === question && (some.answers ?? [some.held]).some((a) => a.student === student);
  const wanted = view.units.findIndex(holds);
  view.at = wanted >= 0 ? wanted : Math.max(0, view.units.findIndex(unitWaits));
  draw();
}

const firstWaitingList = () => lists().find((list) => unitsOf(list).some(unitWaits));
const begin = () => go({ list: firstWaitingList() });

function showNewClass() {
  const version = unit()?.answers?.[0].version;
  go(placeOf(unit()));
  flash(version === unit()?.answers?.[0].version ? "The class has been graded again, or changed elsewhere." : "The answer on screen has just changed. Read it again.");
}

// A group is split once someone else has marked a part of it.
function showNewMarks() {
  const isMixed = ({ question, answers = [] }) => new Set(answers.map((answer) => markKey(markOf(question, answer)))).size > 1;
  if (view.units.some(isMixed)) go(placeOf(unit()));
  else draw();
}

function flash(text) {
  view.flash = text;
  draw();
}

function draw() {
  const now = unit(), question = now?.question;
  drawHeader();
  if (view.drawn?.question !== question || !question) drawQuestion(question);
  if (view.drawn !== now || !question) drawGuide(now ?? {});
  $("notice").replaceChildren(...[view.flash, ...(question ? notices(now) : [])].filter(Boolean).map((what) => element("div", {}, what)));
  if (question && view.drawn !== now) drawAnswers(now);
  if (question) drawMark(now);
  else drawHeld(now?.held);
  for (const id of ["scoring", "tools", "comment"]) $(id).hidden = !question;
  view.drawn = now;
  drawStatus();
}

function drawHeader() {
  const options = book.class.questions.map((question) => {
    const waiting = question.answers.filter((answer) => isWaiting(question, answer)).length;
    const state = waiting ? `${waiting} to mark` : question.is_written ? "done" : `${question.answers.length} to review`;
    return new Option(`${state} · ${question.title}`, question.id);
  });
  if (!share) options.splice(lists().indexOf(QUEUE), 0, new Option(`${unitsOf(QUEUE).filter(unitWaits).length} waiting · Held, changed and disputed`, QUEUE));
  // Replacing the options would close the list under someone who is choosing.
  if (document.activeElement !== $("questions")) $("questions").replaceChildren(...options);
  $("questions").value = view.list;
  const size = (units) => units.reduce((sum, some) => sum + (some.answers?.length ?? 1), 0);
  const all = size(view.units), done = all - size(view.units.filter(unitWaits));
  Object.assign($("progress"), { max: all || 1, value: done });
  $("count").textContent = `${done} / ${all}`;
}

function drawQuestion(question) {
  const { title = "", prompt = "", figures = [] } = question ?? {};
  $("prompt").replaceChildren(element("h1", {}, title), markup(prompt));
  $("figures").replaceChildren(...figures.map((src) => element("img", { src, alt: "The question's figure" })));
  $(figures.length ? "middle" : "asked").append($("guide"));
}

// In an assignment, each student's table has answers of its own.
function modelAnswer({ question, answers }) {
  const [{ key }] = answers, isShared = answers.every((answer) => answer.key === key);
  const whose = !key ? "" : isShared ? ", for their table" : ", for the first one's table (i shows each)";
  return { title: `Model answer${whose}`, html: key || question.model_answer || question.guide };
}

function drawGuide({ question, answers }) {
  $("guide").hidden = !question?.guide;
  if (!question) return;
  const model = modelAnswer({ question, answers });
  const button = !question.is_code && model.html !== question.guide ? keyButton("g", "Model answer") : "";
  const { title, html } = question.is_code ? model : { title: "Marking guide ", html: question.guide };
  $("guide").replaceChildren(element("h2", {}, title, button), markup(html));
}

function drawAnswers({ question, answers }) {
  const [first] = answers, distinct = [...new Set(answers.map((answer) => answer.html))];
  const rival = rivalsOf(question, first).find((each) => each.html && each.html !== first.html);
  const earlier = rival ?? (markOf(question, first).unconfirmed ? first.earlier : null);
  const shown = (question.is_written ? distinct.slice(0, 1) : distinct).flatMap((html, at) => [at ? element("hr") : "", markup(html)]);
  const side = (title, ...content) => element("div", {}, element("h2", {}, title), ...content);
  const pair = earlier && element("div", { className: "pair" }, side("As it was marked", markup(earlier.html)), side("Now", ...shown));
  $("answer").replaceChildren(...(pair ? [pair] : shown));
  $("answer").scrollTop = 0;
}

function notices({ question, answers: [first] }) {
  const mark = markOf(question, first), rivals = rivalsOf(question, first);
  const found = first.heading ? [markup(first.heading)] : [];
  if (mark.unconfirmed) {
    const why = rivals.some((rival) => rival.version === first.version) ? "Markers disagree."
      : first.earlier ? "The answer, or code that it rests on, changed after it was marked." : "This mark awaits confirming, as when its points change.";
    const score = scoreOf(question, mark), isAutomatic = first.automatic !== null;
    const both = isAutomatic ? ` It was given ${score ?? "no mark"} by hand, and now gets ${first.automatic} of ${question.points} automatically.` : "";
    const take = isAutomatic && !rivals.length ? [" or ", keyButton("t", `take the ${first.automatic}`)] : [];
    found.push(element("span", {}, `${why}${both} Mark it afresh, or `, keyButton("k", `keep the ${score ?? "comment"}`), ...take));
  }
  if (mark.comment !== commentOn(first, mark)) {
    const remove = element("button", { onclick: () => changeMarks((now) => ({ ...now, comment: "" })) }, "Remove it");
    found.push(element("span", {}, `A comment on their earlier answer, which they are shown as such until you write another: “${mark.comment}” `, remove));
  }
  rivals.forEach((rival, at) => {
    const ticks = rubricOf(question).filter((item) => rival.mark.items.includes(item.id)).map((item) => item.text);
    const given = `${rival.marker} gave ${scoreOf(question, rival.mark) ?? "no mark"} of ${rival.points}${rival.version === first.version ? "" : ", before the work or its points changed"}.`;
    const button = at ? element("button", {}, "Take it") : keyButton("t", "Take it");
    if (at) button.onclick = () => takeRival(at);
    found.push(element("span", {}, [given, ...ticks, rival.mark.comment, ""].join(" "), button));
  });
  if (rivals.length && !mark.unconfirmed && mark.adjust !== null) found.push(keyButton("k", `Keep the ${scoreOf(question, mark)}`));
  return found;
}

function itemsOf(question) {
  const own = rubricOf(question).map((item, at) => ({ ...item, key: at < 8 ? String(at + 2) : "", shown: signed(item.points) }));
  return [{ id: FULL, key: "1", shown: question.points, text: "Full marks" }, ...own, { id: NONE, key: "0", shown: 0, text: "No marks" }];
}

function drawMark({ question, answers }) {
  const [first] = answers, mark = markOf(question, first);
  const together = answers.length > 1 ? ` · ${answers.length} students, marked as one` : "";
  const names = answers.slice(0, 3).map((answer) => nameOf(answer.student)).filter(Boolean).join(", ");
  $("who").textContent = `Answer ${view.at + 1} of ${view.units.length}${together}${names && ` · ${names}${answers[3] ? "…" : ""}`}`;
  if (document.activeElement !== $("score")) $("score").value = scoreOf(question, mark) ?? "";
  if (document.activeElement !== $("comment")) $("comment").value = commentOn(first, mark);
  $("score").placeholder = first.automatic ?? "–";
  $("points").textContent = `/ ${question.points}`;
  const adjusted = mark.items.length && mark.adjust ? `adjusted by ${signed(mark.adjust)}` : "";
  const automatic = first.automatic === null ? "" : `automatic: ${first.automatic}`;
  $("source").textContent = [adjusted, automatic, first.extra ? `${first.extra} extra` : ""].filter(Boolean).join(", ")
    || (mark.items.includes(NONE) && mark.items.length > 1 ? "Counted up from 0" : "Tick what the answer lacks");
  // Buttons that were replaced between a press and its release would lose the click.
  const items = itemsOf(question), listed = JSON.stringify(items);
  if (view.listed !== listed) $("items").replaceChildren(...items.map(itemButton));
  view.listed = listed;
  items.forEach((item, at) => ($("items").children[at].ariaPressed = mark.items.includes(item.id)));
}

function itemButton(item) {
  const words = element("span", {}, item.text.replace(/`|\*\*|(?<!\w)\*(?=\w)|(?<=\w)\*(?!\w)/g, ""));
  return element("button", { className: "item", onclick: () => tick(item.id) }, element("kbd", {}, item.key || "·"), element("b", {}, item.shown), words);
}

function drawHeld(held) {
  view.listed = "";
  $("who").textContent = held ? `${held.version ? "Held" : "Not graded"} · ${nameOf(held.student) || "press n for the name"}` : "Nothing here needs marking.";
  $("answer").replaceChildren(...(held?.reasons ?? []).map((reason) => element("p", {}, reason)));
  const button = keyButton("k", "Let the mark stand");
  button.className = "item";
  button.ariaPressed = book.accepted.includes(held?.student);
  const advice = held?.version
    ? "Their total stays blank until you do. To change one of their marks, press s."
    : "Grade another file of theirs, or press s to choose an attempt or to give a total.";
  $("items").replaceChildren(...(held ? [held.version ? button : "", element("p", { className: "quiet" }, advice)] : []));
}

function refusalInWords({ change, why }) {
  const question = book.class.questions.find((each) => each.id === change.question);
  const what = question && change.after.items ? `${question.title}, ${scoreOf(question, change.after) ?? "no mark"} ${change.after.comment}` : "a change";
  return `NOT SAVED: ${what.trim()}. ${why}`;
}

function drawStatus() {
  const unsaved = saving.pending.length;
  const isSent = share && stored("sent")[0] === unsaved;
  $("status").textContent = share
    ? `${share.marker}: ${!unsaved ? "nothing marked yet" : isSent ? "saved to a file" : "kept in this browser, not yet in a file"}`
    : unsaved ? `Saving ${plural(unsaved, "change")}…` : "Saved";
  const kept = saving.storageFailure ? "Keep this page open." : "This browser keeps your work, and will try again.";
  const alarms = saving.refused.map(refusalInWords);
  if (saving.failure) alarms.unshift(`${unsaved ? `NOT SAVED: ${plural(unsaved, "change")}. ${kept} ` : ""}${saving.failure}`);
  if (share && saving.storageFailure) alarms.unshift("This browser cannot keep your marks. Press s before you close it.");
  $("alarm").hidden = !alarms.length;
  $("alarm-text").textContent = [...new Set(alarms)].join("\n");
  $("alarm-action").textContent = "Dismiss, and show it";
  $("alarm-action").parentElement.hidden = !saving.refused.length;
}

// What the page knows: the class, its marks, and the arithmetic of a rubric.

const share = JSON.parse(document.getElementById("share").textContent); // null when served
const NO_MARK = { items: [], adjust: null, comment: "", unconfirmed: false };
const FULL = "full", NONE = "none";

const book = { class: null, marks: {}, rubrics: {}, rivals: {}, accepted: [] };

const rounded = (number) => Math.round(number * 1e4) / 1e4;
const within = (score, points) => rounded(Math.max(0, Math.min(points, score)));
const markOf = (question, answer) => book.marks[question.id]?.[answer.student] ?? NO_MARK;
// One that was written on an earlier answer is shown apart, and is never added to.
const commentOn = (answer, mark) => (mark.comment === answer.old_comment ? "" : mark.comment);
const rubricOf = (question) => book.rubrics[question.id] ?? [];
const rivalsOf = (question, answer) => book.rivals[question.id]?.[answer.student] ?? [];
const markKey = (mark) => JSON.stringify([mark.items, mark.adjust, mark.comment, mark.unconfirmed]);

function tickedScore(question, items) {
  if (!items.length) return 0;
  const ticked = rubricOf(question).filter((item) => items.includes(item.id));
  return within(ticked.reduce((sum, item) => sum + item.points, items.includes(NONE) ? 0 : question.points), question.points);
}

function scoreOf(question, mark) {
  if (!mark.items.length) return mark.adjust;
  const score = tickedScore(question, mark.items) + mark.adjust;
  return mark.unconfirmed ? rounded(score) : within(score, question.points);
}

const needsWeighing = (question, answer) =>
  markOf(question, answer).unconfirmed || rivalsOf(question, answer).length > 0;

const isWaiting = (question, answer) =>
  needsWeighing(question, answer) || (markOf(question, answer).adjust === null && answer.automatic === null);

// Items that begin with the same word in bold are levels of one criterion, and exclude each other.
function withToggled(question, mark, id, automatic) {
  const itemOf = (of) => rubricOf(question).find((item) => item.id === of);
  const label = (of) => itemOf(of)?.text.match(/^\*\*[^*]+:\*\*/)?.[0];
  const adds = (of) => itemOf(of)?.points > 0;
  const present = mark.unconfirmed ? NO_MARK : mark;
  const marked = (items, adjust) => ({ ...mark, items: items.sort(), adjust: items.length ? adjust : null, unconfirmed: false });
  if (id === FULL || id === NONE) return marked(String(present.items) === id ? [] : [id], 0);
  const others = present.items.filter((of) => of !== id && !(label(id) && label(id) === label(of)));
  const items = present.items.includes(id) ? others : [...others, id];
  // An item that adds points adds them to the mark that is there, and never to full marks by default.
  if (adds(id)) return marked(present.items.length ? items : [NONE, id], present.adjust ?? automatic ?? 0);
  if (items.some(adds)) return marked(items, present.adjust);
  return marked(items.filter((of) => of !== FULL && of !== NONE), 0);
}

// Neither writer's words are lost, and none are said twice.
function joined(comment, other) {
  if (comment.includes(other)) return comment;
  return other.includes(comment) ? other : `${comment}\n\n${other}`;
}

// "1,5" and "1.5" are the same. Anything else is NaN, and never a part of what was typed.
function readNumber(text) {
  const plain = text.trim().replace(",", ".").replace(/[−–]/, "-");
  return /^[-+]?(\d+\.?\d*|\.\d+)$/.test(plain) ? Number(plain) : NaN;
}

function applyStep(step) {
  for (const change of step.rubrics) book.rubrics[change.question] = change.after;
  for (const change of step.marks) {
    (book.marks[change.question] ??= {})[change.student] = change.after;
    if (change.after.adjust !== null && !change.after.unconfirmed) delete book.rivals[change.question]?.[change.student];
  }
  for (const change of step.holds) {
    book.accepted = book.accepted.filter((student) => student !== change.student);
    if (change.is_accepted) book.accepted.push(change.student);
  }
}

function reversed(step) {
  const swapped = (change) => ({ ...change, before: change.after, after: change.before });
  const holds = step.holds.map((change) => ({ ...change, is_accepted: !change.is_accepted }));
  return { rubrics: step.rubrics.map(swapped), marks: step.marks.map(swapped), holds };
}

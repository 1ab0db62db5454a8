// Keeps every step in the browser until the server has it. A marker's own page keeps them for good.

const POLL_MS = 2000, MOST_FILE_BYTES = 20 * 2 ** 20;
const saving = { pending: [], refused: [], failure: "", storageFailure: "", isBusy: false, lastTime: 0 };

const storePrefix = () => `pca-course/${book.class.id}/${share?.share ?? ""}/`;

function inStorage(use) {
  try {
    return use(localStorage);
  } catch (error) {
    saving.storageFailure = error.message;
  }
}

function stored(kind) {
  const read = (storage) => Object.keys(storage).filter((key) => key.startsWith(storePrefix() + kind)).sort()
    .map((key) => JSON.parse(storage.getItem(key)));
  return inStorage(read) ?? [];
}

// Each step has a key of its own, so that two tabs cannot overwrite each other's.
const store = (kind, id, value) => inStorage((storage) => storage.setItem(`${storePrefix()}${kind}/${id}`, JSON.stringify(value)));
const unstore = (kind, id) => inStorage((storage) => storage.removeItem(`${storePrefix()}${kind}/${id}`));

function newId() {
  saving.lastTime = Math.max(Date.now(), saving.lastTime + 1);
  return `${saving.lastTime}-${Math.random().toString(36).slice(2, 10)}`;
}

function save(changes) {
  const step = { rubrics: [], marks: [], holds: [], ...changes, id: newId() };
  saving.pending.push(step);
  store("step", step.id, step);
  applyStep(step);
  if (!share) setTimeout(sync);
  return step;
}

async function sync() {
  if (saving.isBusy) return;
  saving.isBusy = true;
  const steps = [...saving.pending];
  try {
    const reply = await ask("sync", {}, { steps, stamp: book.class?.stamp ?? "" });
    saving.failure = "";
    saving.pending = saving.pending.slice(steps.length);
    saving.refused.push(...reply.refused);
    if (reply.refused.length) store("refused", "all", saving.refused);
    for (const step of steps) unstore("step", step.id);
    // What is being typed must be compared with what its writer saw, and not with something newer.
    if (!isEditing()) take(reply);
  } catch (error) {
    saving.failure = error.message;
  }
  saving.isBusy = false;
  drawStatus();
  if (saving.pending.length && !saving.failure) sync();
}

function take(reply) {
  const isFirst = !book.class, seen = JSON.stringify([book.marks, book.rubrics, book.rivals, book.accepted]);
  Object.assign(book, { marks: reply.marks, rubrics: reply.rubrics, rivals: reply.rivals ?? {}, accepted: reply.accepted ?? [] });
  book.class = reply.class ?? book.class;
  if (isFirst) [saving.pending, saving.refused] = [stored("step"), stored("refused").flat()];
  saving.pending.forEach(applyStep);
  if (isFirst) begin();
  else if (reply.class) showNewClass();
  else if (seen !== JSON.stringify([book.marks, book.rubrics, book.rivals, book.accepted])) showNewMarks();
}

function takeShare() {
  if (book.class) saving.pending = stored("step");
  take({ ...structuredClone({ marks: share.marks, rubrics: share.rubrics }), class: book.class ? undefined : share.class });
}

function download(name, value) {
  const blob = new Blob([JSON.stringify(value)], { type: "application/json" });
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name }).click();
}

function saveMarksFile() {
  const touched = new Set(saving.pending.flatMap((step) => step.marks.map((change) => `${change.question}/${change.student}`)));
  const marks = book.class.questions.flatMap((question) => question.answers
    .filter((answer) => touched.has(`${question.id}/${answer.student}`))
    .map((answer) => ({
      question: question.id, student: answer.student, version: answer.version,
      before: share.marks[question.id][answer.student], after: markOf(question, answer),
    })));
  const isUsed = (question, item) => marks.some((change) => change.question === question.id && change.after.items.includes(item.id));
  const rubrics = Object.fromEntries(book.class.questions.map((question) =>
    [question.id, rubricOf(question).filter((item) => !isInstructors(question, item) || isUsed(question, item))]));
  download(`${lesson}-${share.marker}-marks.json`, { lesson, marker: share.marker, share: share.share, saved: Date.now() / 1000, rubrics, marks });
  store("sent", "last", saving.pending.length);
}

const isItem = (item) => typeof item.id === "string" && Number.isFinite(item.points) && typeof item.text === "string";
const isMark = (mark) => mark.items.every((id) => typeof id === "string") && typeof mark.comment === "string"
  && (mark.adjust === null || Number.isFinite(mark.adjust)) && typeof mark.unconfirmed === "boolean";

async function readMarksFile(file) {
  try {
    const sent = file.size <= MOST_FILE_BYTES && JSON.parse(await file.text());
    const isWhole = Number.isFinite(sent.saved) && sent.marks.every((change) => isMark(change.after));
    if (isWhole && Object.values(sent.rubrics).every((items) => items.every(isItem))) return sent;
  } catch {
    // Whatever is wrong with it, the advice is the same.
  }
  throw new Error(`${file.name} is not a file of marks, or is cut short. Choose the one that “Save my marks” wrote.`);
}

// A browser may keep progress by the page's path, and so lose it when the page is moved.
async function loadMarksFile(file) {
  const sent = await readMarksFile(file);
  if (sent.share !== share.share) throw new Error(`${file.name} was saved from another page. Load it in that one.`);
  const since = saving.pending.filter((step) => (step.madeAt ?? parseInt(step.id)) > sent.saved * 1000);
  const isNewerHere = (kind, question, student) =>
    since.some((step) => step[kind].some((change) => change.question === question && change.student === student));
  const rubrics = [], marks = [];
  for (const question of book.class.questions) {
    const before = rubricOf(question), items = new Map(before.map((item) => [item.id, item]));
    for (const item of sent.rubrics[question.id] ?? []) {
      if (!items.has(item.id) || !isNewerHere("rubrics", question.id)) items.set(item.id, item);
    }
    const after = [...items.values()];
    if (JSON.stringify(after) !== JSON.stringify(before)) rubrics.push({ question: question.id, before, after });
    for (const answer of question.answers) {
      const change = sent.marks.find((each) => each.question === question.id && each.student === answer.student);
      if (change && !isNewerHere("marks", question.id, answer.student)) marks.push({ ...change, before: markOf(question, answer) });
    }
  }
  act({ rubrics, marks, madeAt: sent.saved * 1000 });
  const newer = sent.marks.length - marks.length;
  view.flash = `Loaded ${plural(marks.length, "mark")}.${newer ? ` Kept ${newer} that you have changed since.` : ""}`;
  begin();
}

// Markers share these items, so one marker's page cannot edit them.
const isInstructors = (question, item) => Boolean(share?.rubrics[question.id].some((own) => own.id === item.id));

function startSaving() {
  addEventListener("beforeunload", (event) => {
    if (saving.pending.length && (!share || saving.storageFailure)) event.preventDefault();
  });
  if (share) {
    addEventListener("storage", takeShare); // from another tab
    takeShare();
  } else {
    setInterval(() => (saving.pending.length || !document.hidden) && sync(), POLL_MS);
    sync();
  }
}

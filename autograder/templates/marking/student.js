// A student's page. The server draws it, and sends its parts again after each change.

const student = $("student").dataset.student;
const SEARCH_POLL_MS = 500;
const GRADING_PATIENCE_MS = 600000; // choosing an attempt runs the student's notebook

// Requests go one at a time, so that each key acts on what the one before it left.
let queue = Promise.resolve(), unsent = 0, refusals = 0;
const later = (work) => (queue = queue.then(work).catch((error) => alarm(error.message)));

function alarm(text) {
  $("alarm").hidden = !text;
  $("alarm-text").textContent = text;
}

const servedAs = new WeakMap(); // each part's HTML, before anything was typed or opened in it
const partsIn = (root) => [...root.querySelectorAll("[data-part]")];
const remember = (root) => partsIn(root).forEach((part) => servedAs.set(part, part.outerHTML));
const exercises = (root = document) => [...root.querySelectorAll(".exercise")];
const idsIn = (root) => String(exercises(root).map((exercise) => exercise.id));

const fieldsIn = (root) => [...root.querySelectorAll("input, textarea")];
const entered = (field) => (field.type === "checkbox" ? "checked" : "value");
const savedAs = new WeakMap(); // what each field held when its form was last saved
const isTypedIn = (field) =>
  field[entered(field)] !== (savedAs.get(field) ?? (field.type === "checkbox" ? field.defaultChecked : field.defaultValue));

// Typing carries on in the new part, as its next letter would otherwise be taken for a command.
function replacePart(old, part) {
  const focused = document.activeElement, hadFocus = old.contains(focused);
  const twinOf = (field) => fieldsIn(part).find((each) => each.name === field.name && each.form.dataset.target === field.form.dataset.target);
  for (const field of fieldsIn(old).filter(isTypedIn)) Object.assign(twinOf(field) ?? {}, { [entered(field)]: field[entered(field)] });
  const twin = fieldsIn(old).includes(focused) && twinOf(focused), { selectionStart, selectionEnd } = focused;
  old.replaceWith(part);
  if (hadFocus) (twin || part).focus({ preventScroll: true });
  if (twin && selectionStart !== null) twin.setSelectionRange(selectionStart, selectionEnd);
}

function showParts(html) {
  const fresh = Object.assign(document.createElement("div"), { innerHTML: html });
  const keepsExercises = idsIn(fresh) === idsIn(document) && exercises().length > 0;
  remember(fresh);
  for (const part of partsIn(fresh)) {
    const old = $(part.id);
    if (!old || (part.id === "answers" && keepsExercises)) continue;
    if (servedAs.get(old) !== servedAs.get(part)) replacePart(old, part);
  }
  choose(chosen());
}

async function showEvidence() {
  await later(async () => showParts((await ask("parts", { student })).html));
  if (!$("evidence").matches("[data-pending]") || !$("alarm").hidden) return;
  while (await ask("searching")) await new Promise((resume) => setTimeout(resume, SEARCH_POLL_MS));
  await showEvidence();
}

const watchEvidence = () => $("evidence").matches("[data-pending]") && showEvidence().catch((error) => alarm(error.message));

async function send(change, said, fields = []) {
  $("status").textContent = change.setting === "attempt" ? "Grading…" : "Saving…";
  const sent = fields.map((field) => field[entered(field)]);
  const reply = await ask("change", { student }, change, GRADING_PATIENCE_MS).catch((error) => ({ refused: error.message }));
  if (reply.refused) refusals += 1;
  else fields.forEach((field, at) => savedAs.set(field, sent[at]));
  if (reply.html) showParts(reply.html);
  $("status").textContent = reply.refused ? "" : said;
  alarm(reply.refused ? `NOT SAVED. ${reply.refused}` : reply.warning);
  if (reply.html) watchEvidence();
}

function submit(pressed, button) {
  if (pressed.ariaBusy && !fieldsIn(pressed).some(isTypedIn)) return; // a double click
  const { setting, target } = pressed.dataset, typedIn = document.activeElement.name, refusedBefore = refusals;
  // A change that is still on its way may replace the form.
  const form = () => [...document.forms].find(({ dataset }) => dataset.setting === setting && dataset.target === target) ?? pressed;
  pressed.ariaBusy = "true";
  unsent += 1;
  $("status").textContent = "Saving…";
  document.activeElement.blur();
  later(async () => {
    const fields = { ...Object.fromEntries(new FormData(form())), ...(button?.name && { [button.name]: button.value }) };
    // After a refusal, nothing more is sent until that has been read.
    if (refusals === refusedBefore) await send({ ...form().dataset, fields }, "Saved", fieldsIn(form()));
    pressed.ariaBusy = null;
    unsent -= 1;
    if (refusals > refusedBefore && document.activeElement === document.body) fieldsIn(form()).find((each) => each.name === typedIn)?.focus();
  });
}

function undo(number) {
  $("status").textContent = "Saving…";
  later(() => {
    const wanted = number ?? document.querySelector("[data-undo]")?.dataset.undo;
    return wanted ? send({ undo: wanted }, "Undone") : ($("status").textContent = "There is nothing to undo");
  });
}

let chosenId = decodeURIComponent(location.hash.slice(1));
const chosen = () => exercises().find((exercise) => exercise.id === chosenId);

function choose(exercise) {
  chosenId = exercise?.id;
  for (const each of exercises()) each.classList.toggle("chosen", each === exercise);
}

function goTo(exercise) {
  choose(exercise);
  exercise?.focus({ preventScroll: true });
  exercise?.scrollIntoView();
}

function step(by, isWanted = () => true) {
  const all = exercises(), at = all.indexOf(chosen());
  const onward = by > 0 ? all.slice(at + 1) : all.slice(0, Math.max(0, at)).reverse();
  goTo(onward.find(isWanted) ?? chosen());
}

function typeIn(selector) {
  if (!chosen()) step(1);
  const field = chosen()?.querySelector(selector);
  field?.focus();
  if (field?.tagName === "INPUT") field.select();
  else field?.setSelectionRange(field.value.length, field.value.length);
}

function turn(by) {
  const option = $("lessons").options[$("lessons").selectedIndex + by];
  if (option) later(() => location.assign(option.value));
}

// A button then takes Enter, so that no stray letter can excuse anyone.
function reach(key) {
  const control = document.querySelector(`[data-key="${key}"]`);
  control?.focus();
  control?.select?.();
}

const KEYS = {
  j: () => step(1),
  k: () => step(-1),
  n: () => step(1, (exercise) => exercise.matches(".is-short")),
  m: () => typeIn("input.number"),
  c: () => typeIn("textarea"),
  w: () => { $("notebook").focus({ preventScroll: true }); $("notebook").scrollIntoView(); },
  u: () => undo(),
  "[": () => turn(-1),
  "]": () => turn(1),
  "/": () => later(() => $("to-class").click()),
  ...Object.fromEntries([..."aetgxh"].map((key) => [key, () => reach(key)])),
};

function keyInField(event) {
  if (event.key === "Escape") event.target.blur();
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || !event.target.form) return;
  event.preventDefault();
  event.target.form.requestSubmit();
}

addEventListener("keydown", (event) => {
  if (event.target.matches("input, textarea, select")) return keyInField(event);
  // AltGr, which some keyboards need for [ and ], arrives as Ctrl and Alt together.
  const isBrowsers = (event.metaKey || event.ctrlKey !== event.altKey) && !"[]".includes(event.key);
  if (isBrowsers || !KEYS[event.key]) return;
  event.preventDefault();
  if (!event.repeat || "jk".includes(event.key)) KEYS[event.key]();
});

addEventListener("submit", (event) => {
  event.preventDefault();
  submit(event.target, event.submitter);
});

addEventListener("click", (event) => {
  if (event.target.dataset.undo) undo(event.target.dataset.undo);
  // A link in a student's text must not replace this page.
  const link = event.target.closest("a");
  if (link && link.origin !== location.origin) link.target = "_blank";
});

addEventListener("focusin", (event) => event.target.closest?.(".exercise") && choose(event.target.closest(".exercise")));

// A tick moves the mark by its points, from full marks if it takes some off and there is no mark yet.
addEventListener("change", ({ target }) => {
  if (target === $("lessons")) return turn(0);
  if (!target.matches(".tick input")) return;
  const score = target.closest(".row").querySelector("input.number"), most = Number(score.dataset.points);
  const points = Number(target.dataset.points), present = parseFloat(score.value.replace(",", ".") || score.placeholder);
  const from = Number.isNaN(present) ? (points < 0 ? most : 0) : present;
  score.value = Math.round(Math.max(0, Math.min(most, from + (target.checked ? points : -points))) * 1e4) / 1e4;
});

addEventListener("beforeunload", (event) => {
  if (unsent || fieldsIn(document).some(isTypedIn)) event.preventDefault();
});
addEventListener("pageshow", (event) => event.persisted && location.reload());

remember(document);
if (chosen()) goTo(chosen());
watchEvidence();

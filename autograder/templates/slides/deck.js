// Moves through the deck, fits it to the window, and shows the speaker's notes.
const slides = [...document.querySelectorAll("section")];
const SMALLEST_TEXT = 22, SMALLEST_TITLE = 28, NOTED_HEIGHT = 0.62;
let now = 0, speaker = null;

function overflows(part) {
  const wide = [part, ...part.querySelectorAll(".text, .text > *")];
  return wide.some((each) => each.scrollWidth > each.clientWidth + 1)
    || (part.tagName === "MAIN" && part.scrollHeight > part.clientHeight + 1);
}

// Returns whether the part now fits.
function shrinkToFit(part, smallest) {
  let size = parseInt(getComputedStyle(part).fontSize);
  while (overflows(part) && size > smallest) part.style.fontSize = `${--size}px`;
  return !overflows(part);
}

// A browser may break a line between a formula and the full stop that follows it.
function joinPunctuation() {
  for (const formula of document.querySelectorAll("math:not([display=block])")) {
    const after = formula.nextSibling;
    if (after?.nodeType !== Node.TEXT_NODE || !/^[.,:;?)]/.test(after.data)) continue;
    const unbroken = document.createElement("span");
    unbroken.style.whiteSpace = "nowrap";
    formula.before(unbroken);
    after.splitText(1);
    unbroken.append(formula, after);
  }
}

function fitSlides() {
  joinPunctuation();
  const tooFull = [];
  slides.forEach((slide, at) => {
    const title = slide.querySelector("h1");
    if (!shrinkToFit(title, SMALLEST_TITLE)) title.style.whiteSpace = "normal";
    if (!shrinkToFit(slide.querySelector("main"), SMALLEST_TEXT)) tooFull.push(at + 1);
  });
  const notice = document.getElementById("too-full");
  notice.hidden = !tooFull.length;
  notice.textContent = `Too full to show whole: slide ${tooFull.join(", ")}. Shorten or split it.`;
  document.body.dataset.tooFull = tooFull.join(" ");
}

// The parts of a slide that appear one at a time, after the first. The exercises come last.
function stepsOf(slide) {
  const parts = ":scope.steps .text > :not(ul, ol), :scope.steps .text > :is(ul, ol) > li";
  return [...[...slide.querySelectorAll(parts)].slice(1), ...slide.querySelectorAll(".hand-over")];
}

// Takes one step, or else goes to the next slide. Going back, a slide is shown whole.
function move(by) {
  const steps = stepsOf(slides[now]);
  const hidden = (step) => step.classList.contains("to-come");
  const step = by > 0 ? steps.find(hidden) : steps.findLast((each) => !hidden(each));
  if (step) return step.classList.toggle("to-come");
  for (const each of slides[now + by] ? stepsOf(slides[now + by]) : []) {
    each.classList.toggle("to-come", by > 0);
  }
  show(now + by);
}

function show(number) {
  now = Math.max(0, Math.min(slides.length - 1, number));
  slides.forEach((slide, at) => slide.classList.toggle("now", at === now));
  const height = innerHeight * (document.body.classList.contains("noted") ? NOTED_HEIGHT : 1);
  document.body.style.setProperty("--scale", Math.min(innerWidth / 1280, height / 720));
  history.replaceState(null, "", `#${now + 1}`);
  if (speaker && !speaker.closed) {
    const title = (at) => slides[at]?.querySelector("h1").innerHTML ?? "the end";
    speaker.document.body.innerHTML = `<h2>${now + 1}. ${title(now)}</h2>
      ${slides[now].nextElementSibling.innerHTML}<hr><p>Next: ${title(now + 1)}</p>`;
  }
}

function openSpeakersWindow() {
  speaker = open("", "notes", "width=700,height=700");
  if (!speaker) return document.body.classList.add("noted");
  speaker.document.body.style.cssText = "font: 20px/1.45 system-ui, sans-serif; margin: 1.5em";
  speaker.onkeydown = onKey;
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  if (key === "n") document.body.classList.toggle("noted");
  if (key === "s") openSpeakersWindow();
  if (key === "f") document.documentElement.requestFullscreen();
  const by = {
    arrowright: 1, arrowdown: 1, pagedown: 1, " ": 1, arrowleft: -1, arrowup: -1, pageup: -1,
  }[key];
  if (by) move(by);
  else show({ home: 0, end: slides.length - 1 }[key] ?? now);
}

// An interactive picture that has the focus passes on the keys that are not for it.
function onKeyFromPicture({ source, data }) {
  const frame = [...document.querySelectorAll("iframe")].find((each) => each.contentWindow === source);
  if (!frame) return;
  frame.blur();
  focus();
  onKey({ key: data.key });
}

const showAddressed = () => show((parseInt(location.hash.slice(1)) || 1) - 1);
for (const slide of slides) {
  slide.onclick = (event) => {
    if (getSelection().isCollapsed) move(event.clientX < innerWidth / 4 ? -1 : 1);
  };
}
onload = () => document.fonts.ready.then(fitSlides);
onkeydown = onKey;
onmessage = onKeyFromPicture;
onresize = () => show(now);
onhashchange = showAddressed;
showAddressed();

// The mouse, touch and the keyboard; buttons and switches; and the numbers beside a plot.
const ARROW_KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const GLIDE_MILLISECONDS = 700;

// Strings among the children become text, so a name is never read as HTML.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const addControl = (control) => document.getElementById("controls").append(control);
const paragraph = (...words) => element("p", {}, ...words);
const showReadout = (...parts) => document.getElementById("readout").replaceChildren(...parts);

function addButton(name, onclick) {
  addControl(element("button", { onclick }, name));
}

function addSwitch(name, checked, onChange) {
  const box = element("input", { type: "checkbox", checked });
  box.onchange = () => onChange(box.checked);
  addControl(element("label", {}, box, name));
  return box;
}

function addMenu(name, choices, onChange) {
  const menu = element("select", {}, ...choices.map((choice) => element("option", {}, choice)));
  menu.setAttribute("aria-label", name);
  menu.onchange = () => onChange(menu.selectedIndex);
  addControl(element("label", {}, name, menu));
  return menu;
}

// Each row has a `style`, and `cells` of which the first names it.
function table(headings, rows) {
  const heading = (text, scope) => element("th", { scope, title: text }, text);
  const body = rows.map(({ style, cells: [name, ...values] }) =>
    element("tr", { className: style }, heading(name, "row"),
      ...values.map((value) => element("td", {}, value))));
  const head = element("tr", {}, ...headings.map((text) => heading(text, "col")));
  return element("table", {}, element("thead", {}, head), element("tbody", {}, ...body));
}

// A bar and a table that show how the total variance divides in two.
function varianceSplit(names, first, total) {
  const row = (name, value, style) =>
    ({ style, cells: [name, rounded(value, total), percent(total ? value / total : 0)] });
  const filled = element("div", { style: `width: ${100 * first / total}%` });
  const rows = [
    row(names[0], first, "first"), row(names[1], total - first, "second"), row("Total", total, ""),
  ];
  return [element("div", { className: "bar" }, filled), table(["", "Variance", "Share"], rows)];
}

// Calls `step` with a fraction that eases from 0 to 1. A new glide first completes the last.
let glide = null;
function startGlide(step) {
  finishGlide();
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return step(1);
  const started = performance.now();
  const frame = () => {
    const fraction = (performance.now() - started) / GLIDE_MILLISECONDS;
    if (fraction >= 1) return finishGlide();
    step((1 - Math.cos(Math.PI * fraction)) / 2);
    glide.request = requestAnimationFrame(frame);
  };
  glide = { step, request: requestAnimationFrame(frame) };
}

function finishGlide() {
  if (!glide) return;
  cancelAnimationFrame(glide.request);
  glide.step(1);
  glide = null;
}

// `onPress` gets the pointer's pixels, and returns what to call as it moves, if anything.
// `onArrow` gets a step across and up, which Shift makes five times as long.
function operate(plot, { onPress, onArrow }) {
  const { svg } = plot;
  svg.setAttribute("tabindex", 0);
  svg.setAttribute("role", "application");
  const pixelsOf = (event) => {
    const box = svg.getBoundingClientRect();
    return [event.clientX - box.left, event.clientY - box.top];
  };
  svg.onpointerdown = (press) => {
    if (!press.isPrimary || press.button) return;
    finishGlide();
    svg.setPointerCapture(press.pointerId);
    const onMove = onPress(pixelsOf(press));
    svg.onpointermove = (move) => {
      if (move.isPrimary && move.buttons) onMove?.(pixelsOf(move));
    };
  };
  svg.onlostpointercapture = (event) => {
    if (event.isPrimary) svg.onpointermove = null;
  };
  svg.onkeydown = (event) => {
    if (!(event.key in ARROW_KEYS) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    finishGlide();
    onArrow(times(ARROW_KEYS[event.key], event.shiftKey ? 5 : 1));
  };
}

// After a drag the keys still belong to the deck. After Tab, all but these are the picture's.
function passKeysToDeck() {
  const alwaysPassed = ["PageUp", "PageDown", "Escape"];
  let cameByPointer = false;
  addEventListener("pointerdown", () => { cameByPointer = true; }, true);
  addEventListener("keyup", (event) => {
    if (event.key === "Tab") cameByPointer = false;
  });
  addEventListener("keydown", (event) => {
    if (event.key === "Tab" || event.ctrlKey || event.metaKey || event.altKey) return;
    if (!cameByPointer && !alwaysPassed.includes(event.key)) return;
    event.preventDefault();
    event.stopPropagation();
    parent.postMessage({ key: event.key }, "*");
  }, true);
}

// Draws now, and whenever a plot changes size, as it does when a hidden notebook is shown.
function start(hint, draw) {
  document.getElementById("hint").textContent = hint;
  if (IS_ON_SLIDE) passKeysToDeck();
  draw();
  const observer = new ResizeObserver(() => draw());
  for (const plot of document.querySelectorAll(".plot")) observer.observe(plot);
}

// Pick a point in a biplot, and see its values read off the arrows, beside the true ones.
const ORIGIN = [0, 0];
const { points, variables } = given;
const longest = Math.max(...variables.map(({ arrow }) => norm(arrow)));
const enlargement = 0.8 * Math.max(...points.map(norm)) / longest;
const tips = variables.map(({ arrow }) => times(arrow, enlargement));

const plot = new Plot("main",
  "A biplot. Left and right keys choose a point. Up and down keys choose an arrow.");

const unitOf = (variable) => (given.scaled ? variable.sd : 1);
const readOff = (variable, point) => variable.mean + unitOf(variable) * dot(point, variable.arrow);

// The place on a variable's line at which this value is read.
function placeOf(variable, value) {
  const { arrow } = variable;
  return times(arrow, (value - variable.mean) / unitOf(variable) / dot(arrow, arrow));
}

function showValues(row, chosen) {
  const rows = variables.map((variable) => {
    const values = [readOff(variable, points[row]), variable.values[row]];
    const written = values.map((value) => rounded(value, variable.sd / 3, 2));
    const inPlane = `${fixed(100 * variable.inPlane, 0)}%`;
    const style = variable === chosen ? "first" : "";
    return { style, cells: [variable.name, ...written, inPlane] };
  });
  showReadout(
    paragraph(element("b", {}, given.rows[row])),
    table(["", "● Read", "○ True", "Shown"], rows),
    element("p", { className: "soft" }, "Shown: the share of its variance that is in this plane."),
  );
}

// Extends an arrow into a ruler in the variable's own units, and reads the point off it.
function drawRuler(variable, row) {
  const direction = times(variable.arrow, 1 / norm(variable.arrow));
  const end = plot.lineThrough(ORIGIN, direction, "first thin");
  const start = times(direction, -plot.stepsToEdge(ORIGIN, times(direction, -1)));
  const [low, high] = [start, end].map((place) => readOff(variable, times(place, 0.92)));
  const pixels = norm(minus(end, start)) * plot.zoom[0];
  const side = times([direction[1], -direction[0]], 0.3 * EM / plot.zoom[0]);
  for (const { value, text } of ticks(low, high, pixels / (3 * EM))) {
    const place = placeOf(variable, value);
    plot.line(minus(place, side), plus(place, side), "first thin");
    plot.label(place, minus(place, side), text, "first tick");
  }
  const foot = placeOf(variable, readOff(variable, points[row]));
  plot.line(points[row], foot, "ink dashed");
  plot.circle(foot, 0.35 * EM, "first read");
  plot.circle(placeOf(variable, variable.values[row]), 0.5 * EM, "first ring true");
}

function draw() {
  const row = rowMenu.selectedIndex;
  const chosen = variables[arrowMenu.selectedIndex];
  showValues(row, chosen);

  plot.begin(ORIGIN, times(extentOf([...points, ...tips]), 1.2));
  plot.axes(given.axes);
  plot.dots(points, "dot faint");
  const styles = variables.map((variable) => (variable === chosen ? "first" : "soft"));
  tips.forEach((tip, at) => plot.arrow(ORIGIN, tip, styles[at]));
  // An arrow of no length has no direction to read along.
  if (norm(chosen.arrow)) drawRuler(chosen, row);
  // No name may cover a tip, or the chosen point.
  for (const place of [...tips, points[row]]) {
    const [x, y] = plot.toPixels(place);
    plot.labels.push({ x, y, half: 0 });
  }
  tips.forEach((tip, at) => plot.label(tip, ORIGIN, variables[at].name, styles[at]));
  plot.circle(points[row], 0.4 * EM, "ink chosen");
  plot.label(points[row], ORIGIN, given.rows[row], "ink");
}

function stepThrough(menu, by) {
  menu.selectedIndex = ((menu.selectedIndex + by) % menu.length + menu.length) % menu.length;
}

const rowMenu = addMenu("Point", given.rows, draw);
const arrowMenu = addMenu("Arrow", variables.map(({ name }) => name), draw);
rowMenu.selectedIndex = given.row;

function pickPoint(pixels) {
  rowMenu.selectedIndex = plot.nearest(points, pixels).at;
  draw();
}

operate(plot, {
  onPress(pixels) {
    const tip = plot.nearest(tips, pixels);
    if (tip.distance < Math.min(plot.nearest(points, pixels).distance, 1.5 * EM)) {
      arrowMenu.selectedIndex = tip.at;
      draw();
      return null;
    }
    pickPoint(pixels);
    return pickPoint;
  },
  onArrow([across, up]) {
    stepThrough(rowMenu, across);
    stepThrough(arrowMenu, -up);
    draw();
  },
});
start("Pick a point, and an arrow's tip. Read where the dashes meet its line.", draw);

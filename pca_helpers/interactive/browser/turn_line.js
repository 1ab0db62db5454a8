// Turn a line through the centre of a cloud, and see the variance that it keeps and loses.
const points = given.scaled ? standardised(given.points) : given.points;
const centre = centreOf(points);
const centred = points.map((point) => minus(point, centre));
const radius = Math.max(...centred.map(norm));
const total = totalVariance(points);
const bestAngle = Math.atan2(given.loadings[0][1], given.loadings[0][0]) / DEGREE;

const plot = new Plot("main", "The points, projected onto a line. Arrow keys turn the line.");
const curvePlot = new Plot("#side", "The variance kept, at each angle that has been tried");

let angle = given.angle; // in degrees, from 0 to 360
const tried = new Map(); // the variance kept at each whole degree that the line has passed

const directionAt = (degrees) => [Math.cos(degrees * DEGREE), Math.sin(degrees * DEGREE)];
const keptAt = (degrees) => varianceAlong(centred, directionAt(degrees));
const onCircle = (degrees) => (degrees === 360 ? 360 : (degrees % 360 + 360) % 360);

function turnTo(degrees) {
  const [low, high] = [Math.min(angle, degrees), Math.max(angle, degrees)];
  for (let passed = Math.ceil(low); passed <= high; passed++) {
    if (!tried.has(onCircle(passed))) tried.set(onCircle(passed), keptAt(passed));
  }
  angle = onCircle(degrees);
  draw();
}

function draw() {
  const direction = directionAt(angle);
  const written = direction.map((part) => fixed(part, 2)).join(", ");
  slider.value = angle;
  showReadout(
    paragraph(`${fixed(angle, Number.isInteger(angle) ? 0 : 1)}°: direction (${written})`),
    ...varianceSplit(["Kept", "Lost"], keptAt(angle), total),
  );

  plot.begin(centre, [1.15 * radius, 1.15 * radius]);
  plot.axes(axisNames(given.scaled));
  if (given.arrows) drawProduct(direction);
  else drawProjections(direction);
  const handle = plus(centre, times(direction, 1.06 * radius));
  plot.circle(handle, 0.35 * EM, "first");
  plot.circle(handle, 0.7 * EM, "ring first");

  const quarters = [0, 90, 180, 270, 360].map((value) => ({ value, text: `${value}°` }));
  curvePlot.begin([195, 0.53 * total], [215, 0.57 * total], { isTrueToScale: false });
  curvePlot.axes(["Angle", "Kept"], quarters);
  for (const point of tried) curvePlot.circle(point, 1.5, "first");
  curvePlot.line([angle, 0], [angle, keptAt(angle)], "first");
  curvePlot.line([angle, keptAt(angle)], [angle, total], "second");
  curvePlot.circle([angle, keptAt(angle)], 0.35 * EM, "first");
}

function drawProjections(direction) {
  const feet = centred.map((point) => plus(centre, times(direction, dot(point, direction))));
  points.forEach((point, at) => plot.line(point, feet[at], "second thin faint"));
  plot.lineThrough(centre, direction, "first thin");
  plot.dots(points);
  plot.dots(feet, "first", 0.8);
}

// The arrows v and Rv, enlarged alike. Rv is at most twice as long as v.
function drawProduct(direction) {
  const columns = columnsOf(points);
  const product = columns.map((a) => dot(columns.map((b) => covariance(a, b)), direction));
  const [v, rv] = [direction, product].map((arrow) => plus(centre, times(arrow, radius / 2)));
  plot.dots(points, "dot faint");
  plot.lineThrough(centre, direction, "first thin");
  plot.arrow(centre, rv, "ink");
  plot.arrow(centre, v, "first");
  const right = [direction[1], -direction[0]];
  plot.label(v, minus(v, right), "v", "first");
  plot.label(rv, plus(rv, right), "Rv", "ink");
}

function angleOf(pixels) {
  const [x, y] = minus(plot.toData(pixels), centre);
  return Math.atan2(y, x) / DEGREE;
}

const slider = element("input", { type: "range", min: 0, max: 360 });
slider.oninput = () => {
  const wanted = slider.valueAsNumber;
  finishGlide();
  turnTo(wanted);
};
addControl(element("label", {}, "Angle", slider));
addButton("Turn to PC1", () => {
  finishGlide();
  const from = angle;
  const turn = shortestTurn(bestAngle - from, 180);
  startGlide((fraction) => turnTo(angle + shortestTurn(from + fraction * turn - angle, 360)));
});

operate(plot, {
  // The nearer end of the line follows the pointer, except at the centre, where it would spin.
  onPress: () => (pixels) => {
    if (norm(minus(pixels, plot.toPixels(centre))) < EM) return;
    turnTo(Math.round(angle + shortestTurn(angleOf(pixels) - angle, 180)));
  },
  onArrow: ([across, up]) => turnTo(Math.round(angle) + across + up),
});
start(given.arrows
  ? "Drag the line round. Where does Rv point the same way as v?"
  : "Drag the line round. Which angle keeps the most variance?", draw);

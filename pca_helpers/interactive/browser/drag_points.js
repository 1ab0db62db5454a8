// Drag points, and see the components, their shares and the scores follow.
const MARGIN = 1.45; // room round the cloud to drag into
const GRASP_PIXELS = 40;
const STYLES = ["first", "second"]; // of PC1 and PC2

const plot = new Plot("main", "The points, with PC1 and PC2. Arrow keys move the chosen point.");
const scoresPlot = new Plot("#side", "The same points' scores on PC1 and PC2");
const [startPC1, startPC2] = given.loadings;
const handedness = Math.sign(startPC1[0] * startPC2[1] - startPC1[1] * startPC2[0]);

let points; // in the table's own units
let scaling; // 1 if standardised, 0 if not, and between the two while gliding
let angle; // of PC1, in radians
let view; // stays put during a drag

const shownPoints = () => standardised(points, scaling);

// Of PC1's two directions this takes the nearer to the last, so that nothing flips in a drag.
function followComponents(shown) {
  const [x, y] = columnsOf(shown);
  const [gap, twist] = [variance(x) - variance(y), 2 * covariance(x, y)];
  const isRound = Math.hypot(gap, twist) <= 1e-9 * totalVariance(shown);
  if (!isRound) angle += shortestTurn(Math.atan2(twist, gap) / 2 - angle, Math.PI);
  const pc1 = [Math.cos(angle), Math.sin(angle)];
  return [pc1, times([-pc1[1], pc1[0]], handedness)];
}

function formula(name, [first, second]) {
  const sign = fixed(second, 2).startsWith("−") ? "−" : "+";
  const [x, y] = given.columns.map((column) => shortened(column, 20));
  // A blank as wide as a minus keeps the line from wrapping and unwrapping in a drag.
  const opening = fixed(first, 2).padStart(5, "\u2007");
  return `${name} = ${opening} ${x} ${sign} ${fixed(Math.abs(second), 2)} ${y}`;
}

function draw() {
  const shown = shownPoints();
  const chosen = menu.selectedIndex;
  const centre = centreOf(shown);
  const components = followComponents(shown);
  const scores = shown.map((point) => components.map((pc) => dot(minus(point, centre), pc)));
  showReadout(
    ...varianceSplit(["PC1", "PC2"], varianceAlong(shown, components[0]), totalVariance(shown)),
    element("p", { className: "first" }, formula("PC1", components[0])),
    element("p", { className: "second" }, formula("PC2", components[1])),
    element("p", { className: "soft" }, `Each column is ${scaling ? "standardised" : "centred"}.`),
  );

  plot.begin(view.centre, [view.reach, view.reach]);
  plot.axes(axisNames(scaling === 1));
  drawCloud(plot, shown, centre, components, chosen).forEach((end, at) => {
    const nearEnd = minus(end, times(components[at], 2 * EM / plot.zoom[0]));
    const aside = times(components[1 - at], view.reach);
    plot.label(nearEnd, plus(nearEnd, aside), `PC${at + 1}`, STYLES[at]);
  });

  const [across, up] = times(extentOf(scores), 1.2);
  scoresPlot.begin([0, 0], [Math.max(across, view.reach), Math.max(up, view.reach / 3)]);
  scoresPlot.axes(["Score on PC1", "PC2"]);
  drawCloud(scoresPlot, scores, [0, 0], [[1, 0], [0, 1]], chosen);
}

// Both plots draw the same things. Returns the far end of each component's line.
function drawCloud(target, cloud, centre, components, chosen) {
  const ends = components.map((direction, at) => {
    const style = STYLES[at];
    const foot = plus(centre, times(direction, dot(minus(cloud[chosen], centre), direction)));
    target.line(cloud[chosen], foot, "soft thin dashed");
    const end = target.lineThrough(centre, direction, style);
    target.arrow(centre, end, style);
    return end;
  });
  target.dots(cloud);
  target.circle(cloud[chosen], 0.75 * EM, "ring ink");
  return ends;
}

// The value that would have this z-score among the column's other values. No z-score of n values
// can reach (n - 1) / √n, so the point stops a little short of that.
function valueWithZScore(wanted, column, row) {
  const n = points.length;
  const others = points.filter((_, at) => at !== row).map((point) => point[column]);
  const bound = (n - 1) / Math.sqrt(n);
  const limit = Math.max(0.97 * bound, Math.abs(shownPoints()[row][column]));
  const z = clamp(wanted, -limit, limit);
  const squares = variance(others) * (n - 2);
  if (!squares || Math.abs(z) >= bound) return points[row][column];
  return mean(others) + z * Math.sqrt(squares * n / (n - 1) / (bound ** 2 - z ** 2));
}

function moveChosenTo(place) {
  const row = menu.selectedIndex;
  points[row] = place.map((wanted, column) => {
    const [middle, reach] = [plot.centre[column], 0.96 * plot.reach[column]];
    const value = clamp(wanted, middle - reach, middle + reach);
    return scaling ? valueWithZScore(value, column, row) : value;
  });
  draw();
}

function setScaling(amount) {
  scaling = amount;
  const shown = shownPoints();
  const centre = centreOf(shown);
  const reach = Math.max(...extentOf(shown.map((point) => minus(point, centre))));
  view = { centre, reach: MARGIN * reach || 1 };
  draw();
}

function reset() {
  finishGlide();
  points = [...given.points];
  angle = Math.atan2(startPC1[1], startPC1[0]);
  scaleSwitch.checked = given.scaled;
  setScaling(Number(given.scaled));
}

const scaleSwitch = addSwitch("Standardise", given.scaled, (isOn) =>
  startGlide((fraction) => setScaling(isOn ? fraction : 1 - fraction)));
const menu = addMenu("Point", given.rows, draw);
addButton("Reset", reset);

operate(plot, {
  onPress(pixels) {
    const shown = shownPoints();
    const { at, distance } = plot.nearest(shown, pixels);
    if (distance > GRASP_PIXELS) return null;
    menu.selectedIndex = at;
    draw();
    const grip = minus(shown[at], plot.toData(pixels));
    return (moved) => moveChosenTo(plus(plot.toData(moved), grip));
  },
  onArrow(step) {
    moveChosenTo(plus(shownPoints()[menu.selectedIndex], times(step, view.reach / 30)));
  },
});
reset();
start("Drag any point. The components and the scores follow.", draw);

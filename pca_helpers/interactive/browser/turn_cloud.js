// Turn a cloud in three dimensions, and see the variance that its flat picture keeps and loses.
const KEY_TURN = 3 * DEGREE;
const COLUMN_AXES = [[1, 0, 0], [0, 1, 0], [0, 0, 1]];

const prepared = given.scaled ? standardised(given.points) : given.points;
const centre = centreOf(prepared);
const points = prepared.map((point) => minus(point, centre));
const radius = Math.max(...points.map(norm));
const total = totalVariance(points);
const [pc1, pc2, pc3] = given.loadings;

const plot = new Plot("main", "The cloud, seen from one side. Arrow keys turn it.");
plot.svg.parentElement.style.flexGrow = 7;

const cross = ([a, b, c], [x, y, z]) => [b * z - c * y, c * x - a * z, a * y - b * x];

// A view is three unit vectors: across the screen, up it, and out of it.
const viewOf = (across, up) => [across, up, cross(across, up)];

// Rodrigues' formula turns each of them round a unit vector.
function turned(vectors, axis, angle) {
  return vectors.map((vector) => {
    const along = times(axis, dot(axis, vector));
    const round = times(cross(axis, vector), Math.sin(angle));
    return plus(along, plus(times(minus(vector, along), Math.cos(angle)), round));
  });
}

const levelView = turned(viewOf([1, 0, 0], [0, 0, 1]), [0, 0, 1], 10 * DEGREE);
const firstView = turned(levelView, levelView[0], -15 * DEGREE);
let view = firstView;

const onScreen = (point) => [dot(point, view[0]), dot(point, view[1])];

function draw() {
  const best = total - varianceAlong(points, pc3);
  showReadout(
    paragraph("The screen keeps the spread across it and up it, and loses the depth."),
    ...varianceSplit(["Kept", "Lost"], total - varianceAlong(points, view[2]), total),
    paragraph(componentsSwitch.checked ? `No view keeps more than ${percent(best / total)}.` : ""),
  );

  plot.begin([0, 0], [1.08 * radius, 1.08 * radius], { hasAxes: false });
  const tips = COLUMN_AXES.map((axis) => onScreen(times(axis, 0.9 * radius)));
  for (const tip of tips) plot.arrow(times(tip, -1), tip, "soft thin");
  plot.dots(points.map(onScreen));
  if (componentsSwitch.checked) {
    given.loadings.forEach((direction, at) => {
      const tip = onScreen(times(direction, [0.95, 0.6, 0.45][at] * radius));
      plot.arrow([0, 0], tip, "ink");
      plot.label(tip, [0, 0], `PC${at + 1}`, "ink");
    });
  }
  tips.forEach((tip, at) => plot.label(tip, [0, 0], given.columns[at], "soft"));
}

// The near side of the cloud moves right and up by these angles.
function turnBy([right, up]) {
  view = turned(view, view[1], -right);
  view = turned(view, view[0], up);
  draw();
}

// Swings round to face the same way as `target`, while rolling to be level with it.
function glideTo(target) {
  finishGlide();
  const from = view;
  const normal = cross(from[2], target[2]);
  const axis = norm(normal) > 1e-6 ? times(normal, 1 / norm(normal)) : from[1];
  const swing = Math.atan2(norm(normal), dot(from[2], target[2]));
  const [across, up] = turned(from, axis, swing);
  const roll = Math.atan2(dot(target[0], up), dot(target[0], across));
  startGlide((fraction) => {
    const swung = turned(from, axis, fraction * swing);
    view = fraction === 1 ? target : turned(swung, swung[2], fraction * roll);
    draw();
  });
}

const componentsSwitch = addSwitch("Components", given.showsComponents, draw);
addButton("Best view", () => glideTo(viewOf(pc1, pc2)));
addButton("Look along PC1", () => glideTo(viewOf(pc2, pc3)));
addButton("Reset", () => glideTo(firstView));

operate(plot, {
  onPress(pixels) {
    let last = plot.toData(pixels);
    return (moved) => {
      const now = plot.toData(moved);
      turnBy(times(minus(now, last), 1.5 / radius));
      last = now;
    };
  },
  onArrow: (step) => turnBy(times(step, KEY_TURN)),
});
start("Drag to turn the cloud. Which view keeps the most variance?", draw);

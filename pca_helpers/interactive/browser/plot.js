// Draws in SVG, in the data's units. Text keeps its size whatever the size of the plot.

// A deck of slides gives its frames this name.
const IS_ON_SLIDE = window.name === "slide";
document.documentElement.classList.toggle("slide", IS_ON_SLIDE);
const EM = IS_ON_SLIDE ? 19 : 14; // the text's size in page.css
const LETTER_WIDTH = 0.62 * EM;

const shortened = (name, most) => (name.length > most ? `${name.slice(0, most - 1)}…` : name);

class Plot {
  constructor(parent, description) {
    this.svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
    this.svg.setAttribute("role", "img");
    this.svg.setAttribute("aria-label", description);
    document.querySelector(parent).prepend(element("div", { className: "plot" }, this.svg));
  }

  // Clears the plot, and shows at least `reach` each way from `centre`.
  begin(centre, reach, { hasAxes = true, isTrueToScale = true } = {}) {
    this.svg.replaceChildren();
    this.labels = [];
    this.lastShape = null;
    const { width, height } = this.svg.getBoundingClientRect();
    this.left = hasAxes ? 4 * EM : 0;
    this.right = Math.max(width - 2, this.left + 1);
    this.bottom = Math.max(height - (hasAxes ? 2.7 * EM : 0), 1);
    this.middle = [(this.left + this.right) / 2, this.bottom / 2];
    const half = [(this.right - this.left) / 2, this.bottom / 2];
    const zoom = half.map((pixels, at) => pixels / reach[at]);
    this.zoom = isTrueToScale ? zoom.map(() => Math.min(...zoom)) : zoom;
    this.centre = centre;
    this.reach = half.map((pixels, at) => pixels / this.zoom[at]);
  }

  toPixels(point) {
    const [x, y] = minus(point, this.centre);
    return plus(this.middle, [x * this.zoom[0], -y * this.zoom[1]]);
  }

  toData(pixels) {
    const [x, y] = minus(pixels, this.middle);
    return plus(this.centre, [x / this.zoom[0], -y / this.zoom[1]]);
  }

  // The position of the point nearest to these pixels, and how many pixels away it is.
  nearest(points, pixels) {
    const distances = points.map((point) => norm(minus(this.toPixels(point), pixels)));
    const distance = Math.min(...distances);
    return { at: distances.indexOf(distance), distance };
  }

  // How many steps of `direction` lead from a point in the plot to its edge.
  stepsToEdge(point, direction) {
    const offset = minus(point, this.centre);
    return Math.min(...direction.map((step, at) =>
      (this.reach[at] - Math.sign(step) * offset[at]) / Math.abs(step)));
  }

  add(tag, style, attributes) {
    const shape = document.createElementNS(this.svg.namespaceURI, tag);
    shape.setAttribute("class", style);
    for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
    if (tag === "text") return this.svg.appendChild(shape);
    // Every other shape goes beneath the text.
    if (this.lastShape) this.lastShape.after(shape);
    else this.svg.prepend(shape);
    this.lastShape = shape;
    return shape;
  }

  text([x, y], words, style, anchor = "middle") {
    const text = this.add("text", style, { x, y, dy: "0.35em", "text-anchor": anchor });
    text.textContent = words;
    return text;
  }

  line(from, to, style) {
    const [x1, y1] = this.toPixels(from);
    const [x2, y2] = this.toPixels(to);
    this.add("line", style, { x1, y1, x2, y2 });
  }

  // Draws a line from edge to edge, and returns the end that `direction` points to.
  lineThrough(point, direction, style) {
    const [end, start] = [direction, times(direction, -1)].map((way) =>
      plus(point, times(way, this.stepsToEdge(point, way))));
    this.line(start, end, style);
    return end;
  }

  arrow(from, to, style) {
    this.line(from, to, style);
    const tip = this.toPixels(to);
    const shaft = minus(this.toPixels(from), tip);
    if (norm(shaft) < 1) return;
    const [x, y] = times(shaft, Math.min(0.8 * EM / norm(shaft), 1));
    const barbs = [0.4, -0.4].map((side) => plus(tip, [x - side * y, y + side * x]));
    this.add("polygon", style, { points: [tip, ...barbs].join(" ") });
  }

  circle(point, radius, style) {
    const [cx, cy] = this.toPixels(point);
    this.add("circle", style, { cx, cy, r: radius });
  }

  // The fewer the points, the larger each is drawn.
  dots(points, style = "dot", size = 1) {
    const radius = size * EM * clamp(1.8 / Math.sqrt(points.length), 0.17, 0.5);
    for (const point of points) this.circle(point, radius, style);
  }

  // Names a point on its far side from `from`, within the plot and clear of earlier labels.
  label(point, from, name, style) {
    const words = shortened(name, 20);
    const half = words.length * LETTER_WIDTH / 2;
    const away = minus(this.toPixels(point), this.toPixels(from));
    const [across, down] = norm(away) ? times(away, 1 / norm(away)) : [0, -1];
    const wanted = plus(this.toPixels(point), [across * (half + 0.7 * EM), down * 1.1 * EM]);
    const x = clamp(wanted[0], this.left + half, this.right - half);
    const heights = [0, 1, -1, 2, -2, 3, -3, 4, -4].map((lines) =>
      clamp(wanted[1] + 0.6 * EM * lines * (down < 0 ? -1 : 1), 0.7 * EM, this.bottom - 0.7 * EM));
    const isClear = (y) => this.labels.every((other) =>
      Math.abs(other.x - x) > other.half + half || Math.abs(other.y - y) > 1.05 * EM);
    const y = heights.find(isClear) ?? heights[0];
    this.labels.push({ x, y, half });
    this.text([x, y], words, `name ${style}`);
  }

  // Draws a grid with its numbers, and names the two axes.
  axes([across, up], ticksAcross = null) {
    const [left, bottom] = minus(this.centre, this.reach);
    const [right, top] = plus(this.centre, this.reach);
    const width = this.right - this.left;
    let takenUpTo = 0;
    for (const { value, text } of ticksAcross ?? ticks(left, right, width / (3.5 * EM))) {
      this.line([value, bottom], [value, top], "grid");
      const [x] = this.toPixels([value, bottom]);
      const half = text.length * LETTER_WIDTH / 2;
      if (x - half < takenUpTo || x + half > this.right) continue;
      this.text([x, this.bottom + 0.75 * EM], text, "soft");
      takenUpTo = x + half;
    }
    for (const { value, text } of ticks(bottom, top, this.bottom / (2.2 * EM))) {
      this.line([left, value], [right, value], "grid");
      const [, y] = this.toPixels([left, value]);
      // A long number goes inside the plot, where it cannot meet the axis's name.
      const anchor = text.length > 4 ? "start" : "end";
      if (y > 0.5 * EM) this.text([this.left - 4, y], text, "soft", anchor);
    }
    const fitted = (name, pixels) => shortened(name, Math.max(4, Math.floor(pixels / (0.5 * EM))));
    this.text([this.middle[0], this.bottom + 2 * EM], fitted(across, width), "ink");
    this.text([-this.middle[1], 0.7 * EM], fitted(up, this.bottom), "ink")
      .setAttribute("transform", "rotate(-90)");
  }
}

const axisNames = (isScaled) =>
  given.columns.map((name) => (isScaled ? `${name}, standardised` : name));

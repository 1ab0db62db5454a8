// Vectors, variances, and how numbers are written. A point is an array of its coordinates.
const DEGREE = Math.PI / 180;

const sum = (values) => values.reduce((total, value) => total + value, 0);
const mean = (values) => sum(values) / values.length;
const dot = (a, b) => sum(a.map((value, at) => value * b[at]));
const plus = (a, b) => a.map((value, at) => value + b[at]);
const minus = (a, b) => a.map((value, at) => value - b[at]);
const times = (a, factor) => a.map((value) => value * factor);
const norm = (a) => Math.hypot(...a);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const columnsOf = (points) => points[0].map((_, at) => points.map((point) => point[at]));
const centreOf = (points) => columnsOf(points).map(mean);
const extentOf = (points) => columnsOf(points).map((column) => Math.max(...column.map(Math.abs)));

function covariance(a, b) {
  const centred = (values) => {
    const centre = mean(values);
    return values.map((value) => value - centre);
  };
  return dot(centred(a), centred(b)) / (a.length - 1);
}

const variance = (values) => covariance(values, values);
const varianceAlong = (points, direction) => variance(points.map((point) => dot(point, direction)));
const totalVariance = (points) => sum(columnsOf(points).map(variance));

// An `amount` between 0 and 1 goes part of the way, so that a picture can glide there.
function standardised(points, amount = 1) {
  const centre = centreOf(points);
  const sd = columnsOf(points).map((column) => Math.sqrt(variance(column)) || 1);
  return points.map((point) =>
    point.map((value, at) => (value - amount * centre[at]) / sd[at] ** amount));
}

// The turn of at most half a period, either way, that has the same effect as this one.
const shortestTurn = (turn, period) => turn - period * Math.round(turn / period);

function fixed(value, decimals) {
  const text = value.toFixed(clamp(decimals, 0, 100));
  return Number(text) === 0 ? text.replace("-", "") : text.replace("-", "−");
}

// Gives `size` this many digits, and `value` as many decimals, so that a column lines up.
function rounded(value, size, digits = 3) {
  if (size > 1e9 || size < 1e-5) return value.toExponential(digits - 1).replaceAll("-", "−");
  return fixed(value, digits - 1 - Math.floor(Math.log10(size * 1.0001)));
}

const percent = (share) => `${fixed(100 * share, 1)}%`;

// At most about `count` round values from `low` to `high`, each with its text.
function ticks(low, high, count) {
  const rough = (high - low) / Math.max(count, 2);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((multiple) => multiple * power >= rough);
  const first = Math.ceil(low / step);
  const digits = step > 1e9 || step < 1e-5 ? 2 : 1;
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, at) => {
    const value = (first + at) * step;
    return { value, text: rounded(value, step, digits) };
  });
}

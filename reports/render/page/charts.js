// What all charts share: colours, legends that hide a series everywhere, tips and the keyboard.
// Like the other scripts, it is given `report`.
const byId = (id) => document.getElementById(id);
const distinct = (items) => [...new Set(items)];
const make = (tag, properties = {}) => Object.assign(document.createElement(tag), properties);
const themed = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

const shapes = { circle: "●", triangle: "▲", rect: "■", rectRot: "◆" };
const hiddenNames = new Set();

// `owner` is the name that hides it.
function series(label, index, data, more = {}) {
  const colour = themed(`series-${index % 7}`);
  const borderDash = [[], [6, 3], [2, 2]][Math.floor(index / 7) % 3];
  const pointStyle = Object.keys(shapes)[index % 4];
  return { label, owner: label, data, borderColor: colour, backgroundColor: colour, borderWidth: 2, borderDash, pointStyle, ...more };
}

// As the tables write it: only all is 100% and only none is 0%.
const percent = (value) => (value > 0 && value < 0.05 ? "<0.1%" : `${(value < 100 ? Math.min(value, 99.9) : value).toFixed(1)}%`);

function stroke(context, colour, dash, segments) {
  context.save();
  context.strokeStyle = colour;
  context.lineWidth = 1;
  context.setLineDash(dash);
  context.beginPath();
  for (const [x1, y1, x2, y2] of segments) {
    context.moveTo(x1, y1);
    context.lineTo(x2, y2);
  }
  context.stroke();
  context.restore();
}

const axis = (text, more = {}) => ({ type: "linear", title: { display: true, text }, ...more });

// The more decades there are, the rounder a number must be to get a label.
function logTick(value) {
  const decades = Math.log10(this.max / this.min);
  const round = decades > 3 ? /^[0.]*10*$/ : decades > 0.8 ? /^[0.]*[125]0*$/ : /./;
  return round.test(String(value)) ? value.toLocaleString("en", { notation: "compact" }) : null;
}
const logAxis = (text, more = {}) => axis(text, { type: "logarithmic", ticks: { callback: logTick, maxRotation: 0 }, ...more });

const shownPoints = (meta) => meta.data.map((element, index) => ({ element, datasetIndex: meta.index, index })).filter(({ element }) => !element.skip);
const nearest = (items, distance) => items.reduce((best, item) => (distance(item) < distance(best) ? item : best));

// Each series' point for a place along the axis, so that a tip names those that overlap too. That is the nearest; or, by
// the chart's `reads`, only one in the nearest "slice", or the last "step" before the place.
function columnAt(chart, x) {
  const away = ({ element }) => Math.abs(element.x - x);
  const pick = (points) => (chart.reads === "step" ? points.findLast(({ element }) => element.x <= x + 0.5) ?? points[0] : nearest(points, away));
  const column = chart.getSortedVisibleDatasetMetas().map(shownPoints).filter((points) => points.length > 0).map(pick);
  if (chart.reads !== "slice") return column;
  return column.filter((point) => away(point) <= chart.chartArea.width / chart.data.datasets[point.datasetIndex].data.length / 2 + 0.5);
}
Chart.Interaction.modes.column = (chart, event) => columnAt(chart, event.x);

// The places that the arrow keys step through.
function columnsOf(chart) {
  const places = chart.getSortedVisibleDatasetMetas().flatMap(shownPoints).map(({ element }) => Math.round(element.x));
  return distinct(places).sort((a, b) => a - b);
}

function showTip(chart, points) {
  chart.setActiveElements(points);
  chart.tooltip.setActiveElements(points, { x: 0, y: 0 });
  chart.update();
}

const keySteps = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1, Home: -Infinity, End: Infinity };
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

function onStep(canvas, step) {
  canvas.onkeydown = (event) => {
    if (!(event.key in keySteps) || event.altKey || event.metaKey) return;
    event.preventDefault();
    step(keySteps[event.key]);
  };
}

function readByKeyboard(chart, figure) {
  const spoken = figure.appendChild(make("p", { className: "spoken", ariaLive: "polite" }));
  let place = -1;
  onStep(chart.canvas, (step) => {
    const columns = columnsOf(chart);
    if (columns.length === 0) return;
    place = clamp(place + step, 0, columns.length - 1);
    showTip(chart, columnAt(chart, columns[place]));
    spoken.textContent = [...chart.tooltip.title, ...chart.tooltip.body.flatMap(({ lines }) => lines)].join(". ");
  });
  chart.canvas.onblur = () => showTip(chart, []);
}

function toggle(owner) {
  if (!hiddenNames.delete(owner)) hiddenNames.add(owner);
  for (const button of document.querySelectorAll(".legend button")) button.ariaPressed = !hiddenNames.has(button.value);
  for (const chart of Object.values(Chart.instances)) {
    for (const dataset of chart.data.datasets) dataset.hidden = hiddenNames.has(dataset.owner);
    showTip(chart, []);
  }
}

function legendEntry(tag, symbol, colour, label) {
  const entry = make(tag);
  entry.append(make("span", { textContent: `${symbol} `, ariaHidden: true, style: `color: ${colour}` }), label);
  return entry;
}

// Outside the canvas, so that it takes the keyboard's focus and none of the plot's height.
function legendOf(datasets) {
  const legend = make("div", { className: "legend" });
  for (const { label, owner, borderColor, pointStyle, borderDash } of datasets) {
    const dashes = borderDash.length === 0 ? "" : borderDash[0] > 2 ? "╌" : "┈";
    const button = legendEntry("button", dashes + shapes[pointStyle] + dashes, borderColor, label);
    legend.append(Object.assign(button, { type: "button", value: owner, ariaPressed: !hiddenNames.has(owner), onclick: () => toggle(owner) }));
  }
  return legend;
}

function frame(parent, title) {
  const figure = byId(parent).appendChild(make("figure"));
  figure.append(make("figcaption", { textContent: title }));
  const canvas = figure.appendChild(make("div", { className: "chart" })).appendChild(make("canvas", { tabIndex: 0, role: "img", ariaLabel: title }));
  return { figure, canvas };
}

// `heading` and `tip` are given a point, and make the tip's title and that point's line.
function draw(parent, { title, type = "line", labels, datasets, x, y, heading = () => "", tip, plugins = [], reads, hasLegend = true }) {
  const { figure, canvas } = frame(parent, title);
  if (hasLegend) figure.append(legendOf(datasets));
  for (const dataset of datasets) dataset.hidden = hiddenNames.has(dataset.owner);
  const callbacks = { title: ([item]) => (item ? heading(item.raw) : ""), label: (item) => (item.dataset.label ? `${item.dataset.label}: ` : "") + tip(item.raw) };
  const chart = new Chart(canvas, {
    type,
    plugins,
    data: { labels, datasets },
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: "column" },
      scales: { x, y },
      plugins: { legend: { display: false }, tooltip: { callbacks } },
    },
  });
  chart.reads = reads;
  readByKeyboard(chart, figure);
}

function clear(parent) {
  for (const canvas of byId(parent).querySelectorAll("canvas")) {
    canvas.onblur = null;
    Chart.getChart(canvas).destroy();
  }
  byId(parent).replaceChildren();
}

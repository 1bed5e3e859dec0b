"use strict";
const { deadlines, cells, ladder } = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const distinct = (items) => [...new Set(items)];

// Okabe and Ito's colours, which stay apart for colour-blind readers. Shapes differ too.
const colours = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"];
const shapes = ["circle", "triangle", "rect", "rectRot"];
const transports = distinct(cells.map((cell) => cell.transport));

function series(label, index, data, more = {}) {
  const colour = colours[index % colours.length];
  const borderDash = [[], [6, 3], [2, 2]][Math.floor(index / colours.length) % 3];
  const pointStyle = shapes[index % shapes.length];
  return { label, data, borderColor: colour, backgroundColor: colour, borderWidth: 2, borderDash, pointStyle, ...more };
}

function stroke(context, colour, dash, segments) {
  context.save();
  context.strokeStyle = colour;
  context.setLineDash(dash);
  context.beginPath();
  for (const [x1, y1, x2, y2] of segments) {
    context.moveTo(x1, y1);
    context.lineTo(x2, y2);
  }
  context.stroke();
  context.restore();
}

const whiskers = {
  id: "whiskers",
  afterDatasetDraw(chart, { index, meta }) {
    const { data, borderColor } = chart.data.datasets[index];
    data.forEach((point, i) => {
      if (point.low === null) return;
      const x = meta.data[i].x;
      const [low, high] = [point.low, point.high].map((value) => chart.scales.y.getPixelForValue(value));
      stroke(chart.ctx, borderColor, [], [[x, low, x, high], [x - 4, low, x + 4, low], [x - 4, high, x + 4, high]]);
    });
  },
};

const deadlineMarks = {
  id: "deadlineMarks",
  beforeDatasetsDraw({ ctx, chartArea, scales }) {
    deadlines.forEach(({ label, ns }, i) => {
      const x = scales.x.getPixelForValue(ns / 1e6);
      stroke(ctx, "#566070", [4, 4], [[x, chartArea.top, x, chartArea.bottom]]);
      ctx.fillStyle = "#566070";
      ctx.fillText(label, x + 4, chartArea.bottom - 8 - 14 * i);
    });
  },
};

const axis = (text, more = {}) => ({ type: "linear", title: { display: true, text }, ...more });
const roundNumbers = { callback: (value) => (/^[0.]*[125]0*$/.test(String(value)) ? value.toLocaleString("en", { notation: "compact" }) : null), maxRotation: 0 };
const logAxis = (text, more = {}) => axis(text, { type: "logarithmic", ticks: roundNumbers, ...more });

function draw(parent, { title, type = "line", labels, datasets, x, y, tip, plugins = [], legend = true }) {
  const frame = byId(parent).appendChild(Object.assign(document.createElement("div"), { className: "chart" }));
  const canvas = frame.appendChild(document.createElement("canvas"));
  canvas.setAttribute("role", "img");
  canvas.setAttribute("aria-label", title);
  return new Chart(canvas, {
    type,
    plugins,
    data: { labels, datasets },
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: "nearest", intersect: false },
      scales: { x, y },
      plugins: {
        title: { display: true, text: title, font: { size: 14 } },
        legend: { display: legend, position: "bottom", labels: { usePointStyle: true, boxWidth: 12, boxHeight: 7, padding: 12 } },
        tooltip: { callbacks: { title: ([item]) => item.dataset.label, label: (item) => tip(item.raw) } },
      },
    },
  });
}

function clear(parent) {
  for (const canvas of byId(parent).querySelectorAll("canvas")) Chart.getChart(canvas).destroy();
  byId(parent).replaceChildren();
}

// The last swept key runs along the axis. Values of the other keys make series of their own.
const lineName = (cell) => [cell.transport, ...cell.sweep.slice(0, -1).map((s) => `${s.key}=${s.text}`)].join(", ");
const lines = distinct(cells.map(lineName));
const lineOf = (name) => cells.filter((cell) => lineName(cell) === name);

function drawShares() {
  const swept = cells[0].sweep.at(-1);
  const step = (cell) => (swept ? cell.sweep.at(-1).text : cell.transport);
  const steps = distinct(cells.map(step));
  const unit = (text) => text.replace(/^[\d.]+/, "");
  const numeric = Boolean(swept) && steps.length > 1 && steps.every((text) => /^\d/.test(text) && unit(text) === unit(steps[0]));
  const x = numeric
    ? axis(swept.key, { bounds: "data", ticks: { callback: (value) => +value.toPrecision(6) + unit(steps[0]) } })
    : axis(swept ? swept.key : "transport", { type: "category", offset: true });
  const percent = (share) => (share === null ? null : 100 * share);
  for (const { label } of deadlines) {
    const point = (cell) => {
      const { share, low, high } = cell.within[label];
      return { x: numeric ? parseFloat(step(cell)) : step(cell), y: 100 * share, low: percent(low), high: percent(high), at: step(cell) };
    };
    const points = (name) => lineOf(name).map(point).sort((a, b) => (numeric ? a.x - b.x : 0));
    draw("shares", {
      title: `Within ${label}`,
      labels: numeric ? undefined : steps,
      datasets: lines.map((name, i) => series(name, i, points(name), { pointRadius: 4, clip: 8 })),
      x,
      y: axis("% of messages sent", { min: 0, max: 100 }),
      tip: (p) => `${p.at}: ${p.y.toFixed(1)}%` + (p.low === null ? "" : ` (${p.low.toFixed(1)} to ${p.high.toFixed(1)})`),
      plugins: [whiskers],
    });
  }
}

function drawPoint(point) {
  ["latency", "time"].forEach(clear);
  const here = cells.filter((cell) => cell.point === point);
  const each = (points, more) =>
    here.map((cell) => series(cell.transport, transports.indexOf(cell.transport), points(cell), more));
  draw("latency", {
    title: "Latency distribution",
    datasets: each((cell) => cell.distribution.map(([x, y]) => ({ x: Math.max(x, 0.01), y })), { pointRadius: 0, clip: 2 }),
    x: logAxis("latency, ms", { suggestedMin: deadlines[0].ns / 2e6, suggestedMax: deadlines.at(-1).ns / 0.5e6 }),
    y: axis("% of messages sent", { min: 0, max: 100 }),
    tip: (p) => `${p.y.toFixed(1)}% within ${p.x.toFixed(1)} ms`,
    plugins: [deadlineMarks],
  });
  draw("latency", {
    title: "Latency against bandwidth",
    type: "scatter",
    datasets: each((cell) => [{ x: cell.kbit, y: cell.p99 }], { pointRadius: 7, pointHoverRadius: 9, clip: 10 }),
    x: axis("kbit/s for one client", { min: 0, grace: "5%" }),
    y: logAxis("p99 latency, ms"),
    tip: (p) => `p99 ${p.y.toFixed(1)} ms at ${p.x.toFixed(1)} kbit/s`,
  });
  for (const [key, title, y] of [
    ["latency", "Mean latency, by time of creation", logAxis("ms")],
    ["queue", "Reliable messages not yet delivered", axis("messages for one client", { min: 0 })],
    ["egress", "Offered to the server's egress", axis("kbit/s", { min: 0 })],
  ]) {
    const datasets = each((cell) => cell.slices.map((slice) => ({ x: slice.time, y: slice[key] })), { pointRadius: 0 });
    draw("time", { title, datasets, x: axis("time, s", { min: 0 }), y, tip: (p) => `${p.y.toFixed(1)} ${y.title.text} at ${p.x} s` });
  }
}

const rungsShown = 30;
function drawLadder(first) {
  clear("ladder");
  const datasets = ladder.slice(first, first + rungsShown).map(({ up, sent_ns, arrives_ns, dropped, resent, text }) => {
    const end = dropped ? { x: up ? 0.4 : 0.6, y: sent_ns / 1e6 } : { x: up ? 1 : 0, y: arrives_ns / 1e6 };
    const style = { borderDash: resent ? [5, 3] : [], pointStyle: ["circle", dropped ? "crossRot" : "triangle"], pointRadius: [2, 5], clip: 8 };
    const data = [{ x: up ? 0 : 1, y: sent_ns / 1e6, text }, { ...end, text }];
    return series(up ? "client to server" : "server to client", dropped ? 1 : up ? 0 : 2, data, style);
  });
  draw("ladder", {
    title: `Datagrams ${first + 1} to ${first + datasets.length} of ${ladder.length}`,
    datasets,
    legend: false,
    x: { type: "linear", position: "top", min: 0, max: 1, ticks: { stepSize: 1, callback: (value) => ["client", "server"][value] } },
    y: axis("time, ms", { reverse: true }),
    tip: (p) => [`${p.y.toFixed(1)} ms`, ...p.text.match(/.{1,44}(?: |$)|.{1,44}/g).slice(0, 12)],
  });
}

Chart.defaults.color = "#1c2430";
if (cells.length > 0) {
  drawShares();
  const points = distinct(cells.map((cell) => cell.point));
  byId("point").append(...points.map((point) => new Option(point, point)));
  byId("point").value = points.at(-1);
  byId("point").onchange = (event) => drawPoint(event.target.value);
  byId("picker").hidden = points.length < 2;
  drawPoint(points.at(-1));
}
if (ladder.length > 0) {
  byId("trace").hidden = false;
  byId("rung").max = Math.max(0, ladder.length - rungsShown);
  byId("rung").oninput = (event) => drawLadder(Number(event.target.value));
  drawLadder(0);
}

// The charts over the sweep, and those of one sweep point.
const { cells, deadlines } = report;
const transports = distinct(cells.map((cell) => cell.transport));
// The last swept key runs along the axis. Values of the other keys make lines of their own, each with one colour in all charts.
const lineName = (cell) => [cell.transport, ...cell.sweep.slice(0, -1).map((s) => `${s.key}=${s.text}`)].join(", ");
const lineNames = distinct(cells.map(lineName));
const at = (title, point) => (point ? `${title}, at ${point}` : title);

const whiskers = {
  id: "whiskers",
  afterDatasetDraw(chart, { index, meta }) {
    const { data, borderColor } = chart.data.datasets[index];
    data.forEach(({ whisker }, i) => {
      if (!whisker) return;
      const x = meta.data[i].x;
      const [low, high] = whisker.map((value) => Math.max(chart.scales.y.getPixelForValue(value), chart.chartArea.top));
      stroke(chart.ctx, borderColor, [], [[x, low, x, high], [x - 4, low, x + 4, low], [x - 4, high, x + 4, high]]);
    });
  },
};

// Shades or rules each stretch of the x axis, and labels those that have a label.
function bands(stretches) {
  return {
    id: "bands",
    beforeDatasetsDraw({ ctx, chartArea: { top, bottom, right }, scales }) {
      let row = 0;
      for (const { label, from, to } of stretches) {
        const [begin, end] = [from, to].map((value) => Math.min(scales.x.getPixelForValue(value), right));
        ctx.fillStyle = themed("shade");
        ctx.fillRect(begin, top, end - begin, bottom - top);
        if (end - begin < 2) stroke(ctx, themed("quiet"), [4, 4], [[begin, top, begin, bottom]]);
        if (!label) continue;
        ctx.fillStyle = themed("quiet");
        ctx.fillText(label, Math.min(begin + 4, right - ctx.measureText(label).width), bottom - 8 - 14 * (row++ % 8));
      }
    },
  };
}

const hollowIfOut = { pointBackgroundColor: ({ raw, dataset }) => (raw?.disqualified || raw?.untested ? themed("paper") : dataset.borderColor) };
const verdict = ({ disqualified, untested }) => (disqualified ? ", disqualified" : "") + (untested ? ", untested" : "");

function drawSweep() {
  const lines = lineNames.map((name) => cells.filter((cell) => lineName(cell) === name));
  const swept = cells[0].sweep.at(-1);
  const step = (cell) => (swept ? cell.sweep.at(-1).text : cell.transport);
  const steps = distinct(cells.map(step));
  const unit = (text) => text.replace(/^[\d.]+/, "");
  const numeric = Boolean(swept) && steps.length > 1 && steps.every((text) => /^\d/.test(text) && unit(text) === unit(steps[0]));
  const x = () =>
    numeric
      ? axis(swept.key, { bounds: "data", ticks: { callback: (value) => +value.toPrecision(6) + unit(steps[0]) } })
      : axis(swept ? swept.key : "transport", { type: "category", offset: true });
  clear("shares");
  report.figures.forEach((figure, index) => {
    const point = (cell) => ({ x: numeric ? parseFloat(step(cell)) : step(cell), step: step(cell), disqualified: cell.disqualified, untested: cell.untested, ...cell.figures[index] });
    const datasets = lines.map((line, i) => {
      const owner = transports.length > 1 ? line[0].transport : lineName(line[0]);
      const points = line.map(point).sort((a, b) => (numeric ? a.x - b.x : 0));
      return series(lineName(line[0]), i, points, { owner, pointRadius: 5, pointHoverRadius: 7, clip: 8, ...hollowIfOut });
    });
    const highest = cells.reduce((most, cell) => Math.max(most, cell.figures[index].whisker?.[1] ?? 0), 0);
    draw("shares", {
      title: figure.title,
      labels: numeric ? undefined : steps,
      datasets,
      x: x(),
      y: axis(figure.axis, figure.isShare ? { min: 0, max: 100 } : { min: 0, suggestedMax: highest }),
      heading: (p) => (swept ? `${swept.key}=${p.step}` : ""),
      tip: (p) => p.text + verdict(p),
      plugins: [whiskers],
    });
  });
}

const seriesFor = (here, points, more) => here.map((cell) => series(cell.transport, lineNames.indexOf(lineName(cell)), points(cell), more));

function drawLatency(here, point) {
  draw("latency", {
    title: at("Latency distribution", point),
    datasets: seriesFor(here, (cell) => cell.distribution.map(([x, y]) => ({ x: Math.max(x, 0.01), y })), { pointRadius: 0, clip: 2, stepped: true }),
    reads: "step",
    x: logAxis("latency, ms", { suggestedMin: deadlines[0].ns / 2e6, suggestedMax: deadlines.at(-1).ns / 0.5e6 }),
    y: axis("% of messages sent", { min: 0, max: 100 }),
    tip: (p) => `${percent(p.y)} within ${p.x.toFixed(1)} ms`,
    plugins: [bands(deadlines.map(({ label, ns }) => ({ label, from: ns / 1e6, to: ns / 1e6 })))],
  });
  const againstBandwidth = (name, y, read) => {
    const dot = (cell) => [{ ...read(cell), x: cell.figures.at(-1).y, cost: cell.figures.at(-1).text, disqualified: cell.disqualified, untested: cell.untested }];
    draw("latency", {
      title: at(`${name} against bandwidth`, point),
      type: "scatter",
      datasets: seriesFor(here, dot, { pointRadius: 7, pointHoverRadius: 9, clip: 10, ...hollowIfOut }),
      x: axis("kbit/s for one client", { min: 0, grace: "5%" }),
      y,
      tip: (p) => `${p.text} at ${p.cost}${verdict(p)}`,
    });
  };
  againstBandwidth("p99 latency", logAxis("ms"), (cell) => cell.p99);
  if (report.isRanked) againstBandwidth(report.figures[0].title, axis(report.figures[0].axis, { min: 0 }), (cell) => cell.figures[0]);
}

const mostRepeats = 30;
const repeatsOf = (mark, seconds) => (mark.every_ns ? Math.ceil((seconds * 1e9 - mark.begin_ns) / mark.every_ns) : 1);
const canBeDrawn = (mark, seconds) => !mark.at_random && repeatsOf(mark, seconds) <= mostRepeats;

// The marks of one group, or of all.
function stretchesOf(here, group) {
  const { seconds, groups } = here[0];
  const marks = distinct(here.flatMap((cell) => cell.marks).map((mark) => JSON.stringify(mark))).map((text) => JSON.parse(text));
  return marks
    .filter((mark) => canBeDrawn(mark, seconds) && (group === undefined || (mark.group ?? group) === group))
    .flatMap((mark) => {
      const label = group === undefined && groups[mark.group] ? `${mark.label}: ${groups[mark.group].name}` : mark.label;
      return Array.from({ length: repeatsOf(mark, seconds) }, (_, i) => {
        const shift = i * (mark.every_ns ?? 0);
        return { label: i === 0 ? label : "", name: label, from: (mark.begin_ns + shift) / 1e9, to: (mark.end_ns + shift) / 1e9 };
      });
    });
}

function drawOverTime(here, point) {
  const { seconds, slices, groups, marks } = here[0];
  const width = seconds / slices.length;
  const plot = (parent, title, y, values, text, group) => {
    const stretches = stretchesOf(here, group);
    const during = (x) => distinct(stretches.filter(({ from, to }) => from < x + width / 2 && to >= x - width / 2).map(({ name }) => name));
    draw(parent, {
      title: at(title, point),
      datasets: seriesFor(here, (cell) => values(cell).map((value, i) => ({ x: width * (i + 0.5), y: value })), { pointRadius: ({ dataset: { data }, dataIndex: i }) => (data[i - 1]?.y == null && data[i + 1]?.y == null ? 2 : 0), clip: 2 }),
      x: axis("time, s", { min: 0, max: seconds }),
      y,
      heading: ({ x }) => [`${+(x - width / 2).toFixed(3)} to ${+(x + width / 2).toFixed(3)} s`, ...during(x)].join(", "),
      tip: (p) => text(p.y),
      reads: "slice",
      plugins: [bands(stretches)],
    });
  };
  (report.showsMessages ? groups : []).forEach(({ name }, i) => {
    const title = groups.length > 1 ? `Group ${name}: messages ${report.inTime}` : `Messages ${report.inTime}`;
    plot("groups", title, axis("% of messages sent", { min: 0, max: 100 }), (cell) => cell.groups[i].in_time, percent, i);
  });
  for (const [key, title, y] of [
    ["latency", "Mean latency", logAxis("ms")],
    ["queue", "Reliable messages not yet delivered", axis("messages for one client", { min: 0 })],
    ["egress", "Offered to the server's egress", axis("kbit/s", { min: 0 })],
  ]) {
    if ((key === "latency" && !report.showsMessages) || (key === "queue" && report.hasPrograms)) continue;
    plot("time", title, y, (cell) => cell.slices.map((slice) => slice[key]), (value) => `${value.toFixed(1)} ${y.title.text}`);
  }
  const unmarked = marks.filter((mark) => !canBeDrawn(mark, seconds)).map(({ label, group }) => (groups[group] ? `${label} for ${groups[group].name}` : label));
  byId("marks").textContent = unmarked.length === 0 ? "" : `Not marked, as they fall at random or too often: ${unmarked.join(", ")}.`;
}

function drawPoint(point) {
  ["latency", "groups", "time"].forEach(clear);
  const here = cells.filter((cell) => cell.point === point);
  byId("latency").previousElementSibling.hidden = !report.showsMessages;
  if (report.showsMessages) drawLatency(here, point);
  drawOverTime(here, point);
}

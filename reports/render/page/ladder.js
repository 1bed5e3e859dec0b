// The packet ladder of a traced run.
const { ladder } = report;
const rungsShown = 30;
const mostRungsShown = 120;
const view = { first: 0, count: rungsShown, chosen: null };
const inMs = (ns) => `${(ns / 1e6).toFixed(1)} ms`;
const nameOf = (index) => ladder[index].text.split(" ")[0];

const rungKinds = [
  { name: "client to server", colour: "series-0", holds: (rung) => rung.up && !rung.dropped && !rung.needless },
  { name: "server to client", colour: "series-2", holds: (rung) => !rung.up && !rung.dropped && !rung.needless },
  { name: "dropped", colour: "series-1", holds: (rung) => rung.dropped },
  { name: "needless resend", colour: "series-3", holds: (rung) => rung.needless },
];

function fateOf(rung) {
  if (!ladder.some((each) => each.has_data)) return "";
  if (!rung.has_data) return " It held nothing that is resent.";
  if (rung.needless) return "";
  if (rung.resends.length === 0) return " No resend of it is on this ladder.";
  const resends = rung.resends.map((i) => `${nameOf(i)} at ${inMs(ladder[i].sent_ns)}${ladder[i].dropped ? " (dropped)" : ""}`);
  const delivery = rung.delivered_ns === undefined ? "" : ` Delivery followed at ${inMs(rung.delivered_ns)}, ${inMs(rung.delivered_ns - rung.sent_ns)} after it was sent.`;
  return ` Its data went again in ${resends.join(", ")}.${delivery}`;
}

function storyOf(rung) {
  const trip = `${rung.up ? "Up" : "Down"} at ${inMs(rung.sent_ns)}${rung.dropped ? "" : `, arrives at ${inMs(rung.arrives_ns)}`}`;
  const repair = rung.repairs.length === 0 ? "" : ` It resends the data of ${rung.repairs.map(nameOf).join(", ")}.`;
  const waste = rung.needless ? " A needless resend: its data had arrived, or was on its way." : "";
  return `${trip}: ${rung.text}.${repair}${waste}${rung.dropped ? fateOf(rung) : ""}`;
}

function distanceToLine({ x, y }, from, to) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const along = clamp(((x - from.x) * dx + (y - from.y) * dy) / (dx * dx + dy * dy), 0, 1);
  return Math.hypot(from.x + along * dx - x, from.y + along * dy - y);
}

// Chart.js would take the nearest end, which in the middle of a line is often another's.
Chart.Interaction.modes.nearestLine = (chart, event) => {
  const meta = nearest(chart.getSortedVisibleDatasetMetas(), ({ data }) => distanceToLine(event, ...data));
  return [{ element: meta.data[1], datasetIndex: meta.index, index: 1 }];
};
Chart.Tooltip.positioners.atPointer = (_, pointer) => pointer;

const repairLinks = {
  id: "repairLinks",
  afterDatasetsDraw({ ctx, chartArea, scales, data }) {
    const yOf = (ns) => scales.y.getPixelForValue(ns / 1e6);
    ctx.save();
    ctx.beginPath();
    ctx.rect(chartArea.left - 10, chartArea.top, chartArea.width + 20, chartArea.height + 10);
    ctx.clip();
    ctx.strokeStyle = themed("series-1");
    ctx.lineWidth = 1.5;
    for (const { rung, data: [, cross] } of data.datasets) {
      const [sender, receiver] = rung.up ? [chartArea.left, chartArea.right] : [chartArea.right, chartArea.left];
      const x = scales.x.getPixelForValue(cross.x);
      ctx.setLineDash([2, 3]);
      ctx.beginPath();
      if (rung.resends.length > 0) {
        ctx.moveTo(x, yOf(rung.sent_ns));
        const resentAt = yOf(ladder[rung.resends[0]].sent_ns);
        ctx.quadraticCurveTo(x, resentAt, sender, resentAt);
      }
      ctx.stroke();
      if (rung.delivered_ns === undefined) continue;
      ctx.setLineDash([]);
      ctx.beginPath();
      ctx.arc(receiver, yOf(rung.delivered_ns), 8, 0, 2 * Math.PI);
      ctx.stroke();
    }
    ctx.restore();
  },
};

const brokenLine = {
  id: "brokenLine",
  afterDatasetsDraw({ ctx, chartArea: { left, right, top, bottom }, scales }) {
    const y = report.broken && scales.y.getPixelForValue(report.broken.ns / 1e6);
    if (!(y >= top - 1 && y <= bottom + 1)) return;
    ctx.save();
    ctx.fillStyle = themed("failure");
    ctx.fillRect(left, y - 1.5, right - left, 3);
    ctx.font = "bold 13px system-ui";
    ctx.fillText(`${report.broken.property} breaks here`, left + 8, y - 8);
    ctx.restore();
  },
};

// Starts at the datagrams that lead up to it, and says where it is.
function findBreak() {
  const { ns, property } = report.broken;
  const isBeyond = report.beyondLadder > 0 && ns > ladder.at(-1).sent_ns;
  if (!isBeyond) view.first = Math.max(0, ladder.findLastIndex((rung) => rung.sent_ns <= ns) + 4 - rungsShown);
  return ` ${property} breaks at ${inMs(ns)}${isBeyond ? ", which is later" : ", where the thick line is"}.`;
}

function lineOf(rung, index) {
  const { up, sent_ns, arrives_ns, dropped, resent } = rung;
  const end = dropped ? { x: up ? 0.4 : 0.6, y: sent_ns / 1e6 } : { x: up ? 1 : 0, y: arrives_ns / 1e6 };
  const colour = themed(rungKinds.find(({ holds }) => holds(rung)).colour);
  const isChosen = index === view.chosen || ladder[view.chosen]?.resends.includes(index);
  return {
    rung,
    data: [{ x: up ? 0 : 1, y: sent_ns / 1e6 }, end],
    borderColor: colour,
    backgroundColor: colour,
    borderWidth: isChosen ? 4 : 1.5,
    borderDash: resent ? [6, 4] : [],
    pointStyle: ["circle", dropped ? "crossRot" : "triangle"],
    pointRadius: [2, dropped ? 7 : 4],
    pointHoverRadius: 9,
    clip: 10,
  };
}

function drawLadder() {
  const chart = Chart.getChart(byId("ladder").querySelector("canvas"));
  const shown = ladder.slice(view.first, view.first + view.count);
  chart.data.datasets = shown.map((rung, i) => lineOf(rung, view.first + i));
  const isAtEnd = report.beyondLadder === 0 && view.first + view.count >= ladder.length;
  chart.options.scales.y.suggestedMax = isAtEnd ? report.broken?.ns / 1e6 || undefined : undefined;
  showTip(chart, []);
  byId("ladder").querySelector("figcaption").textContent = `Datagrams ${view.first + 1} to ${view.first + shown.length} of ${ladder.length}`;
  byId("rung").value = view.first;
  byId("rung-story").textContent = view.chosen === null ? "" : storyOf(ladder[view.chosen]);
  byId("next-drop").disabled = dropAfter(1) === undefined;
  byId("previous-drop").disabled = dropAfter(-1) === undefined;
}

function dropAfter(step) {
  const drops = ladder.flatMap((rung, index) => (rung.dropped ? [index] : []));
  const from = view.chosen ?? view.first - 0.5;
  return step > 0 ? drops.find((index) => index > from) : drops.findLast((index) => index < from);
}

// With its resends, if they are near enough.
function showDrop(index) {
  view.chosen = index;
  view.first = Math.max(0, index - 3);
  view.count = clamp((ladder[index].resends.at(-1) ?? index) + 4 - view.first, rungsShown, mostRungsShown);
  drawLadder();
}

function stepThroughRungs(step) {
  view.chosen = clamp((view.chosen ?? view.first - 1) + step, 0, ladder.length - 1);
  view.first = clamp(view.first, view.chosen - view.count + 1, view.chosen);
  drawLadder();
}

function startLadder() {
  clear("ladder");
  byId("trace").hidden = false;
  const end = inMs(ladder.at(-1).sent_ns);
  byId("ladder-end").textContent =
    report.beyondLadder > 0
      ? `The ladder stops at ${end}, after ${ladder.length} datagrams; the other ${report.beyondLadder} are in the trace or capture.`
      : `The ladder holds all ${ladder.length} datagrams, up to ${end}.`;
  if (report.broken) byId("ladder-end").textContent += findBreak();
  const { figure, canvas } = frame("ladder", "Packet ladder");
  const legend = figure.appendChild(make("div", { className: "legend" }));
  legend.append(...rungKinds.map(({ name, colour }) => legendEntry("span", "━", themed(colour), name)));
  const label = ({ dataset }) => storyOf(dataset.rung).match(/.{1,44}(?: |$)|.{1,44}/g).slice(0, 14);
  new Chart(canvas, {
    type: "line",
    plugins: [repairLinks, brokenLine],
    data: { datasets: [] },
    options: {
      animation: false,
      maintainAspectRatio: false,
      layout: { padding: { right: 10 } },
      interaction: { mode: "nearestLine" },
      scales: {
        x: { type: "linear", position: "top", min: 0, max: 1, ticks: { stepSize: 1, callback: (value) => ["client", "server"][value] } },
        y: axis("time, ms", { reverse: true }),
      },
      plugins: { legend: { display: false }, tooltip: { position: "atPointer", displayColors: false, callbacks: { title: () => "", label } } },
    },
  });
  onStep(canvas, stepThroughRungs);
  byId("rung").max = Math.max(0, ladder.length - rungsShown);
  byId("rung").oninput = (event) => {
    Object.assign(view, { first: Number(event.target.value), count: rungsShown, chosen: null });
    drawLadder();
  };
  byId("next-drop").onclick = () => showDrop(dropAfter(1));
  byId("previous-drop").onclick = () => showDrop(dropAfter(-1));
  drawLadder();
}

// The charts of what explain and tune found.
function barsOf({ points }) {
  const colour = ({ isMarked }) => themed(isMarked ? "series-0" : "series-5");
  const labels = points.map(({ label }) => label.match(/\S.{0,13}(?= |$)|\S+/g));
  const data = points.map((point, i) => ({ ...point, x: i }));
  return { type: "bar", labels, datasets: [series("", 0, data, { backgroundColor: points.map(colour), borderWidth: 0 })], x: { type: "category", ticks: { autoSkip: false } }, hasLegend: false };
}

function dotsOf({ points, xAxis, isFront }) {
  const dot = (point, i) => series(point.label, i + (isFront ? 1 : 0), [point], { pointRadius: point.isMarked ? 10 : 6, pointHoverRadius: 11, clip: 14 });
  const front = series("Each is the cheapest that is so good", 0, points, { showLine: true, pointRadius: 4, clip: 8, order: 1 });
  return { type: "scatter", datasets: isFront ? [front, ...points.filter(({ isMarked }) => isMarked).map(dot)] : points.map(dot), x: axis(xAxis, { grace: "10%" }) };
}

function drawPlots() {
  document.querySelectorAll(".plots").forEach((place, section) => {
    place.id = `plots-${section}`;
    clear(place.id);
    for (const plot of report.plots[section]) {
      const y = axis(plot.yAxis, { beginAtZero: !plot.xAxis });
      draw(place.id, { title: plot.title, y, tip: (point) => point.text, ...(plot.xAxis ? dotsOf(plot) : barsOf(plot)) });
    }
  });
}

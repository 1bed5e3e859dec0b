// Rollbacks by depth, as a bar for each input delay.
function drawRollbacks() {
  const played = cells.filter((cell) => cell.rollbacks);
  byId("game").hidden = played.length === 0;
  clear("rollbacks");
  const delayKey = "game.input_delay";
  const others = (cell) => [cell.transport, ...cell.sweep.filter(({ key }) => key !== delayKey).map(({ key, text }) => `${key}=${text}`)].join(", ");
  const deepest = Math.max(1, ...played.map(({ rollbacks }) => rollbacks.byDepth.findLastIndex((count) => count > 0)));
  const highest = Math.max(...played.map(({ rollbacks }) => rollbacks.byDepth.reduce((sum, count) => sum + count)));
  const mostCharts = 24;
  for (const name of distinct(played.map(others)).slice(0, mostCharts)) {
    const own = played.filter((cell) => others(cell) === name).sort((a, b) => a.rollbacks.inputDelay - b.rollbacks.inputDelay);
    const datasets = Array.from({ length: deepest }, (_, i) => {
      // Deeper is darker and redder, so that the order reads without the legend.
      const share = deepest === 1 ? 0 : i / (deepest - 1);
      const colour = `hsl(${200 + 160 * share} 65% ${72 - 32 * share}%)`;
      const points = own.map(({ rollbacks }) => ({ x: String(rollbacks.inputDelay), y: rollbacks.byDepth[i + 1] ?? 0 }));
      return series(i === 0 ? "1 frame" : `${i + 1} frames`, 2, points, { borderColor: colour, backgroundColor: colour, borderWidth: 0, maxBarThickness: 60 });
    });
    draw("rollbacks", {
      title: `Rollbacks by depth: ${name}`,
      type: "bar",
      labels: own.map(({ rollbacks }) => String(rollbacks.inputDelay)),
      datasets,
      x: axis("input delay, frames", { type: "category", offset: true, stacked: true }),
      y: axis("rollbacks a minute, for one peer", { min: 0, suggestedMax: highest, stacked: true }),
      heading: ({ x }) => `Input delay ${x}`,
      tip: ({ y }) => `${y.toFixed(1)} a minute`,
    });
  }
}

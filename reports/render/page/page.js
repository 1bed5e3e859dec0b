// Puts the page together.
const points = distinct(cells.map((cell) => cell.point));

// The address holds the point, so that Back, a reload and a link all show the same one.
function showPoint() {
  const wanted = new URLSearchParams(location.hash.slice(1)).get("at");
  byId("point").value = points.includes(wanted) ? wanted : points.at(-1);
  drawPoint(byId("point").value);
}

function drawAll() {
  Chart.defaults.color = themed("text");
  Chart.defaults.borderColor = themed("rule");
  drawPlots();
  drawRollbacks();
  if (cells.length > 1) drawSweep();
  if (cells.length > 0) showPoint();
  if (ladder.length > 0) startLadder();
}

prepareTables(document);
byId("point").append(...points.map((point) => new Option(point, point)));
byId("overview").hidden = cells.length < 2;
byId("picker").hidden = points.length < 2;
byId("point").onchange = ({ target }) => {
  history.replaceState(null, "", `#${new URLSearchParams({ at: target.value })}`);
  showPoint();
};
if (cells.length > 0) addEventListener("hashchange", showPoint);
matchMedia("screen and (prefers-color-scheme: dark)").onchange = drawAll;

// Paper is light and as wide as it is, whatever the screen, and nobody can open a table on it.
let openedForPrint = [];
addEventListener("beforeprint", () => {
  openedForPrint = [...document.querySelectorAll("details:not([open], .note)")];
  for (const details of openedForPrint) details.open = true;
  document.documentElement.classList.add("printing");
  drawAll();
});
addEventListener("afterprint", () => {
  for (const details of openedForPrint) details.open = false;
  document.documentElement.classList.remove("printing");
  drawAll();
});
drawAll();

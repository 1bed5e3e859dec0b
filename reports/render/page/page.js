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

// As many of the columns that name a row as leave room for its figures.
function pinColumns(table) {
  let left = 0;
  for (let column = 0; column < table.dataset.naming; ++column) {
    const width = table.rows[0].cells[column].getBoundingClientRect().width;
    const fits = left + width < 0.66 * table.parentElement.clientWidth;
    for (const { cells: row } of table.rows) {
      row[column].classList.toggle("pinned", fits);
      row[column].style.left = `${left}px`;
    }
    left += width;
  }
}

// A heading that is a long path may break after its dots.
for (const heading of document.querySelectorAll("th")) {
  heading.replaceChildren(...heading.textContent.split(/(?<=[a-z]\.)/).flatMap((part) => [part, make("wbr")]));
}

const tableWatcher = new ResizeObserver((entries) => entries.forEach(({ target }) => pinColumns(target.firstChild)));
for (const table of document.querySelectorAll("table")) {
  for (const cell of table.querySelectorAll(`tr > :nth-child(-n + ${table.dataset.naming})`)) {
    cell.classList.add("naming");
    const box = make("span");
    box.append(...cell.childNodes);
    cell.append(box);
  }
  // On a phone, a row with prose in it is stacked, and each value needs its heading.
  if (table.querySelector("td.long")) {
    table.classList.add("stacked");
    for (const cell of table.querySelectorAll("td")) cell.dataset.heading = table.rows[0].cells[cell.cellIndex].textContent;
  }
  tableWatcher.observe(table.parentElement);
}

for (const block of document.querySelectorAll("pre")) {
  const button = make("button", { type: "button", className: "copy", textContent: "Copy" });
  button.onclick = () => {
    getSelection().selectAllChildren(block);
    navigator.clipboard?.writeText(block.textContent);
  };
  block.before(button);
}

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

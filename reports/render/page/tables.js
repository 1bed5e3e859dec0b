// Makes tables fit a narrow screen, and gives each block of code a button that copies it.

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

function prepareTables(root) {
  // A heading that is a long path may break after its dots.
  for (const heading of root.querySelectorAll("th")) {
    heading.replaceChildren(...heading.textContent.split(/(?<=[a-z]\.)/).flatMap((part) => [part, make("wbr")]));
  }

  const tableWatcher = new ResizeObserver((entries) => entries.forEach(({ target }) => pinColumns(target.firstChild)));
  for (const table of root.querySelectorAll("table")) {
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

  for (const block of root.querySelectorAll("pre")) {
    const button = make("button", { type: "button", className: "copy", textContent: "Copy" });
    button.onclick = () => {
      getSelection().selectAllChildren(block);
      navigator.clipboard?.writeText(block.textContent);
    };
    block.before(button);
  }
}

"use strict";
// The pages read well without this script. It adds sorting, searching and stepping.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

function setUpClass(table) {
  const lists = [table.tBodies[0], ...all(".grid .rows")];
  // These letters are no other letter with an accent, but people type them so.
  const plain = { ø: "o", ł: "l", đ: "d", ð: "d", ħ: "h", ı: "i", ß: "ss", æ: "ae", œ: "oe", þ: "th" };
  const fold = (text) =>
    text.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "").replace(/./gu, (it) => plain[it] ?? it);
  // A student's row in the table, then in each grid.
  const rows = lists.map((list) => [...list.children]);
  const students = rows[0].map((row, index) => ({
    rows: rows.map((list) => list[index]),
    text: fold(all("th, .id", row).map((cell) => cell.textContent).join(" ")),
    tags: row.dataset.tags.split(" "),
  }));
  const search = document.getElementById("search");
  const filters = all("[data-tag]");
  let tag = null;

  function filter() {
    const terms = fold(search.value).split(/\s+/);
    let shown = 0;
    for (const student of students) {
      const matches =
        (!tag || student.tags.includes(tag)) && terms.every((term) => student.text.includes(term));
      for (const row of student.rows) row.hidden = !matches;
      shown += matches;
    }
    for (const button of filters) button.ariaPressed = button.dataset.tag === tag;
    document.getElementById("shown").textContent =
      shown === students.length ? shown : `${shown} of ${students.length}`;
  }
  search.addEventListener("input", filter);
  // After Back, the browser puts the text into the box again with no event, once the page has loaded.
  addEventListener("pageshow", () => setTimeout(filter));
  for (const button of filters) {
    button.addEventListener("click", () => {
      tag = tag === button.dataset.tag ? null : button.dataset.tag;
      filter();
    });
  }

  const headers = all("thead th", table);
  const collator = new Intl.Collator(undefined, { numeric: true });
  headers.forEach((header, column) => {
    header.addEventListener("click", () => {
      const sign = header.ariaSort === "ascending" ? -1 : 1;
      for (const other of headers) other.ariaSort = null;
      header.ariaSort = sign > 0 ? "ascending" : "descending";
      students.sort((left, right) => {
        const [a, b] = [left, right].map((student) => student.rows[0].cells[column]);
        const numeric = "value" in a.dataset;
        return sign * (numeric ? a.dataset.value - b.dataset.value : collator.compare(a.textContent, b.textContent));
      });
      lists.forEach((list, index) => {
        list.replaceChildren();
        for (const student of students) list.append(student.rows[index]);
      });
    });
  });
}

// Names the cell under the pointer, which saves a title on each of 100,000 cells.
function setUpGrid(grid) {
  const tests = all(".head span", grid).slice(1);
  grid.addEventListener("pointermove", ({ target, clientX }) => {
    if (!target.matches(".rows i")) return;
    const strip = target.parentElement;
    const { left, width } = strip.getBoundingClientRect();
    const test = tests[Math.floor(((clientX - left) / width) * tests.length)];
    target.title = `${strip.previousSibling.textContent}, ${test?.textContent}: ${target.className}`;
  });
}

function setUpPicture(picture) {
  const slider = picture.querySelector("input");
  const rows = all("tbody tr", picture);
  const list = picture.querySelector(".scroll");

  function show(index) {
    slider.value = index;
    const row = rows[slider.value];
    for (const other of rows) other.ariaCurrent = other === row ? "step" : null;
    const cells = all("[data-state]", row);
    all(".side", picture).forEach((side, which) => {
      const amounts = cells[which].dataset.state.split(" ");
      side.querySelector(".caption").textContent = cells[which].dataset.caption;
      side.querySelector("svg").ariaLabel = amounts.join(" and ");
      all(".jug", side).forEach((jug, place) => {
        jug.querySelector(".water").style.setProperty("--level", amounts[place] / jug.dataset.capacity);
        jug.querySelector(".amount").textContent = amounts[place];
      });
    });
    const number = row.cells[0].textContent;
    const step = number === "0" ? "Start" : `Step ${number}`;
    picture.querySelector("output").textContent = step;
    picture.classList.toggle("diverged", row.matches(".diverges"));
    const [yours, shortest] = cells.map(({ dataset }) => `${dataset.caption}, ${dataset.state}`);
    slider.ariaValueText = `${step}. Yours: ${yours}. Shortest: ${shortest}.`;
    list.scrollTop = row.offsetTop - list.clientHeight / 2;
  }
  const move = (by) => show(slider.valueAsNumber + by);
  slider.addEventListener("input", () => move(0));
  rows.forEach((row, index) => row.addEventListener("click", () => show(index)));
  for (const button of all("[data-move]", picture)) {
    button.addEventListener("click", () => move(Number(button.dataset.move)));
  }
  picture.addEventListener("keydown", (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (by && event.target !== slider && !event.altKey) move(by);
  });
  move(0);
}

for (const controls of all(".controls")) controls.hidden = false;
all("#students").forEach(setUpClass);
all(".grid").forEach(setUpGrid);
all(".picture").forEach(setUpPicture);
addEventListener("beforeprint", () => all("details").forEach((details) => (details.open = true)));

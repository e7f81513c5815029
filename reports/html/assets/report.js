// @ts-check
// Sorting, filtering and tips. The page reads the same without them.
"use strict";

const root = document.documentElement;
const tip = /** @type {HTMLElement} */ (document.getElementById("tip"));
let tipScroll = 0;

/**
 * @param {ParentNode} scope
 * @param {string} selector
 * @returns {HTMLElement[]}
 */
const all = (scope, selector) => Array.from(scope.querySelectorAll(selector));

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {string} text
 */
function svgElement(tag, attributes, text = "") { // eslint-disable-line no-unused-vars -- the scripts that follow use it
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.textContent = text;
  return element;
}

/**
 * A change is written "+3.1%" or "x5.2", and the two must sort together.
 * @param {string} text
 * @returns {number}
 */
function numberIn(text) {
  const value = text.startsWith("x") ? 100 * (parseFloat(text.slice(1)) - 1) : parseFloat(text);
  return Number.isNaN(value) ? -Infinity : value;
}

/**
 * A click sorts, a second reverses, and a third restores the first order.
 * @param {HTMLTableElement} table
 */
function makeSortable(table) {
  const original = Array.from(table.tBodies);
  const headers = all(table, "thead th");
  headers.forEach((header, column) => {
    const button = document.createElement("button");
    button.type = "button";
    button.append(...Array.from(header.childNodes));
    header.append(button);
    const numeric = header.classList.contains("n");
    const cycle = numeric ? ["descending", "ascending"] : ["ascending", "descending"];
    /** @type {(body: HTMLTableSectionElement) => string} */
    const cell = (body) => (body.rows[0].cells[column].textContent ?? "").trim();
    button.addEventListener("click", () => {
      const next = cycle[cycle.indexOf(header.getAttribute("aria-sort") ?? "") + 1];
      headers.forEach((other) => other.removeAttribute("aria-sort"));
      const bodies = original.slice();
      if (next) {
        header.setAttribute("aria-sort", next);
        const sign = next === "ascending" ? 1 : -1;
        bodies.sort((a, b) => sign * (numeric
          ? numberIn(cell(a)) - numberIn(cell(b)) || 0
          : cell(a).localeCompare(cell(b), undefined, { numeric: true })));
      }
      table.append(...bodies);
    });
  });
}

/** @param {HTMLInputElement} input */
function makeFilter(input) {
  input.addEventListener("input", () => {
    const words = input.value.toLowerCase().split(/\s+/);
    for (const body of all(input.parentElement ?? input, "tbody")) {
      const text = all(body, "tr:not(.more) > *").map((cell) => cell.textContent).join(" ").toLowerCase();
      body.hidden = !words.every((word) => text.includes(word));
    }
  });
}

/** @param {HTMLElement} element It holds a figure for each pair of cases. */
function makePairChooser(element) {
  const menus = Array.from(element.querySelectorAll("select"));
  const show = () => {
    const key = menus.map((menu) => menu.selectedIndex).join(" ");
    for (const pair of all(element, "[data-pair]")) pair.hidden = pair.dataset.pair !== key;
  };
  element.addEventListener("change", show);
  addEventListener("pageshow", show);
}

/**
 * @param {Element} mark
 * @returns {string}
 */
function tipOf(mark) {
  // The browser would show its own, slower tip as well.
  const title = mark instanceof SVGElement ? mark.querySelector(":scope > title") : null;
  if (title) {
    mark.setAttribute("data-tip", title.textContent ?? "");
    title.remove();
  }
  return mark.getAttribute("data-tip") ?? "";
}

/**
 * @param {Element} mark
 * @param {number} x
 * @param {number} y
 */
function showTip(mark, x, y) {
  tip.textContent = tipOf(mark);
  tip.hidden = !tip.textContent;
  tipScroll = scrollY;
  tip.style.left = `${Math.max(4, Math.min(x + 12, innerWidth - tip.offsetWidth - 8))}px`;
  tip.style.top = `${Math.min(y + 16, innerHeight - tip.offsetHeight - 4)}px`;
}

/**
 * The arrow keys step through the marks of the chart that has the focus.
 * @param {KeyboardEvent} event
 */
function stepThroughTips(event) {
  const chart = event.target;
  const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
  if (event.key === "Escape") tip.hidden = true;
  if (!(chart instanceof SVGSVGElement) || !step) return;
  event.preventDefault();
  const marks = Array.from(chart.querySelectorAll("rect, circle, text")).filter((mark) => tipOf(mark));
  const at = marks.findIndex((mark) => mark.classList.contains("current"));
  marks[at]?.classList.remove("current");
  const next = marks[at < 0 ? 0 : (at + step + marks.length) % marks.length];
  if (!next) return;
  next.classList.add("current");
  const box = next.getBoundingClientRect();
  showTip(next, box.left, box.bottom - 8);
}

/**
 * A finger is wider than a dot.
 * @type {(target: Element, x: number, y: number) => Element}
 */
function markNear(target, x, y) {
  let [nearest, distance] = [target, tipOf(target) ? 0 : 24];
  for (const dot of Array.from(target.closest("svg")?.querySelectorAll("circle") ?? [])) {
    const box = dot.getBoundingClientRect();
    const own = Math.hypot(box.x + box.width / 2 - x, box.y + box.height / 2 - y);
    if (own < distance) [nearest, distance] = [dot, own];
  }
  return nearest;
}

/** Not every browser opens the fold that a link leads into. */
function openLinkedFold() {
  const fold = document.getElementById(location.hash.slice(1))?.closest("details");
  if (fold) fold.open = true;
  fold?.scrollIntoView();
}

/** @param {HTMLElement} view It gets a note while it cuts its table. */
function noteOverflow(view) {
  const note = () => {
    view.parentElement?.classList.toggle("wide", view.scrollWidth > view.clientWidth + 1);
    view.parentElement?.classList.toggle("tall", view.scrollHeight > view.clientHeight + 1);
  };
  const observer = new ResizeObserver(() => requestAnimationFrame(note));
  for (const each of [view, ...all(view, ":scope > table")]) observer.observe(each);
}

root.classList.add("has-script");
document.querySelectorAll("table").forEach(makeSortable);
document.querySelectorAll("input").forEach((input) => { if (input.closest(".table")) makeFilter(input); });
all(document, ".pairs").forEach(makePairChooser);
all(document, ".table > .scroll").forEach(noteOverflow);
all(document, ".plot > svg, .flame > svg").forEach((chart) => chart.setAttribute("tabindex", "0"));
addEventListener("hashchange", openLinkedFold);
openLinkedFold();
document.addEventListener("pointermove", (event) => {
  if (event.target instanceof Element) showTip(event.target, event.clientX, event.clientY);
});
// A finger does not hover, so its tip stays until the next touch.
document.addEventListener("click", (event) => {
  if (event.target instanceof Element) showTip(markNear(event.target, event.clientX, event.clientY), event.clientX, event.clientY);
});
// A tip is fixed to the screen, and its mark is not.
addEventListener("scroll", () => { if (scrollY !== tipScroll) tip.hidden = true; });
document.addEventListener("keydown", stepThroughTips);
document.addEventListener("focusout", (event) => { if (event.target instanceof SVGElement && event.relatedTarget) tip.hidden = true; });
document.getElementById("theme")?.addEventListener("click", () => {
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? preferred) === "dark" ? "light" : "dark";
});

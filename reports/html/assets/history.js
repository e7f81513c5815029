// Draws a case of the history when it is opened, and one of its nights. It follows report.js in one script.
/* global all, makeSortable, svgElement */

/**
 * @typedef {object} RowData
 * @property {string} name
 * @property {string} level  "total", "metric", "op" or "layer".
 * @property {string} unit
 * @property {number} limit  In percent.
 * @property {number[]} points  Four numbers each: the runs since the point before, the changes against the first
 *   baseline and against the night's, in hundredths of a percent, and the amount in `unit`.
 * @property {Record<number, string>} causes  By run.
 *
 * @typedef {object} CaseData
 * @property {string[]} machines
 * @property {number[]} nights  By run, like `kinds`, which index `machines`.
 * @property {number[]} kinds
 * @property {string} verdicts  The first letter of each run's.
 * @property {Record<number, string[]>} notes  By run.
 * @property {{row: number, run: number, size: number}[]} steps
 * @property {number} worst  The newest run on the kind of machine where the case stands worst.
 * @property {number} [pinned]  The first run after the pin was set.
 * @property {RowData[]} rows
 *
 * @typedef {{run: number, level: number, change: number, amount: number}} Point
 * @typedef {RowData & {series: Point[]}} Row
 */

/** @type {{nights: [string, string][], commits: string}} Each night's day and commit, and the address of commits. */
const shared = JSON.parse(document.getElementById("nights")?.textContent ?? "{}");

/** @type {Record<string, [string, string]>} The word and the style of each verdict. */
const verdicts = { p: ["pass", "plain"], r: ["regression", "bad"], i: ["no verdict", "unsure"], e: ["error", "bad"] };

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** @param {number} percent */
const changeText = (percent) => percent >= 100 ? `x${(1 + percent / 100).toFixed(1)}` : `${percent < 0 ? "" : "+"}${percent.toFixed(1)}%`;

/**
 * A few round values.
 * @param {number} low
 * @param {number} high
 */
function ticksBetween(low, high) {
  const power = 10 ** Math.floor(Math.log10((high - low) / 4));
  const step = power * ([1, 2, 5].find((digit) => (high - low) / (digit * power) <= 5) ?? 10);
  const ticks = [];
  for (let count = Math.ceil(low / step); count * step <= high; ++count) ticks.push(Number((count * step).toPrecision(10)));
  return ticks;
}

class CaseView {
  /** @param {HTMLElement} fold */
  constructor(fold) {
    /** @type {CaseData} */
    this.data = JSON.parse(all(fold, "script")[0].textContent ?? "");
    /** @type {Row[]} */
    this.rows = this.data.rows.map((row) => {
      const series = [];
      for (let at = 0, run = 0; at < row.points.length; at += 4) {
        const [skipped, level, change, amount] = row.points.slice(at, at + 4);
        series.push({ run: run += skipped, level: level / 100, change: change / 100, amount });
      }
      return { ...row, series };
    });
    this.last = this.data.nights.length - 1;
    this.run = this.data.worst;
    this.first = 0;
    /** @type {Row | undefined} The layer that has a chart. */
    this.layer = undefined;
    this.charts = element("div", { class: "grid" });
    this.menu = /** @type {HTMLSelectElement} */ (element("select", { autocomplete: "off" }));
    this.night = element("div", { "aria-live": "polite" });
    this.panel = element("div", { class: "night" }, this.nightControls(), this.night);
    if (this.last < 0) return;
    all(fold, ".drawn")[0].append(this.legend(), this.charts, this.panel);
    for (const button of all(fold, "button[data-run]")) button.addEventListener("click", () => this.reveal(Number(button.dataset.run)));
    let width = 0;
    new ResizeObserver(() => {
      if (width !== this.charts.clientWidth) requestAnimationFrame(() => this.drawCharts());
      width = this.charts.clientWidth;
    }).observe(this.charts);
    this.select(this.run);
  }

  /** @param {number} run */
  nightOf(run) { return shared.nights[this.data.nights[run]]; }

  legend() {
    const kinds = this.data.machines.map((name, kind) => element("li", {}, element("b", { class: `series${kind % 6}` }, "●"), name || "an unnamed machine"));
    const legend = element("ul", { class: "legend" }, ...kinds, element("li", {}, element("b", { class: "bad" }, "○"), "a regression"));
    const recent = 90;
    if (this.last < recent) return legend;
    const box = /** @type {HTMLInputElement} */ (element("input", { type: "checkbox", autocomplete: "off" }));
    box.addEventListener("change", () => {
      this.first = box.checked ? this.last + 1 - recent : 0;
      this.drawCharts();
    });
    legend.append(element("li", {}, element("label", {}, box, ` Only the last ${recent} runs`)));
    return legend;
  }

  nightControls() {
    for (let run = this.last; run >= 0; --run) {
      const [day, commit] = this.nightOf(run);
      const machine = this.data.machines.length > 1 ? ` on ${this.data.machines[this.data.kinds[run]]}` : "";
      this.menu.append(new Option(`${day} ${commit.slice(0, 7)} ${verdicts[this.data.verdicts[run]][0]}${machine}`, String(run)));
    }
    this.menu.addEventListener("change", () => this.select(Number(this.menu.value)));
    const buttons = [-1, 1].map((step) => {
      const button = element("button", { type: "button" }, step < 0 ? "Earlier" : "Later");
      button.addEventListener("click", () => this.select(this.run + step));
      return button;
    });
    return element("div", { class: "controls" }, element("label", {}, "Night ", this.menu), ...buttons);
  }

  /** @param {number} run */
  select(run) {
    this.run = Math.min(Math.max(run, 0), this.last);
    this.menu.value = String(this.run);
    this.drawNight();
    this.drawCharts();
  }

  /** @param {number} run */
  reveal(run) {
    this.select(run);
    this.panel.scrollIntoView({ block: "nearest" });
  }

  drawNight() {
    const [day, commit] = this.nightOf(this.run);
    const [word, style] = verdicts[this.data.verdicts[this.run]];
    const hash = commit.slice(0, 10);
    const machine = this.data.machines[this.data.kinds[this.run]];
    this.night.replaceChildren(
      element("p", {}, element("b", { class: `state ${style}` }, word), ` on ${day}`, commit && ", at ",
        commit && shared.commits ? element("a", { href: shared.commits + commit }, hash) : hash, machine && `, on ${machine}`, "."),
      element("ul", {}, ...(this.data.notes[this.run] ?? []).map((note) => element("li", {}, note))));
    const measured = this.rows.flatMap((row) => row.series.filter((point) => point.run === this.run).map((point) => ({ row, point })));
    if (measured.length === 0) return this.night.append(element("p", { class: "faint" }, "This run took no turns with a reference build, so only its verdict was kept."));
    /** @type {(each: {row: Row, point: Point}) => number} */
    const rank = ({ row, point }) => row.level === "total" ? 1e12 : (point.change > row.limit ? 1e6 : 0) + (row.level === "metric" ? 1e5 : Math.abs(point.amount * point.change / (100 + point.change)));
    const titles = ["Row", "That night", "Against its baseline", "Limit"];
    const head = element("thead", {}, element("tr", {}, ...titles.map((title, at) => element("th", { scope: "col", class: at ? "n" : "" }, title))));
    const bodies = measured.sort((a, b) => rank(b) - rank(a)).map(({ row, point }) => {
      const name = this.hasChart(row) ? row.name : element("button", { type: "button", class: "name" }, row.name);
      if (typeof name !== "string") name.addEventListener("click", () => this.chartLayer(row));
      const cells = [point.amount ? `${point.amount} ${row.unit}` : "", changeText(point.change), changeText(row.limit)];
      const cause = row.causes[this.run];
      return element("tbody", { class: point.change > row.limit && style === "bad" ? "bad" : "plain" },
        element("tr", {}, element("th", { scope: "row" }, name), ...cells.map((text, at) => element("td", { "class": "n", "data-title": titles[at + 1] }, text))),
        cause ? element("tr", { class: "notes" }, element("td", { colspan: "4" }, cause)) : "");
    });
    const table = /** @type {HTMLTableElement} */ (element("table", {}, head, ...bodies));
    makeSortable(table);
    this.night.append(element("div", { class: "table" }, table),
      element("p", { class: "faint" }, "Click a layer for its chart. The page holds the 30 largest or slowest layers of the last 30 runs, and those of each step."));
  }

  /** @param {Row} row */
  hasChart(row) { return row.level === "total" || row.level === "metric"; }

  /** @param {Row} row */
  chartLayer(row) {
    this.layer = row;
    this.drawCharts();
    this.charts.lastElementChild?.scrollIntoView({ block: "nearest" });
  }

  drawCharts() {
    /** @type {[Row, "level" | "amount"][]} */
    const plots = [];
    for (const row of [...this.rows.filter((each) => this.hasChart(each)), ...this.layer ? [this.layer] : []]) {
      const hasAmounts = row.series.some((point) => point.amount > 0);
      if (row.level !== "metric" || !hasAmounts) plots.push([row, "level"]);
      if (hasAmounts && this.hasChart(row)) plots.push([row, "amount"]);
    }
    const places = plots.map(() => element("div", { class: "plot trend" }));
    this.charts.replaceChildren(...plots.map(([row, key], at) => element("figure", {},
      element("figcaption", {}, element("b", {}, `${row.name}, ${key === "level" ? "against the first baseline" : `in ${row.unit} on each night's machine`}`)), places[at])));
    plots.forEach(([row, key], at) => places[at].append(new TrendChart(this, row, key, places[at].clientWidth - 60).svg));
  }
}

class TrendChart {
  /**
   * @param {CaseView} view
   * @param {Row} row
   * @param {"level" | "amount"} key
   * @param {number} width
   */
  constructor(view, row, key, width) {
    this.view = view;
    this.row = row;
    this.key = key;
    this.width = Math.max(width, 100);
    this.height = 150;
    this.first = view.hasChart(row) ? view.first : Math.max(view.first, row.series[0]?.run ?? 0);
    this.points = row.series.filter((point) => point.run >= this.first && (key === "level" || point.amount > 0));
    const values = this.points.map((point) => point[key]);
    // Noise must not fill the chart.
    this.low = key === "level" ? Math.min(-row.limit / 2, ...values) : 0;
    this.high = Math.max(key === "level" ? Math.max(row.limit, 1) : 1e-9, ...values);
    this.high += (this.high - this.low) / 5;
    this.svg = svgElement("svg", { "width": "100%", "height": this.height, "role": "group", "tabindex": 0, "aria-label": `${row.name} by night` });
    this.drawAxes();
    this.drawSteps();
    this.drawPoints();
    this.svg.addEventListener("click", (event) => {
      if (!(event instanceof MouseEvent) || (event.target instanceof Element && event.target.closest("a"))) return;
      view.reveal(this.first + Math.floor((event.clientX - this.svg.getBoundingClientRect().left) / this.width * (view.last + 1 - this.first)));
    });
  }

  /** @param {number} run */
  x(run) { return (run + 0.5 - this.first) / (this.view.last + 1 - this.first) * this.width; }

  /** @param {number} value */
  y(value) { return (this.high - value) / (this.high - this.low) * this.height; }

  /**
   * @param {number} run
   * @param {string} style
   */
  upright(run, style) { this.svg.append(svgElement("line", { class: style, x1: this.x(run), x2: this.x(run), y1: 0, y2: this.height })); }

  drawAxes() {
    this.svg.append(svgElement("rect", { class: "ground", width: this.width, height: this.height }));
    for (const tick of ticksBetween(this.low, this.high)) {
      this.svg.append(svgElement("line", { class: tick === 0 ? "axis" : "rule", x1: 0, x2: this.width, y1: this.y(tick), y2: this.y(tick) }),
        svgElement("text", { class: "tick before", x: 0, y: this.y(tick) + 4 }, `${tick}${this.key === "level" ? "%" : ""}`));
    }
    const count = this.view.last + 1 - this.first;
    const stride = Math.ceil(count / Math.max(Math.floor(this.width / 92), 1));
    for (let run = this.view.last; run >= this.first; run -= stride) {
      const [day, commit] = this.view.nightOf(run);
      const x = Math.min(this.x(run), this.width - 22);
      const hash = svgElement("text", { class: "tick middle", x, y: this.height + 32 }, commit.slice(0, 7));
      const link = svgElement("a", commit && shared.commits ? { href: shared.commits + commit } : {});
      link.append(hash);
      this.svg.append(svgElement("line", { class: "axis", x1: this.x(run), x2: this.x(run), y1: this.height, y2: this.height + 4 }),
        svgElement("text", { class: "tick middle", x, y: this.height + 17 }, day), link);
    }
    if (this.view.run >= this.first) this.upright(this.view.run, "chosen");
    const pinned = this.view.data.pinned ?? -1;
    if (pinned < this.first) return;
    this.upright(pinned - 0.5, "axis");
    this.svg.append(svgElement("text", { class: `tick ${this.x(pinned) > this.width / 2 ? "before" : "after"}`, x: this.x(pinned - 0.5), y: this.height - 5 }, "pinned"));
  }

  /** Where labels would collide, the largest slowdown keeps its own. */
  drawSteps() {
    /** @type {number[]} */
    const taken = [];
    const own = this.view.data.steps.filter((step) => this.view.rows[step.row] === this.row && step.run > this.first);
    for (const { run, size } of own.sort((a, b) => (b.size > 0 ? 1e9 + b.size : -b.size) - (a.size > 0 ? 1e9 + a.size : -a.size))) {
      this.upright(run - 0.5, "limit");
      const x = this.x(run - 0.5);
      if (taken.some((other) => Math.abs(other - x) < 50)) continue;
      taken.push(x);
      this.svg.append(svgElement("text", { class: `middle ${size > 0 ? "bad" : "good"}`, x, y: -4 }, changeText(size / 100)));
    }
  }

  drawPoints() {
    const { kinds, machines, verdicts: letters } = this.view.data;
    machines.forEach((_, kind) => {
      const own = this.points.filter((point) => kinds[point.run] === kind);
      this.svg.append(svgElement("polyline", { class: `series${kind % 6}`, points: own.map((point) => `${this.x(point.run)},${this.y(point[this.key])}`).join(" ") }));
    });
    for (const point of this.points) {
      const failed = letters[point.run] === "r";
      if (this.points.length > this.width / 4 && !failed && point.run !== this.view.run) continue;
      const [day, commit] = this.view.nightOf(point.run);
      const tip = `${day} ${commit.slice(0, 10)}: ${changeText(point.level)}${point.amount ? `, ${point.amount} ${this.row.unit}` : ""}, ${verdicts[letters[point.run]][0]}`;
      this.svg.append(svgElement("circle", {
        "class": `series${kinds[point.run] % 6}${failed ? " failed" : ""}`, "cx": this.x(point.run), "cy": this.y(point[this.key]), "r": failed ? 3.5 : 2.5, "data-tip": tip,
      }));
    }
  }
}

/** @type {Map<HTMLElement, CaseView>} */
const views = new Map();

/** @param {HTMLElement} fold */
function openCase(fold) {
  fold.setAttribute("open", "");
  const view = views.get(fold) ?? new CaseView(fold);
  views.set(fold, view);
  return view;
}

for (const fold of all(document, ".case")) {
  fold.addEventListener("toggle", () => { if (fold.hasAttribute("open")) openCase(fold); });
}
for (const overview of all(document, ".overview")) {
  overview.addEventListener("click", (event) => {
    const strip = event.target instanceof Element ? event.target.closest(".nights") : null;
    const anchor = strip?.closest("tr")?.querySelector("a")?.hash ?? "";
    const fold = document.getElementById(anchor.slice(1));
    if (!strip || !fold) return;
    const box = strip.getBoundingClientRect();
    const night = Number(overview.dataset.first) + Math.floor((event.clientX - box.left) / box.width * Number(overview.dataset.count));
    const view = openCase(fold);
    // Of several runs in one night, the overview shows the worst.
    const runs = view.data.nights.flatMap((each, run) => each === night ? [run] : []);
    view.select([..."reip"].flatMap((letter) => runs.filter((run) => view.data.verdicts[run] === letter))[0] ?? view.data.worst);
    location.hash = anchor;
    fold.scrollIntoView();
  });
}

// Zoom, search and selection in a timeline. It follows report.js in one script.
/* global all, svgElement, tipOf */

/**
 * @typedef {object} Bar
 * @property {SVGRectElement} rect
 * @property {string} tip
 * @property {string} name
 * @property {number} left   As a fraction of the iteration, like `width`.
 * @property {number} width
 * @property {number} top
 */

class Timeline {
  /** @param {HTMLElement} element */
  constructor(element) {
    this.element = element;
    this.view = all(element, ".scroll")[0];
    this.search = /** @type {HTMLInputElement} */ (element.querySelector("input"));
    this.picture = all(element, ".iteration:not([hidden])")[0];
    this.overlay = svgElement("g", { class: "overlay" });
    /** @type {Bar[]} In order of their starts. */
    this.bars = [];
    /** @type {Bar | undefined} */
    this.selected = undefined;
    this.zoom = 1;
    this.read();
    this.listen();
  }

  get svg() { return /** @type {SVGSVGElement} */ (this.picture.querySelector("svg")); }

  get layers() { return this.bars.filter((bar) => !bar.rect.matches(".inner")); }

  /** The pixels of the whole iteration. */
  get width() { return this.svg.getBoundingClientRect().width; }

  /** The pixel of the iteration that stands at the view's left edge. */
  get offset() { return this.view.getBoundingClientRect().left - this.svg.getBoundingClientRect().left; }

  read() {
    this.bars = Array.from(this.svg.querySelectorAll("rect")).filter((rect) => rect.dataset.row).map((rect) => {
      const tip = tipOf(rect);
      const [left, width, top] = ["x", "width", "y"].map((name) => parseFloat(rect.getAttribute(name) ?? ""));
      return { rect, tip, name: tip.slice(0, tip.lastIndexOf(" (")), left: left / 100, width: width / 100, top };
    });
    this.svg.append(this.overlay);
  }

  listen() {
    const select = /** @type {HTMLSelectElement} */ (this.element.querySelector("select"));
    select.addEventListener("change", () => this.show(select.selectedIndex));
    for (const button of all(this.element, "[data-zoom]")) {
      button.addEventListener("click", () => this.zoomTo(this.zoom * Number(button.dataset.zoom)));
    }
    /** @type {Record<string, () => void>} */
    const keys = {
      "ArrowRight": () => this.step(this.layers, 1),
      "ArrowLeft": () => this.step(this.layers, -1),
      "+": () => this.zoomTo(this.zoom * 2),
      "=": () => this.zoomTo(this.zoom * 2),
      "-": () => this.zoomTo(this.zoom / 2),
    };
    this.view.addEventListener("keydown", (event) => {
      if (!(event.key in keys) || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      keys[event.key]();
    });
    this.view.addEventListener("click", (event) => this.select(this.bars.find((bar) => bar.rect === event.target) ?? this.selected));
    this.view.addEventListener("scroll", () => this.label());
    new ResizeObserver(() => this.label()).observe(this.view);
    this.search.addEventListener("input", () => {
      const matches = this.markMatches();
      this.select(matches.find((bar) => bar.name === this.search.value) ?? matches[0]);
    });
    this.search.addEventListener("keydown", (event) => {
      if (event.key !== "Enter") return;
      this.step(this.markMatches(), event.shiftKey ? -1 : 1);
      this.enlargeSelected();
    });
    document.addEventListener("click", (event) => {
      const link = event.target instanceof Element ? event.target.closest(`a[href="#${this.element.parentElement?.id}"]`) : null;
      // Its fold must be open before anything can be measured.
      if (link) setTimeout(() => this.find(link.getAttribute("data-name") ?? link.textContent ?? ""));
    });
  }

  /** @param {string} name Of a layer, or of an operator, whose longest call is then selected. */
  find(name) {
    const fold = this.element.closest("details");
    if (fold) fold.open = true;
    this.search.value = name;
    const matches = this.markMatches().sort((a, b) => b.width - a.width);
    this.select(matches.find((bar) => bar.name === name) ?? matches[0]);
    this.enlargeSelected();
    this.view.focus({ preventScroll: true });
  }

  enlargeSelected() {
    if (this.selected && this.selected.width * this.width < 8) this.zoomTo(this.zoom * 40 / (this.selected.width * this.width));
  }

  /** @param {number} index Of the iteration among those on the page. */
  show(index) {
    for (const selector of [".iteration", ".remarks"]) all(this.element, selector).forEach((each, at) => { each.hidden = at !== index; });
    const row = this.selected?.rect.dataset.row;
    this.picture = all(this.element, ".iteration")[index];
    this.read();
    this.markMatches();
    this.select(this.bars.find((bar) => bar.rect.dataset.row === row));
  }

  markMatches() {
    const text = this.search.value.trim().toLowerCase();
    /** @type {(bar: Bar) => boolean} */
    const fits = (bar) => bar.tip.slice(0, bar.tip.lastIndexOf("), ")).toLowerCase().includes(text);
    for (const bar of this.bars) bar.rect.classList.toggle("dimmed", !fits(bar));
    const matches = text ? this.bars.filter(fits) : [];
    all(this.element, "output")[0].textContent = text ? `${matches.length} found` : "";
    return matches;
  }

  /**
   * @param {Bar[]} bars
   * @param {number} step
   */
  step(bars, step) {
    const at = this.selected ? bars.indexOf(this.selected) : -1;
    this.select(bars[at < 0 ? 0 : (at + step + bars.length) % bars.length]);
  }

  /** @param {Bar | undefined} bar */
  select(bar) {
    this.selected?.rect.classList.remove("current");
    this.selected = bar;
    const panel = all(this.element, ".selection")[0];
    const title = document.createElement("b");
    title.textContent = bar?.tip ?? "";
    const buffers = this.element.querySelector(`template[data-row="${bar?.rect.dataset.row}"]`);
    panel.textContent = "";
    panel.append(title, buffers instanceof HTMLTemplateElement ? buffers.content.cloneNode(true) : "");
    if (bar) {
      bar.rect.classList.add("current");
      const left = bar.left * this.width - this.offset;
      if (left < 0 || left + bar.width * this.width > this.view.clientWidth) this.centre(bar.left + bar.width / 2);
    }
    this.label();
  }

  /** @param {number} place As a fraction of the iteration. */
  centre(place) { this.view.scrollLeft += place * this.width - this.offset - this.view.clientWidth / 2; }

  /** @param {number} zoom It keeps the selected bar in the middle, or else what was there. */
  zoomTo(zoom) {
    const place = this.selected ? this.selected.left + this.selected.width / 2 : (this.offset + this.view.clientWidth / 2) / this.width;
    this.zoom = Math.min(Math.max(zoom, 1), 4096);
    this.element.style.setProperty("--zoom", String(this.zoom));
    this.centre(place);
    this.label();
  }

  /** Draws the ticks and the names of what is in view. */
  label() {
    const { width, offset } = this;
    if (width === 0) return;
    const [from, to] = [Math.max(offset, 0), offset + this.view.clientWidth];
    for (const lane of all(this.svg, ".lane")) lane.setAttribute("x", String(from + (offset > 0 ? 4 : 0)));
    this.overlay.textContent = "";
    this.overlay.append(...this.ticks(width, from, Math.min(to, width)), ...this.names(width, from, to));
  }

  /** @type {(width: number, from: number, to: number) => Element[]} */
  ticks(width, from, to) {
    const pixelsPerMs = width / Number(this.picture.dataset.ms);
    const power = Math.floor(Math.log10(90 / pixelsPerMs));
    const step = [1, 2, 5, 10].map((digit) => digit * 10 ** power).find((each) => each * pixelsPerMs >= 80) ?? Infinity;
    const bottom = Number(this.svg.getAttribute("height"));
    const marks = [];
    for (let count = Math.ceil(from / pixelsPerMs / step); count * step * pixelsPerMs <= to; ++count) {
      const x = count * step * pixelsPerMs;
      marks.push(svgElement("line", { class: "axis", x1: x, x2: x, y1: bottom, y2: bottom + 4 }),
        svgElement("text", { class: "middle", x, y: bottom + 17 }, `${Number((count * step).toPrecision(12))} ms`));
    }
    return marks;
  }

  /**
   * A load or a wait is mostly too short for its name, which then stands beside it, up to the next bar.
   * @type {(width: number, from: number, to: number) => Element[]}
   */
  names(width, from, to) {
    const letter = 6.4;
    /** @type {Map<number, number>} By lane: where the next bar starts. */
    const next = new Map();
    const marks = [];
    for (const bar of this.layers.reverse()) {
      const [left, right] = [bar.left * width, (bar.left + bar.width) * width];
      const swaps = bar.rect.matches(".load, .wait");
      const beside = swaps && Math.min(next.get(bar.top) ?? to, to) - right > right - left;
      const start = Math.max(beside ? right : left, from) + 3;
      const letters = Math.floor((Math.min(beside ? next.get(bar.top) ?? to : right, to) - start) / letter);
      next.set(bar.top, left);
      if (letters < 4 || right < from || bar.rect.matches(".unload")) continue;
      // The lane says what a swap's bar is, and names differ most at their ends.
      const whole = swaps ? bar.name.replace(/_(load|wait)$/, "") : bar.name;
      const name = whole.length <= letters ? whole : `…${whole.slice(1 - letters)}`;
      marks.push(svgElement("text", { class: beside ? "name" : "name inside", x: start, y: bar.top + 16 }, name));
    }
    return marks;
  }
}

all(document, ".timeline").forEach((element) => new Timeline(element));

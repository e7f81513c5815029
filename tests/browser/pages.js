// Drives the pages in the folder $PAGES, which tests/end_to_end/test_browser.py writes.
const assert = require("node:assert/strict");
const { readFileSync } = require("node:fs");
const { createServer } = require("node:http");
const { after, before, test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { launch } = require("./launch");

let browser;
before(async () => { browser = await launch(); });
after(() => browser.close());

/** Fails on any console error, and on any request but that for the page itself. */
async function withPage(name, options, use) {
  const page = await browser.newPage(options);
  const url = pathToFileURL(`${process.env.PAGES}/${name}.html`).href;
  const faults = [];
  page.on("console", (message) => faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => request.url() === url || faults.push(request.url()));
  await page.goto(url);
  await use(page);
  assert.deepEqual(faults, []);
  await page.close();
}

test("every page fits a phone", async () => {
  for (const name of ["comparison", "run", "sweep", "hostile", "history", "suite"]) {
    await withPage(name, { viewport: { width: 360, height: 740 } }, async (page) => {
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth) <= 360, name);
    });
    for (const width of [360, 1280]) {
      await withPage(name, { viewport: { width, height: 740 } }, async (page) => {
        const cutOff = await page.locator(".table .scroll").evaluateAll((views) => views.filter((view) => view.scrollWidth > view.clientWidth).length);
        assert.equal(cutOff, 0, `${name} at ${width}`);
      });
    }
  }
});

test("the answer, the charts and a row's samples need no script", () =>
  withPage("comparison", { javaScriptEnabled: false }, async (page) => {
    assert.match(await page.innerText("#verdict"), /REGRESSION[^]*fell to a reference kernel[^]*--layer conv2/);
    assert.ok(await page.locator("#changes .plot svg").isVisible());
    assert.equal(await page.locator("#timeline").count(), 0);
    const row = page.locator("#changes tbody", { has: page.getByText("conv2", { exact: true }) });
    assert.ok(await row.locator(".more").isHidden());
    await row.locator("summary").click();
    assert.match(await row.locator(".more").innerText(), /Base[^]*1x32x32x32[^]*Head[^]*ref:plain[^]*by round/);
  }));

test("tables sort and filter by keyboard", () =>
  withPage("run", {}, async (page) => {
    const table = page.locator("#times .table", { has: page.getByText("conv1", { exact: true }) });
    const medians = async () => (await table.locator("tbody td[data-title='Typical ms']").allInnerTexts()).map(Number);
    for (const direction of [-1, 1]) {
      await table.getByRole("button", { name: "Typical ms" }).press("Enter");
      assert.deepEqual(await medians(), (await medians()).sort((a, b) => direction * (a - b)));
    }
    await table.getByRole("searchbox").fill("pooling_2");
    assert.deepEqual(await table.locator("tbody:visible th").allInnerTexts(), ["pool2"]);
  }));

test("a comparison's layers are found by their operator", () =>
  withPage("suite", {}, async (page) => {
    const table = page.locator("#changes .table").first();
    await table.getByRole("searchbox").fill("pooling");
    assert.deepEqual(await table.locator("tbody:visible th").allInnerTexts(), ["pool1", "pool2"]);
    await page.locator("#verdict a").last().click();
    assert.ok(await page.locator("#case2").isVisible());
  }));

test("the timeline has names, ticks and the selection at every zoom, and shows any iteration", () =>
  withPage("run", {}, async (page) => {
    const lanes = page.locator(".lanes:visible");
    const inView = (selector) => lanes.locator(selector).evaluateAll((marks) => marks.filter((mark) => {
      const [box, view] = [mark, mark.closest(".scroll")].map((each) => each.getBoundingClientRect());
      return box.right > view.left && box.left < view.right;
    }).map((mark) => mark.textContent));
    assert.match(await page.innerText("#timeline .legend"), /Convolution[^]*waiting for weights[^]*loading weights/);
    assert.equal(await lanes.locator("line.link").count(), 4);
    await lanes.locator("rect[data-tip^='conv2 (']").hover();
    assert.match(await page.innerText("#tip"), /conv2 .*order \d+, start .*, duration .*, [\d.]+ [kM]B/);
    await page.getByRole("searchbox", { name: "Find a layer" }).fill("conv2");
    const width = (await lanes.boundingBox()).width;
    for (let press = 0; press < 6; ++press) await page.getByRole("group", { name: "Timeline" }).press("+");
    assert.equal(Math.round((await lanes.boundingBox()).width / width), 64);
    assert.equal((await inView("rect.current")).length, 1);
    assert.ok((await inView(".overlay .name")).includes("conv2"));
    assert.ok((await inView(".overlay .middle")).length > 3);
    assert.ok((await inView(".lane")).includes("layers"));
    await page.locator("#timeline select").selectOption({ index: 14 });
    assert.match(await page.innerText(".remarks:visible"), /Iteration 15/);
    assert.match(await page.innerText(".selection"), /^conv2 \([^]*weight conv2_weights: \d+ kB/);
    await page.getByRole("group", { name: "Timeline" }).press("ArrowRight");
    assert.doesNotMatch(await page.innerText(".selection"), /^conv2 \(/);
  }));

test("a layer leads to its bar, which has the colour of its main operator", async () => {
  await withPage("run", {}, async (page) => {
    assert.match(await page.locator(".lanes:visible .lane").last().textContent(), /^memory, at most .* in \w+/);
    for (const [place, name] of [[".bars", "conv2"], [".table", "pool1"]]) {
      await page.locator(`#times ${place}`).getByRole("link", { name, exact: true }).click();
      await page.locator(".selection b", { hasText: `${name} (` }).waitFor();
    }
  });
  await withPage("nested", {}, async (page) => {
    assert.equal(await page.locator(".lanes rect.calm").count(), 0);
    assert.deepEqual((await page.locator("#timeline .legend li").allInnerTexts()).map((text) => text.trim()), ["aten::mkldnn_convolution", "aten::copy_"]);
    assert.match(await page.locator(".lanes rect.op0").first().getAttribute("data-tip"), /conv2d, mostly aten::mkldnn_convolution/);
  });
});

test("tips work by keyboard and by touch", () =>
  withPage("run", { hasTouch: true }, async (page) => {
    const chart = page.getByRole("img", { name: "ms by iteration" });
    await chart.press("ArrowRight");
    await chart.press("ArrowRight");
    assert.match(await page.innerText("#tip"), /iteration 2: /);
    await chart.locator("circle").nth(5).tap();
    assert.match(await page.innerText("#tip"), /iteration 6: /);
  }));

test("the history leads from what is failing to the case, the night and the cause", () =>
  withPage("history", {}, async (page) => {
    assert.match(await page.innerText("#verdict"), /^1 of 4 cases is failing[^]*model01\s+\S+\s+c000026[^]*model02[^]*Got faster[^]*model00[^]*bench baseline pin/);
    const strip = page.locator(".overview .nights").first();
    const { width } = await strip.boundingBox();
    await strip.click({ position: { x: width * 26.5 / 30, y: 2 } });
    assert.match(await page.innerText("#case2 .night"), /regression on \S+ at c000026[^]*kernel: jit -> gemm/);
    assert.match(await page.locator("#case2 .night a").getAttribute("href"), /^https:\/\/example.invalid\/team\/models\/commit\/c000026a+$/);
    assert.match(await page.locator("#case2 .trend").first().textContent(), /-\d\dc000029/);
    assert.match(await page.innerText("#case2 .step"), /bench bisect/);
    await page.locator("#case2").getByRole("button", { name: "Earlier" }).click();
    assert.match(await page.innerText("#case2 .night"), /pass on \S+ at c000025/);
  }));

test("on a phone the history keeps its titles, and hides no case in a box", () =>
  withPage("history", { viewport: { width: 390, height: 740 } }, async (page) => {
    assert.ok(await page.getByRole("heading", { name: "Failing now" }).isVisible());
    assert.equal(await page.locator("#verdict .scroll").first().evaluate((view) => getComputedStyle(view).maxHeight), "none");
    await page.locator(".nights rect").first().hover();
    await page.locator("#tip").waitFor();
    await page.evaluate(() => scrollTo(0, 0));
    await page.locator("#tip").waitFor({ state: "hidden" });
  }));

test("a report in a folder keeps its style under Jenkins's policy", async () => {
  const server = createServer((request, response) => {
    const type = { css: "text/css", js: "text/javascript", html: "text/html" }[request.url.split(".").pop()];
    response.writeHead(type ? 200 : 404, { "Content-Type": type ?? "text/plain", "Content-Security-Policy": "default-src 'none'; style-src 'self'" });
    response.end(type && readFileSync(`${process.env.PAGES}/folder${request.url}`));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const page = await browser.newPage();
  try {
    await page.goto(`http://127.0.0.1:${server.address().port}/index.html`);
    assert.equal(await page.locator("#verdict").evaluate((each) => getComputedStyle(each).borderLeftWidth), "6px");
    assert.ok(await page.locator("#theme").isHidden());
    assert.ok(await page.locator(".lanes:visible .clipped").first().isVisible());
  } finally {
    await page.close();
    server.close();
  }
});

test("names stay text, and the theme follows the system and the button", () =>
  withPage("hostile", { colorScheme: "dark" }, async (page) => {
    assert.equal(await page.locator("img").count(), 0);
    assert.match(await page.innerText("h1"), /<\/script><\/title><img .*\{\{name\}\}/);
    const red = () => page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]));
    assert.ok(await red() < 60);
    await page.click("#theme");
    assert.ok(await red() > 200);
  }));

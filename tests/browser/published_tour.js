// Uses a published lesson as a reader would, in any browser, and reports what it saw.
(async () => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const rest = (ms) => new Promise((done) => setTimeout(done, ms));
  async function drawn() {
    while (all("main:not([hidden])").length === 0 || all("[data-kind=chart]").some((chart) => !chart.querySelector("canvas"))) await rest(20);
    await rest(60);
  }
  const seen = { stops: [], tabs: {}, path: [], overflows: [] };
  const check = (where) => document.documentElement.scrollWidth > innerWidth && seen.overflows.push(where);

  await drawn();
  seen.bottom = document.getElementById("top").getBoundingClientRect().bottom;
  const slider = document.querySelector("[type=range]");
  const boxes = all(".nl-controls [type=checkbox]");
  for (let ticked = 0; ticked < 2 ** boxes.length; ticked++) {
    boxes.forEach((box, i) => box.checked !== Boolean((ticked >> i) & 1) && box.click());
    for (let stop = 0; stop <= slider.max; stop++) {
      slider.value = stop;
      slider.dispatchEvent(new Event("input", { bubbles: true }));
      await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
      const picture = document.querySelector("#top canvas").toDataURL();
      const text = (selector) => document.querySelector(`#top ${selector}`).textContent;
      seen.stops.push({ at: document.body.value, scores: text(".nl-scores"), conclusion: text(".nl-conclusion"), picture: picture.length });
    }
  }
  await rest(200);
  for (const tab of all("[role=tab]")) {
    tab.click();
    await drawn();
    while (!document.getElementById("tab").textContent) await rest(20);
    seen.tabs[tab.value] = document.getElementById("tab").textContent.length;
    check(tab.value);
  }
  const onward = document.getElementById("onward");
  while (!onward.hidden && seen.path.at(-1)?.button !== "Guided path") {
    onward.click();
    await drawn();
    seen.path.push({ button: onward.textContent, text: document.querySelector(".nl-guide")?.textContent });
    check(location.hash);
  }
  return seen;
})()

// A published lesson. It chooses among what publishing/contents.py recorded, and computes nothing.

const REST_MS = 120; // the tabs and the address follow once the controls rest

function bytes(base64) {
  const letters = atob(base64);
  return new Uint8Array(letters.length).map((_, i) => letters.charCodeAt(i));
}

export default async function ({ controls, live, keys, questions, chart, region, address }, vega) {
  const part = (id) => document.getElementById(id);
  const unpacked = (text) => new Response(new Blob([bytes(text)]).stream().pipeThrough(new DecompressionStream("gzip")));
  (typeof vega === "string" ? Function(await unpacked(vega).text()) : vega)();
  const [lesson, things] = await unpacked(part("contents").textContent).json();
  const { tabs, path, glossary } = lesson;
  const liveNames = Object.keys(lesson.ranges);
  const pick = (values, names) => Object.fromEntries(names.map((name) => [name, values[name]]));
  const dark = matchMedia("(prefers-color-scheme: dark)");

  const usual = { ...lesson.start, step: "0", shown: false, show: "" };
  const allowed = { step: ["0", ...path.map(({ step }) => step)], shown: [true, false], lecture: [true, false] };
  allowed.show = ["", ...(allowed.tab = tabs.map(({ name }) => name))];
  for (const [read] of [...lesson.introduction, ...tabs.flatMap(({ variants }) => variants)]) {
    for (const [name, value] of Object.entries(read)) (allowed[name] ??= []).push(value);
  }
  Object.assign(allowed, lesson.ranges);
  const link = address({ ...lesson.fixed, ...allowed, glossary: Object.keys(glossary) });

  let view, own, finished, resting;
  let scene = 0; // a new one makes the controls take the view's values
  const place = () => path.findIndex(({ step, shown }) => step === view.step && shown === view.shown);

  function start(element) {
    const { kind, thing } = element.dataset;
    if (kind === "chart") return chart(element, things[thing], things, view.lecture);
    if (kind === "questions") return questions({ parentElement: element, data: bytes(part("questions").textContent) });
    if (kind === "live") return live({ parentElement: element, data: new TextEncoder().encode(JSON.stringify(things[thing])) });
    element.set = () => controls({ parentElement: element, data: { ...things[thing], values: view, scene: ++scene }, setStateValue() {} });
    return element.set();
  }
  const regions = Object.fromEntries(["top", "introduction", "tab"].map((id) => [id, region(part(id), start)]));

  function fill(id, variants = []) {
    const fits = ([read]) => Object.entries(read).every(([name, value]) => view[name] === value);
    // A choice that is not on offer here, such as a term that is not in the regression, gives way to the first.
    const found = variants.find(fits) ?? variants.find(([read]) => fits([pick(read, liveNames.filter((name) => name in read))]));
    regions[id](things[found?.[1]], `${view.lecture} ${dark.matches}`);
  }

  function draw() {
    const at = place();
    const step = path[at];
    const staged = view.lecture && tabs.find(({ name }) => name === view.show);
    const whole = !view.lecture && !step; // the tabs are for the published settings, which a step may have changed
    const hidden = { back: !step, leave: !step, onward: !path.length, show: !view.lecture, index: !whole, tabs: !whole, footer: !whole };
    for (const [id, hide] of Object.entries(hidden)) part(id)?.toggleAttribute("hidden", hide);
    part("large").media = view.lecture ? "all" : "not all";
    document.body.className = `${view.lecture ? "nl-lecture" : ""} ${step ? "nl-guided" : ""}`;
    part("back").disabled = at === 0;
    part("onward").textContent = !step ? "Guided path" : !step.shown ? "Reveal →" : at + 1 < path.length ? "Next →" : "Finish";
    part("lecture").textContent = view.lecture ? "Leave lecture mode" : "Lecture mode";
    part("changed").textContent = (step ?? lesson).changed;
    part("show").value = view.show;
    for (const button of part("tabs").children) button.ariaSelected = button.value === view.tab;
    part("tab").classList.toggle("st-key-nl-stage", Boolean(staged));

    fill("top", staged ? (staged.live ? lesson.controls : []) : (step?.variants ?? lesson.screen));
    fill("introduction", whole ? lesson.introduction : []);
    fill("tab", staged ? staged.variants : whole ? tabs.find(({ name }) => name === view.tab).variants : []);
    keys({ parentElement: document.body, data: { hasPath: path.length > 0, onPath: Boolean(step), lecture: view.lecture }, setStateValue: pressed });
    const implied = { ...usual, ...step?.values };
    link.write(pick(view, Object.keys(allowed).filter((name) => view[name] !== implied[name])));
  }

  function change(values) {
    Object.assign(view, values);
    part("notice").textContent = "";
    if (liveNames.some((name) => name in values)) {
      document.body.value = pick(view, liveNames);
      document.querySelector("[data-kind=controls]")?.set();
      document.body.dispatchEvent(new Event("nuisance-live"));
    }
    draw();
  }

  // Off either end of the path, the reader gets back their own position.
  function go(to, guess = "") {
    if (place() < 0) own = pick(view, liveNames);
    const { step = "0", shown = false, values = own } = path[to] ?? {};
    finished = to === path.length;
    change({ ...values, step, shown, guess, show: "" });
  }

  function move(by) {
    const to = (finished ? path.length : place()) + by;
    if (to >= -1 && to <= path.length) go(to);
    if (place() < 0) parent.focus(); // in a slide, the clicker goes back to the deck
  }

  function pressed(_, presses) {
    const [, key] = presses.at(-1);
    if (key === "escape") change({ lecture: false, show: "" });
    else move(key === "next" ? 1 : -1);
  }

  function define(term) {
    part("term").querySelector("b").textContent = `${term}.`;
    part("term").querySelector("span").textContent = glossary[term];
    part("term").showModal();
  }

  function follow() {
    const { values, notice } = link.read();
    const step = path.find(({ step, shown }) => step === values.step && shown === Boolean(values.shown));
    view = { guess: "" };
    own = pick(usual, liveNames);
    change({ ...usual, ...step?.values, ...values });
    part("notice").textContent = notice;
    if (values.glossary) define(values.glossary);
  }

  part("show").append(new Option("First screen", ""), ...tabs.map(({ name, label }) => new Option(label, name)));
  for (const { name, label } of tabs) {
    const onclick = () => change({ tab: name });
    part("tabs").append(Object.assign(document.createElement("button"), { role: "tab", value: name, textContent: label, onclick }));
  }
  part("back").onclick = () => move(-1);
  part("onward").onclick = () => go(place() + 1);
  part("leave").onclick = () => go(-1);
  part("lecture").onclick = () => change({ lecture: !view.lecture, show: "" });
  part("show").onchange = ({ target }) => change({ show: target.value, step: "0", shown: false });
  part("term").onclick = ({ target }) => target === part("term") && target.close();
  addEventListener("click", (event) => {
    const guess = event.target.closest("[data-guess]")?.dataset.guess;
    const term = event.target.closest("a[href^='#glossary=']")?.getAttribute("href").split("=")[1];
    if (guess) go(place() + 1, guess);
    if (!term) return;
    event.preventDefault();
    define(decodeURIComponent(term));
  });
  addEventListener("change", ({ target }) => target.dataset.value && change({ [target.name]: JSON.parse(target.dataset.value) }));
  document.body.addEventListener("nuisance-live", () => {
    Object.assign(view, document.body.value);
    clearTimeout(resting);
    resting = setTimeout(draw, REST_MS);
  });
  addEventListener("hashchange", follow);
  dark.addEventListener("change", draw);

  part("fallback").remove();
  document.querySelector("main").hidden = false;
  follow();
}

// A sheet of questions, from teaching/homework/sheet.py. Practice checks each answer against the key that came with it.
// An assignment has no keys, and is handed in. The id and the answers stay in the browser.

const HAND_IN = { format: "nuisance-lab hand-in", version: 1 };

// As `tidied`, `bare` and `digest` in teaching/homework/ids.py.
function tidied(text, rules) {
  return text.normalize("NFKC").replace(RegExp(rules.spaces, "g"), " ").replace(RegExp(rules.edges, "g"), "");
}

function bare(id, rules) {
  return tidied(id, rules).toLowerCase().replace(RegExp(rules.padded), "$1");
}

function digest(text) {
  let state = 0n;
  for (const letter of text) {
    state = BigInt.asUintN(64, (state ^ BigInt(letter.codePointAt(0))) * 0x9e3779b97f4a7c15n);
    state ^= state >> 32n;
  }
  return state;
}

// As `readings` in teaching/homework/answers.py. Gives values, or else a problem.
function numberIn(typed, rules) {
  const text = tidied(typed, rules).toLowerCase();
  const found = text.match(rules.number);
  if (!found) return { problem: "Type one number, such as 0.25 or −1.4." };
  const [, minus = "", whole, decimals = "", small = "", power = ""] = found;
  const read = (point) => Number(`${minus && "-"}0${whole.replace(/[, ]/g, "")}${point}${decimals}e${small && "-"}0${power}`);
  return { values: (text.match(rules.ambiguous) ? [".", ""] : ["."]).map(read) };
}

// A sandboxed frame has no storage, and a full one takes no more. What it refuses lasts as long as the page.
const unstored = (globalThis.nuisanceUnstored ??= new Map());

function recall(key) {
  try {
    return unstored.get(key) ?? JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

function keep(key, value) {
  try {
    localStorage.setItem(key, JSON.stringify(value));
    unstored.delete(key);
  } catch {
    unstored.set(key, value);
  }
}

// Children that are strings become text, never markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

function textBox(value, rules) {
  const plain = { autocomplete: "off", autocapitalize: "off", spellcheck: false };
  return element("input", { type: "text", value, maxLength: rules.longest, ...plain });
}

// An answer is the text typed or a list of the options' places. It is null until there is one: [] is "none of these".
function numberField(answer, rules, changed) {
  const box = textBox(answer ?? "", rules);
  box.oninput = () => changed(box.value.trim() ? box.value : null);
  return [element("label", {}, "Your answer", box)];
}

function optionFields({ kind, options, letters }, answer, changed) {
  const type = kind === "pick" ? "radio" : "checkbox";
  const boxes = options.map((_, place) => element("input", { type, name: "option", checked: answer?.includes(place) }));
  const none = element("input", { type, checked: answer?.length === 0 });
  for (const box of [...boxes, none]) {
    box.onchange = () => {
      for (const other of box === none ? boxes : [none]) other.checked = false;
      const places = boxes.flatMap((each, place) => (each.checked ? [place] : []));
      changed(places.length || none.checked ? places : null);
    };
  }
  const label = (box, letter, words) => element("label", {}, box, letter && element("b", {}, `${letter}. `), element("span", {}, words));
  const labels = boxes.map((box, place) => label(box, letters[place], options[place]));
  return kind === "pick" ? labels : [...labels, label(none, "", "None of these")];
}

function asText({ kind, options, letters, nothing }, answer) {
  if (answer === null) return "";
  if (kind === "number") return answer.trim();
  return answer.map((place) => letters[place] ?? options[place]).join(", ") || nothing;
}

// Its look, and then its words.
function verdict(question, answer, rules) {
  if (answer === null) return ["unread", question.kind === "number" ? "Type an answer first." : "Choose an answer first."];
  let matches = (places) => String(places) === String(answer);
  if (question.kind === "number") {
    const { values, problem } = numberIn(answer, rules);
    if (problem) return ["unread", problem];
    matches = (other) => values.some((value) => Math.abs(value - other) <= question.tolerance + rules.slack);
  }
  if (question.right.some(matches)) return ["right", element("b", {}, "Right."), ` ${question.explanation}`];
  const reason = question.slips.find(([slip]) => matches(slip))?.[1] ?? "";
  const key = element("details", {}, element("summary", {}, "Show the answer, and why"), element("b", {}, `${question.answer}. `), question.explanation);
  return ["wrong", element("b", {}, "Not right."), ` ${reason}`, key];
}

// One question. Each is a form, so that its radio buttons are a group of their own.
function card({ code, rules }, title, question, key, changed) {
  const state = { answer: null, checked: false, ...recall(key) };
  const said = element("div", { role: "status" });
  const text = () => asText(question, state.answer);
  const problem = () => question.kind === "number" && state.answer !== null && numberIn(state.answer, rules).problem;

  function show() {
    let [look, ...words] = state.checked ? verdict(question, state.answer, rules) : [""];
    if (code && problem()) [look, ...words] = ["unread", problem()];
    said.className = `verdict ${look}`;
    said.replaceChildren(...words);
  }

  function update(change) {
    keep(key, Object.assign(state, change));
    show();
    changed();
  }

  const answered = (answer) => update({ answer, checked: false });
  const check = () => code || update({ checked: true });
  const fields = question.kind === "number" ? numberField(state.answer, rules, answered) : optionFields(question, state.answer, answered);
  const form = element(
    "form",
    { className: "question", onsubmit: (event) => event.preventDefault() },
    element("h2", {}, title),
    question.shown && element("div", { className: "shown", innerHTML: question.shown }),
    element(
      "div",
      { className: "asked" },
      element("fieldset", { className: question.kind }, element("legend", {}, question.prompt), ...fields),
      !code && element("button", { type: "button", onclick: check }, "Check"),
      said,
    ),
  );
  form.onkeydown = ({ key, target }) => void (key === "Enter" && target.matches("input") && check());
  show();
  return { form, text, problem };
}

// The answers as a file to save, and as text for a form.
function handIn({ lesson, code }, id, cards) {
  const list = element("ol", {});
  const said = element("p", { role: "status" });

  function show() {
    const item = ({ text }) => element("li", {}, text() ? element("code", {}, text()) : element("i", {}, "not answered"));
    list.replaceChildren(...cards.map(item));
    said.textContent = "";
  }

  function save() {
    const whole = { ...HAND_IN, lesson, code, id, saved: new Date().toISOString(), answers: cards.map(({ text }) => text()) };
    const href = URL.createObjectURL(new Blob([JSON.stringify(whole, null, 1)], { type: "application/json" }));
    const download = `${lesson}-${id}`.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 80) + ".json";
    element("a", { href, download }).click();
    const open = cards.flatMap(({ text, problem }, place) => (text() && !problem() ? [] : [place + 1]));
    said.textContent = `Hand in ${download}, from your downloads.`;
    if (open.length) said.append(element("b", {}, ` Still without an answer that can be marked: ${open.join(", ")}.`));
  }

  show();
  const section = element(
    "section",
    { className: "hand-in" },
    element("h2", {}, "Hand in"),
    element("p", {}, "Save the file and hand it in. If you were given a form, type your id and these answers into it."),
    list,
    element("button", { type: "button", onclick: save }, "Save my answers"),
    said,
  );
  return { section, show };
}

function draw(root, bank) {
  const { lesson, code, students, exercises, rules } = bank;
  const scope = `nuisance-lab/${lesson}/${code ?? "practice"}`;
  const box = textBox(recall(scope) ?? "", rules);
  const about = element("p", { className: "about", role: "status" });
  const sheet = element("div", {});

  function show() {
    const id = bare(box.value, rules);
    const seat = students?.indexOf(digest(`${id} ${code} ${lesson}`).toString(16));
    about.classList.toggle("nl-notice", seat === -1 && id !== "");
    if (seat === -1) {
      about.textContent = id ? "This id is not on the class list. Check it, or ask your lecturer." : "Type your id to see your questions.";
      return sheet.replaceChildren();
    }
    about.textContent = id ? `These are the questions for ${box.value.trim()}.` : "Type any id to get questions of your own.";
    const cards = exercises.map(({ title, variants }, place) => {
      const question = variants[seat ?? digest(`${id} ${place} ${lesson}`) % BigInt(variants.length)];
      const version = digest(JSON.stringify([question.prompt, question.options, question.right])).toString(36);
      return card(bank, `${place + 1}. ${title}`, question, `${scope}/${id}/${place}/${version}`, () => end?.show());
    });
    const end = code && handIn(bank, box.value.trim(), cards);
    sheet.replaceChildren(...cards.map(({ form }) => form), ...(end ? [end.section] : []));
  }

  // On each key and not on leaving the box, when it would replace what the student is clicking.
  box.oninput = () => {
    keep(scope, box.value);
    show();
  };
  show();
  root.replaceChildren(element("label", { className: "student" }, "Your student id", box), about, sheet);
}

export default function ({ parentElement, data }) {
  const root = parentElement.querySelector(".nl-sheet") ?? parentElement.appendChild(element("div", { className: "nl-sheet" }));
  const checksum = String(data.slice(-8)); // gzip ends with one
  if (root.checksum === checksum) return;
  root.checksum = checksum;
  if (!globalThis.DecompressionStream) return root.replaceChildren("These questions need a browser from 2023 or later.");
  new Response(new Blob([data]).stream().pipeThrough(new DecompressionStream("gzip")))
    .json()
    .then((bank) => root.checksum === checksum && draw(root, bank));
}

// Add or rename a variable, and set an arrow's coefficient.

const HTML = `
  <label><span>Add a variable</span><input placeholder="Name, Enter" autocapitalize="off" enterkeyhint="done"></label>
  <label>Arrow<select></select></label>
  <label>Its coefficient<input enterkeyhint="done"></label>`;
const send = (...action) => document.graphOutbox.send(...action);

function build(parent) {
  const root = parent.appendChild(Object.assign(document.createElement("div"), { className: "nl-details", innerHTML: HTML }));
  const [name, arrow, beta] = root.querySelectorAll("input, select");
  // The box for a name adds a variable, unless it holds the `old` name of one.
  const hold = (old) => {
    name.value = name.old = old;
    name.previousSibling.textContent = old ? `Rename ${old}` : "Add a variable";
  };
  name.commit = () => {
    const [old, typed] = [name.old, name.value.trim()];
    hold("");
    if (typed && typed !== old) send(...(old ? ["rename", old] : ["add"]), typed);
  };
  name.onkeyup = (event) => event.key === "Escape" && hold("");
  root.rename = (old) => {
    name.commit();
    hold(old);
    name.focus();
    name.select();
  };
  beta.oninput = () => (beta.typedFor ??= arrow.value);
  beta.commit = () => {
    const key = beta.typedFor;
    beta.typedFor = undefined;
    if (key) send("beta", JSON.parse(key), beta.value);
  };
  for (const box of [name, beta]) {
    box.onblur = () => document.hasFocus() && box.commit(); // not when the visitor looks at another window
    box.onkeydown = (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      box.commit();
      box.select(); // so that the next value replaces this one
    };
  }
  arrow.onchange = () => (beta.value = arrow.selectedOptions[0]?.dataset.beta ?? "");
  root.choose = (key) => {
    beta.commit();
    arrow.value = JSON.stringify(key);
    arrow.onchange();
  };
  return Object.assign(root, { arrow, beta });
}

export default function ({ parentElement, data }) {
  const { arrow, beta } = parentElement.querySelector(".nl-details") ?? build(parentElement);
  const chosen = arrow.value;
  const options = data.links.map((link) => {
    const option = new Option(link.name, JSON.stringify(link.key));
    option.dataset.beta = link.beta;
    option.selected = option.value === chosen;
    return option;
  });
  arrow.replaceChildren(...options);
  arrow.disabled = beta.disabled = !options.length;
  const inUse = beta.typedFor || (document.activeElement === beta && arrow.value === chosen);
  if (!inUse && (arrow.value !== chosen || !document.graphOutbox?.isAheadOf(data.receipt))) arrow.onchange();
}

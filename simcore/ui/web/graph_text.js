// The graph's text, and the buttons that act on all of it.

const HTML = `
  <label>dagitty text (Ctrl+Enter applies it)<textarea spellcheck="false" autocapitalize="off"></textarea></label>
  <p>
    <button name="undo">Undo</button><button name="redo">Redo</button><button name="save">Save</button>
    <button name="load">Load</button><input type="file" hidden>
  </p>`;
const send = (...action) => document.graphOutbox.send(...action);

function build(parent, { text, largestFile }) {
  const root = parent.appendChild(Object.assign(document.createElement("div"), { className: "nl-text", innerHTML: HTML }));
  const [box, undo, redo, save, load, picker] = root.querySelectorAll("textarea, button, input");
  box.value = box.base = text; // the base is the text that the typing began from
  box.oninput = () => {
    box.typed = true;
    undo.disabled = false;
  };
  box.onblur = box.commit = () => {
    if (!box.typed) return;
    box.typed = false;
    send("text", box.value, box.base);
    box.base = box.value;
  };
  box.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) box.commit();
  };
  for (const button of [undo, redo, save]) button.onclick = () => send(button.name);
  load.onclick = () => picker.click();
  picker.onchange = () => {
    const [file] = picker.files;
    const reader = new FileReader();
    reader.onload = () => send("load", file.name, reader.result.split(",").slice(1).pop() ?? "");
    if (file) reader.readAsDataURL(file.slice(0, largestFile + 1)); // enough for Python to tell that it is too large
    picker.value = "";
  };
  return Object.assign(root, { box, undo, redo });
}

export default function ({ parentElement, data }) {
  const { box, undo, redo } = parentElement.querySelector(".nl-text") ?? build(parentElement, data);
  if (box.typed || document.graphOutbox?.isAheadOf(data.receipt)) return;
  if (box.value !== data.text) box.value = data.text;
  box.base = data.text;
  undo.disabled = !data.undo;
  redo.hidden = !data.redo;
}

// The sample-size slider and its checkboxes. Every move is published on <body>, where the charts and live.js listen.

const STEP_MS = 450;

function add(parent, tag, properties) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function build(parent, labels) {
  const root = add(parent, "div", { className: "nl-controls" });
  root.boxes = Object.entries(labels).map(([name, text]) => {
    const label = add(root, "label");
    const box = add(label, "input", { type: "checkbox", name });
    label.append(text);
    return box;
  });
  root.readout = add(root, "span", { className: "size" });
  root.slider = add(root, "input", { type: "range", min: 0, ariaLabel: "Sample size" });
  root.play = add(root, "button", { type: "button" });
  return root;
}

export default function ({ parentElement, data, setStateValue }) {
  const root = parentElement.querySelector(".nl-controls") ?? build(parentElement, data.labels);
  const { slider, boxes, readout } = root;

  function publish() {
    const values = { n: root.sizes[slider.value] };
    for (const box of boxes) values[box.name] = document.body.dataset[box.name] = box.checked;
    readout.textContent = slider.ariaValueText = `n = ${values.n.toLocaleString("en")}`;
    if (JSON.stringify(values) !== JSON.stringify(document.body.value)) {
      document.body.value = values;
      document.body.dispatchEvent(new Event("nuisance-live"));
    }
    return values;
  }

  // Python's answer to an earlier move must not undo a later one.
  if (!root.moving && (root.turn === undefined || root.turn === data.turn)) {
    root.sizes = data.sizes;
    slider.max = data.sizes.length - 1;
    slider.value = data.sizes.indexOf(data.values.n);
    for (const box of boxes) box.checked = data.values[box.name];
    root.turn = undefined;
    publish();
  }

  function playing(on) {
    clearInterval(root.player);
    root.player = on && setInterval(advance, STEP_MS);
    root.moving = on;
    root.play.textContent = on ? "■" : "▶";
    root.play.ariaLabel = root.play.title = on ? "Stop the sweep" : "Sweep the sample size";
  }

  function advance() {
    slider.stepUp();
    publish();
    if (slider.value === slider.max || !root.isConnected) root.play.onclick();
  }

  if (!root.play.textContent) playing(false);
  root.play.onclick = () => {
    playing(!root.player);
    if (!root.player) return root.isConnected && root.onchange();
    if (slider.value === slider.max) slider.value = 0;
    publish();
  };
  root.oninput = publish;
  slider.onpointerdown = () => {
    playing(false);
    root.moving = true;
  };
  slider.onpointerup = slider.onpointercancel = () => (root.moving = false);
  root.onchange = () => {
    root.turn = Date.now();
    const released = { ...publish(), turn: root.turn };
    clearTimeout(root.timer); // let the repaint come first, and a held arrow key send once
    root.timer = setTimeout(() => setStateValue("released", released), 60);
  };
}

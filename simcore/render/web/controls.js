// A lesson's slider and tick boxes. Every move is published on <body>, where the charts and live.js listen.

const STEP_MS = 450;
const CROWDED = 72; // letters of labels that fit beside the slider, counting a box as six

function add(parent, tag, properties) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function build(parent, { slider, boxes }) {
  const root = add(parent, "div", { className: "nl-controls" });
  root.boxes = Object.entries(boxes).map(([name, text]) => {
    const label = add(root, "label");
    const box = add(label, "input", { type: "checkbox", name });
    label.append(text);
    return box;
  });
  root.classList.toggle("crowded", root.textContent.length + 6 * root.boxes.length > CROWDED);
  root.readout = add(root, "span", { className: "size" });
  const end = (i) => slider.ends && add(root, "span", { className: "end", textContent: slider.ends[i] });
  end(0);
  root.slider = add(root, "input", { type: "range", min: 0, ariaLabel: slider.label });
  end(1);
  root.classList.toggle("ended", Boolean(slider.ends));
  root.play = add(root, "button", { type: "button" });
  return root;
}

export default function ({ parentElement, data, setStateValue }) {
  const [built, labels] = [parentElement.querySelector(".nl-controls"), JSON.stringify(data.boxes)];
  if (built?.labels !== labels) built?.remove(); // a lesson file has been edited
  const root = built?.labels === labels ? built : Object.assign(build(parentElement, data), { labels });
  const { slider, boxes, readout } = root;
  const { name, label, stops } = data.slider;

  function publish() {
    const values = { [name]: root.stops[slider.value] };
    for (const box of boxes) values[box.name] = box.checked;
    readout.textContent = slider.ariaValueText = `${name} = ${values[name].toLocaleString("en", { maximumSignificantDigits: 12 })}`;
    if (JSON.stringify(values) !== JSON.stringify(document.body.value)) {
      document.body.value = values;
      document.body.dispatchEvent(new Event("nuisance-live"));
    }
    return values;
  }

  // A move along the guided path ends a sweep or a drag, and sets the controls.
  if (root.scene !== data.scene) {
    playing(false);
    forget();
    Object.assign(root, { scene: data.scene, turn: undefined });
  }

  // Python's answer to an earlier move must not undo a later one.
  if (!root.moving && (root.turn === undefined || root.turn === data.turn)) {
    root.stops = stops;
    slider.max = stops.length - 1;
    slider.value = stops.indexOf(data.values[name]);
    for (const box of boxes) box.checked = data.values[box.name];
    root.turn = undefined;
    publish();
  }

  function playing(on) {
    clearInterval(root.player);
    root.player = on && setInterval(advance, STEP_MS);
    root.moving = on;
    root.play.textContent = on ? "■" : "▶";
    root.play.ariaLabel = root.play.title = on ? "Stop the sweep" : `Sweep the ${label.toLowerCase()}`;
  }

  function advance() {
    if (!root.isConnected) return playing(false); // another page's controls have taken over
    slider.stepUp();
    publish();
    if (slider.value === slider.max) root.play.onclick();
  }

  root.play.onclick = () => {
    playing(!root.player);
    if (!root.player) return root.onchange();
    if (slider.value === slider.max) slider.value = 0;
    publish();
  };
  root.oninput = publish;
  root.tick = (wanted) => {
    for (const [boxName, checked] of wanted) boxes.find((box) => box.name === boxName).checked = checked;
    root.onchange();
  };
  slider.onpointerdown = () => {
    playing(false);
    root.moving = true;
  };
  slider.onpointerup = slider.onpointercancel = () => (root.moving = false);
  root.onchange = () => {
    if (!root.isConnected) return;
    root.turn = Date.now();
    const released = { ...publish(), turn: root.turn, scene: root.scene };
    const send = () => {
      forget();
      setStateValue("released", released);
    };
    forget(); // let the repaint come first, and a held arrow key send once
    root.waiting = { send, timer: setTimeout(send, 60) };
    addEventListener("pointerdown", send, true); // sent just after a click, it would stop that click's run
  };

  function forget() {
    clearTimeout(root.waiting?.timer);
    removeEventListener("pointerdown", root.waiting?.send, true);
  }

  // A move that was made while the connection was down is sent again.
  const resend = () => root.turn !== undefined && root.onchange();
  document.body.removeEventListener("nuisance-reconnected", root.resend);
  document.body.addEventListener("nuisance-reconnected", (root.resend = resend));
  return () => document.body.removeEventListener("nuisance-reconnected", resend);
}

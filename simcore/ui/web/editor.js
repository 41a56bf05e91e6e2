// HTML whose buttons, nodes and arrows report to Python: by click or Enter, and for a node by drag or arrow key too.

const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const TARGETS = "[data-node], [data-link], [data-action]";
const identity = (element) => JSON.stringify({ ...element?.dataset });
const send = (...action) => document.graphOutbox.send(...action);
const tool = () => document.querySelector("[name=graph-tool]:checked")?.value ?? "Adjust";

export default function ({ parentElement, data }) {
  const root = parentElement.querySelector(".nl-editor") ?? parentElement.appendChild(document.createElement("div"));
  root.className = "nl-editor";

  // Not under a finger, whose click or drag would be lost with the old picture.
  root.draw = () => {
    if (root.pressed || root.shown === data.html) return;
    const focused = root.contains(document.activeElement) && identity(document.activeElement);
    const source = identity(root.querySelector(".source"));
    root.innerHTML = root.shown = data.html;
    const targets = [...root.querySelectorAll(TARGETS)];
    targets.find((element) => identity(element) === focused)?.focus({ preventScroll: true });
    targets.find((element) => identity(element) === source)?.classList.add("source");
    root.querySelector("[role=alert]")?.scrollIntoView({ block: "nearest" });
  };
  root.draw();

  const unmark = () => document.querySelector(".nl-editor .source")?.classList.remove("source");
  root.onchange = unmark; // another tool was chosen
  const place = (node) => node.transform.baseVal[0].matrix;

  function sendPlace(node) {
    const [width, height] = JSON.parse(node.ownerSVGElement.dataset.size);
    send("move", JSON.parse(node.dataset.node), place(node).e / width, place(node).f / height);
  }

  function activate(element) {
    const { node, link, action } = element.dataset;
    const source = root.querySelector(".source");
    if (action) return send(...JSON.parse(action));
    if (link && tool() === "Remove") return send("unlink", JSON.parse(link));
    if (link) return document.querySelector(".nl-details")?.choose(JSON.parse(link));
    if (tool() === "Rename") return document.querySelector(".nl-details").rename(JSON.parse(node));
    if (tool() !== "Arrow") return send("node", JSON.parse(node), tool());
    if (!source) return element.classList.add("source");
    unmark();
    if (source !== element) send("arrow", JSON.parse(source.dataset.node), JSON.parse(node));
  }

  root.onclick = (event) => {
    const element = event.target.closest(TARGETS);
    if (element && !root.dragged) activate(element);
    root.dragged = false;
  };

  root.onkeydown = (event) => {
    const element = event.target.closest("[data-node], [data-link]");
    const step = element?.dataset.node && STEPS[event.key];
    if (event.key === "Escape") unmark();
    if (!element || !(step || event.key === "Enter" || event.key === " ")) return;
    event.preventDefault();
    if (!step) return activate(element);
    place(element).e += 12 * step[0];
    place(element).f += 12 * step[1];
    clearTimeout(root.timer);
    root.timer = setTimeout(() => sendPlace(element), 300);
  };

  root.onpointerdown = (down) => {
    const node = down.target.closest("[data-node]");
    root.dragged = false;
    root.pressed = true;
    const press = new AbortController();
    const release = () => {
      press.abort();
      setTimeout(() => {
        root.pressed = false;
        root.draw();
      }); // after the click
    };
    for (const type of ["pointerup", "pointercancel", "contextmenu"]) addEventListener(type, release, { signal: press.signal });
    if (!node) return;
    node.setPointerCapture(down.pointerId);
    node.onpointermove = (move) => {
      root.dragged ||= Math.hypot(move.clientX - down.clientX, move.clientY - down.clientY) > 6;
      const point = new DOMPoint(move.clientX, move.clientY).matrixTransform(node.ownerSVGElement.getScreenCTM().inverse());
      if (root.dragged) Object.assign(place(node), { e: point.x, f: point.y });
    };
    node.onlostpointercapture = () => {
      node.onpointermove = node.onlostpointercapture = null;
      if (root.dragged) sendPlace(node);
    };
  };
}

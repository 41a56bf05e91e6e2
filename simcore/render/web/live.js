// Shows the piece of HTML that matches the live controls.
// In it, an element with data-controls stands for a position of the boxes. A click goes there, and it is marked as
// chosen while they are there, and as unvisited until they have been.

export default function ({ parentElement, data }) {
  const root = parentElement.querySelector(".nl-live") ?? parentElement.appendChild(document.createElement("div"));
  root.className = "nl-live";
  root.visited ??= new Set();
  const { by, variants, otherwise } = JSON.parse(new TextDecoder().decode(data));
  const htmlFor = new Map(variants.map(([values, html]) => [JSON.stringify(values), html]));

  function show() {
    const values = document.body.value ?? {};
    const html = htmlFor.get(JSON.stringify(by.map((name) => values[name]))) ?? otherwise;
    if (html !== null && html !== root.html) root.innerHTML = root.html = html;
    for (const element of root.querySelectorAll("[data-controls]")) {
      const controls = Object.entries(JSON.parse(element.dataset.controls));
      element.ariaPressed = controls.every(([name, value]) => values[name] === value);
      if (element.ariaPressed === "true") root.visited.add(element.dataset.controls);
      element.classList.toggle("unvisited", !root.visited.has(element.dataset.controls));
      element.onclick = () => document.querySelector(".nl-controls")?.tick(controls);
    }
  }

  document.body.removeEventListener("nuisance-live", root.listener);
  document.body.addEventListener("nuisance-live", (root.listener = show));
  show();
  return () => document.body.removeEventListener("nuisance-live", show);
}

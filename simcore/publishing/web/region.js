// A part of the page that shows recorded HTML. What the old and the new HTML share stays alive, and keeps the focus.
// `start(element)` brings a place in it to life, and may return a function that ends it.

export default function (parent, start) {
  let shown, look;
  let running = new Map();

  return (html = "", newLook) => {
    if (html === shown && newLook === look) return;
    const focused = parent.contains(document.activeElement) ? document.activeElement : null;
    const unfolded = [...parent.querySelectorAll("details")].map((details) => details.open);
    const old = running;
    running = new Map();
    parent.innerHTML = shown = html;
    parent.querySelectorAll("details").forEach((details, i) => (details.open = unfolded[i]));
    for (const element of parent.querySelectorAll("[data-thing]")) {
      const key = `${element.dataset.thing} ${element.dataset.kind === "chart" && newLook}`;
      const kept = old.get(key);
      old.delete(key);
      if (kept) element.replaceWith(kept.element);
      running.set(running.has(key) ? Symbol() : key, kept ?? { element, end: start(element) });
    }
    for (const { end } of old.values()) if (typeof end === "function") end();
    look = newLook;
    const twin = focused?.name && [...parent.querySelectorAll("input")].find((input) => input.name === focused.name && (input.checked || input.type !== "radio"));
    (focused?.isConnected ? focused : twin)?.focus?.({ preventScroll: true });
  };
}

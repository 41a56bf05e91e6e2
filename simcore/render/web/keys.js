// Arrow keys and a presenter's clicker move along a guided path, and Escape leaves lecture mode.

const MOVES = { ArrowRight: "next", PageDown: "next", ArrowLeft: "back", PageUp: "back", Escape: "escape" };
const USES_ARROWS = "input:not([type=checkbox]), textarea, [role=tab], [role=slider], [role=radio], [data-node], .nl-table";

export default function ({ parentElement, data: { hasPath, onPath, lecture }, setStateValue }) {
  function isOurs({ key, target }) {
    if (key === "Escape") return lecture && target.ariaExpanded !== "true";
    if (key.startsWith("Page")) return hasPath && (onPath || lecture); // elsewhere these scroll
    // A slider or list that was only clicked does not keep the arrows from a presenter.
    const lent = (onPath || lecture) && target === document.nuisanceClicked && target.ariaExpanded !== "true";
    return hasPath && (!target.closest(USES_ARROWS) || (lent && target.matches("[type=range], [role=combobox]")));
  }

  function pressed(event) {
    const move = MOVES[event.key];
    if (event.key === "Tab") document.nuisanceClicked = undefined;
    if (!move || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey || !isOurs(event)) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.repeat) return;
    const earlier = parentElement.presses?.slice(-7) ?? [];
    const time = Math.max(Date.now(), ...earlier.map(([at]) => at + 1));
    setStateValue("presses", (parentElement.presses = [...earlier, [time, move]]));
  }

  document.nuisanceKeys?.abort();
  const listening = (document.nuisanceKeys = new AbortController());
  const options = { capture: true, signal: listening.signal };
  addEventListener("keydown", pressed, options);
  addEventListener("pointerup", () => (document.nuisanceClicked = document.activeElement), options);
  return () => listening.abort();
}

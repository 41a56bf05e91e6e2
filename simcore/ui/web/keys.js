// Arrow keys and a presenter's clicker move through a guided path, and Escape leaves lecture mode.

const MOVES = { ArrowRight: "next", PageDown: "next", ArrowLeft: "back", PageUp: "back", Escape: "escape" };
const USES_ARROWS = "input:not([type=checkbox]), textarea, [role=tab], [role=slider], [role=radio], [data-node]";

export default function ({ data, setTriggerValue }) {
  function pressed(event) {
    const move = MOVES[event.key];
    if (!data.moves.includes(move) || event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key.startsWith("Arrow") && event.target.closest(USES_ARROWS)) return;
    event.preventDefault();
    if (!event.repeat) setTriggerValue("moved", move);
  }
  document.removeEventListener("keydown", document.nuisanceKeys);
  document.addEventListener("keydown", (document.nuisanceKeys = pressed));
  return () => document.removeEventListener("keydown", pressed);
}

// A restarted server knows no widget until it has run the page, and ignores the click or key that makes it do so.
// So a run is asked for as soon as a lost connection is back. The last click or key before it ends is then repeated.

const LONGEST_HOLD_MS = 10_000; // once connected. A long simulation must not lock the controls that would end it
const KEYS = /^(Arrow|Page|Enter)/;
const CONNECTION = "data-test-connection-state";
const SCRIPT = "data-test-script-state";

let phase = "new"; // then "ready", "down", "catching up", and "ready" again
let repeat, giveUp;

function caughtUp() {
  clearTimeout(giveUp);
  phase = "ready";
  document.body.dispatchEvent(new Event("nuisance-reconnected"));
  repeat?.();
  repeat = undefined;
}

new MutationObserver((changes) => {
  for (const { target: app, attributeName } of changes) {
    if (attributeName === SCRIPT) {
      if (phase === "catching up" && app.getAttribute(SCRIPT) === "notRunning") caughtUp();
    } else if (app.getAttribute(CONNECTION) !== "CONNECTED") {
      clearTimeout(giveUp);
      if (phase !== "new") phase = "down";
    } else if (phase === "down") {
      phase = "catching up";
      giveUp = setTimeout(caughtUp, LONGEST_HOLD_MS);
      document.nuisanceTurn?.(Date.now());
    } else if (phase === "new") {
      phase = "ready";
    }
  }
}).observe(document.body, { subtree: true, attributeFilter: [CONNECTION, SCRIPT] });

// Our own components go on working, and send again what was not confirmed.
const isStreamlits = (target) => target.closest('[data-testid="stMain"]') && !target.closest(".stBidiComponent, a");

function hold(event) {
  const { type, target } = event;
  if (phase === "new" || phase === "ready" || !(type === "keydown" ? KEYS.test(event.key) : isStreamlits(target))) return;
  event.stopImmediatePropagation();
  if (type === "keydown") {
    repeat = () => (target.isConnected ? target : document.body).dispatchEvent(new KeyboardEvent(type, event));
  } else if (type === "click") {
    event.preventDefault();
    repeat = () => target.dispatchEvent(new MouseEvent(type, { bubbles: true, cancelable: true }));
  }
}

for (const type of ["keydown", "pointerdown", "mousedown", "click"]) addEventListener(type, hold, true); // a tab opens on the press

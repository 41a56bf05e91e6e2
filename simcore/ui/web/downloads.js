// A download button holds the settings of the run that drew it, which may be older than what was just typed or moved.
// So a click is held while Python runs the page once more, and is then repeated on the button that this run drew.

const BUTTON = '[data-testid="stDownloadButton"] button';
const SEND_MS = 100; // longer than controls.js waits, so that every edit is sent first
const RETRY_MS = 4000; // Streamlit drops what is sent while the connection is down
const LOOK_MS = 30;

const keyOf = (button) => button.closest('[data-testid="stElementContainer"]').className.match(/st-key-\S+/)[0];
const turnOf = (button) => Number(getComputedStyle(button).getPropertyValue("--turn"));
const isIdle = () => document.querySelector('[data-test-script-state="notRunning"]') !== null;
const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));
const withName = (name, nameOf) => [...document.querySelectorAll(BUTTON)].filter((button) => nameOf(button) === name);

// A last number in the key is a setting, such as the dataset's, unless it tells the rows of a list apart.
function finder(button) {
  const stemOf = (other) => keyOf(other).replace(/-\d+$/, "");
  const [key, stem] = [keyOf(button), stemOf(button)];
  const wasAlone = withName(stem, stemOf).length === 1;
  return () => (wasAlone && withName(stem, stemOf).length === 1 ? withName(stem, stemOf) : withName(key, keyOf));
}

const held = new Set();
let lastTurn = 0;
let repeating;

// The button, once a run that began after now has drawn it. Nothing, if the page no longer has it.
async function redrawn(find) {
  await pause(SEND_MS);
  const turn = (lastTurn = Math.max(lastTurn + 1, Date.now()));
  let retryAt = 0;
  for (;;) {
    const buttons = find();
    const fresh = buttons.find((button) => turnOf(button) >= turn);
    if (fresh || (!buttons.length && isIdle())) return fresh;
    if (!retryAt || (performance.now() > retryAt && isIdle())) {
      document.nuisanceTurn?.(lastTurn);
      retryAt = performance.now() + RETRY_MS;
    }
    await pause(LOOK_MS);
  }
}

async function hold(event) {
  const button = event.target.closest?.(BUTTON);
  if (!button || button === repeating) return;
  event.stopPropagation();
  const key = keyOf(button);
  if (held.has(key)) return;
  held.add(key);
  button.ariaBusy = true;
  const hadFocus = document.activeElement === button;
  if (!hadFocus) document.activeElement?.blur(); // a tap may leave the focus, and the typing, in a box
  const fresh = await redrawn(finder(button));
  button.ariaBusy = null;
  held.delete(key);
  if (hadFocus && document.activeElement === document.body) fresh?.focus({ preventScroll: true });
  repeating = fresh;
  fresh?.click();
  repeating = undefined;
}

addEventListener("click", hold, true);

// A download button holds the settings of the run that drew it, which may be older than what was just typed or moved.
// So a click is held while Python runs the page once more, and is then repeated on the button that this run drew.

const BUTTON = '[data-testid="stDownloadButton"] button';
const SEND_MS = 100; // longer than controls.js waits, so that every edit is sent first
const RETRY_MS = 4000; // Streamlit drops what is sent while the connection is down
const LOOK_MS = 30;

const holder = (button) => button.closest('[data-testid="stElementContainer"]');
const keyOf = (button) => [...holder(button).classList].find((name) => name.startsWith("st-key-"));
const turnOf = (button) => Number(holder(button).nextElementSibling?.querySelector(".nl-turn")?.dataset.turn);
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

class Downloads {
  held = new Set();
  turn = 0;

  constructor() {
    addEventListener("click", (event) => this.hold(event), true);
  }

  async hold(event) {
    const button = event.target.closest?.(BUTTON);
    if (!button || button === this.repeating) return;
    event.stopPropagation();
    const key = keyOf(button);
    if (this.held.has(key)) return;
    this.held.add(key);
    button.ariaBusy = true;
    const hadFocus = document.activeElement === button;
    if (!hadFocus) document.activeElement?.blur(); // a tap may leave the focus, and the typing, in a box
    const fresh = await this.redrawn(finder(button));
    button.ariaBusy = null;
    this.held.delete(key);
    if (hadFocus && document.activeElement === document.body) fresh?.focus({ preventScroll: true });
    this.repeating = fresh;
    fresh?.click();
    this.repeating = undefined;
  }

  // The button, once a run that began after now has drawn it. Nothing, if the page no longer has it.
  async redrawn(find) {
    await pause(SEND_MS);
    const turn = (this.turn = Math.max(this.turn + 1, Date.now()));
    let retryAt = 0;
    for (;;) {
      const buttons = find();
      const fresh = buttons.find((button) => turnOf(button) >= turn);
      if (fresh || (!buttons.length && isIdle())) return fresh;
      if (!retryAt || (performance.now() > retryAt && isIdle())) {
        this.setState("turn", this.turn);
        retryAt = performance.now() + RETRY_MS;
      }
      await pause(LOOK_MS);
    }
  }
}

export default function ({ setStateValue }) {
  (document.nuisanceDownloads ??= new Downloads()).setState = setStateValue;
}

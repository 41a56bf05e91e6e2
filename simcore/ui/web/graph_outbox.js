// All that a visitor does to their graph, in order. Each action is numbered, and repeated until Python confirms it.
// The other graph controls reach this as `document.graphOutbox`.

const LONGEST_PRESS_MS = 1000; // a list that opens under the pointer swallows its release
const RETRY_MS = 4000; // Streamlit drops what is sent while the connection is down

class Outbox {
  session = undefined;
  first = 1; // the number of the first action that is not yet confirmed
  actions = [];

  constructor() {
    const release = () => {
      clearTimeout(this.press);
      this.press = undefined;
      if (this.held) this.post();
    };
    // A press that leaves a box sends its text. The answer could move the button away before the click, so wait.
    addEventListener("pointerdown", () => (this.press ??= setTimeout(release, LONGEST_PRESS_MS)), true);
    addEventListener("pointerup", release, true);
  }

  // What has been typed comes before the click that follows it, even if that click takes no focus.
  commitTyping() {
    document.activeElement?.commit?.();
  }

  send(...action) {
    this.commitTyping();
    this.actions.push(action);
    this.post();
  }

  post() {
    this.held = this.press !== undefined;
    if (this.held) return;
    this.setState("sent", { session: this.session, first: this.first, actions: [...this.actions] });
    clearTimeout(this.retry);
    this.retry = setTimeout(() => this.actions.length && this.element.isConnected && this.post(), RETRY_MS);
  }

  // Whether an answer from Python is older than the last action, and so must not be shown in a control.
  isAheadOf({ session, done }) {
    return session === this.session ? done < this.first + this.actions.length - 1 : this.actions.length > 0;
  }
}

function download(text) {
  const href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
  Object.assign(document.createElement("a"), { href, download: "graph.dagitty.txt" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export default function ({ parentElement, data, setStateValue }) {
  const outbox = (document.graphOutbox ??= new Outbox());
  const { session, done } = data.receipt;
  const isNew = session !== outbox.session || parentElement !== outbox.element;
  if (session !== outbox.session) outbox.first = done + 1;
  if (data.saved && data.saved[0] >= outbox.first) download(data.saved[1]);
  const confirmed = outbox.actions.splice(0, done + 1 - outbox.first);
  Object.assign(outbox, { session, first: outbox.first + confirmed.length, element: parentElement, setState: setStateValue });
  if (isNew && outbox.actions.length) outbox.post(); // the page was left, or the server restarted
}

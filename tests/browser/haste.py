"""A visitor in a hurry, on a slow network."""

from contextlib import contextmanager

from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from tests import harness
from tests.browser.actions import area_of

LATENCIES = (0, 300)  # milliseconds, there and back
SLOW_SOCKET = """
window.network = { held: null };
window.WebSocket = class extends WebSocket {
  send(data) { setTimeout(() => super.send(data), HALF); }
  addEventListener(type, listener) {
    const pass = (event) =>
      (network.held ? network.held.push(Object.assign(() => listener(event), { event })) : listener(event));
    super.addEventListener(type, type === "message" ? (event) => setTimeout(pass, HALF, event) : listener);
  }
};
"""


def delayed(page, latency):
    """The page again, with its messages to and from the server delayed."""
    page.add_init_script(SLOW_SOCKET.replace("HALF", str(latency / 2)))
    page.reload()
    harness.settle(page)
    return page


@contextmanager
def answers_held(page):
    """On a `delayed` page, keeps back the server's messages. Yields a function that delivers so many of them."""
    page.evaluate("network.held = []")
    yield lambda count: page.evaluate("count => network.held.splice(0, count).forEach(pass => pass())", count)
    page.evaluate("() => { const held = network.held; network.held = null; held.forEach(pass => pass()); }")


def whole_answer_held(page):
    """Within `answers_held`, waits for the end of a whole run, and counts the messages that are held by then."""
    read = "network.held.map(({ event }) => [...new Uint8Array(event.data)])"
    for _ in range(600):
        held = [ForwardMsg.FromString(bytes(data)) for data in page.evaluate(read)]
        if any(m.HasField("script_finished") and m.script_finished == m.FINISHED_SUCCESSFULLY for m in held):
            return len(held)
        page.wait_for_timeout(50)
    raise TimeoutError("The server did not answer.")


def _centre(target):
    target.scroll_into_view_if_needed()
    box = area_of(target)
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def tap(*targets):
    """Click where each is now, one after another, without waiting for the page in between."""
    for target, point in [(target, _centre(target)) for target in targets]:
        target.page.mouse.click(*point)


def double_click(target, gap):
    """Two clicks at one spot, `gap` milliseconds apart. The second lands on whatever is there by then."""
    page, point = target.page, _centre(target)
    page.mouse.click(*point)
    page.wait_for_timeout(gap)
    page.mouse.click(*point)

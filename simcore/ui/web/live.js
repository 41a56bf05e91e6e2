// Shows the piece of HTML that matches the live controls.

export default function ({ parentElement, data }) {
  const root = parentElement.querySelector(".nl-live") ?? parentElement.appendChild(document.createElement("div"));
  root.className = "nl-live";
  const { by, variants } = JSON.parse(new TextDecoder().decode(data));

  function show() {
    const html = variants[JSON.stringify(by.map((name) => document.body.value?.[name]))];
    if (html !== undefined && html !== root.shown) root.innerHTML = root.shown = html;
  }

  document.body.removeEventListener("nuisance-live", root.listener);
  document.body.addEventListener("nuisance-live", (root.listener = show));
  show();
  return () => document.body.removeEventListener("nuisance-live", show);
}

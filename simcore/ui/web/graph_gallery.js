// The list of graphs to start from.

function build(parent, titles) {
  const select = parent.appendChild(document.createElement("select"));
  select.ariaLabel = "Start from";
  select.add(Object.assign(new Option("Your own", ""), { disabled: true }));
  for (const [name, title] of titles) select.add(new Option(title, name));
  select.onchange = () => document.graphOutbox.send("example", select.value);
  return select;
}

export default function ({ parentElement, data }) {
  const shown = parentElement.querySelector("select");
  if (!shown || !document.graphOutbox?.isAheadOf(data.receipt)) {
    (shown ?? build(parentElement, data.titles)).value = data.chosen;
  }
}

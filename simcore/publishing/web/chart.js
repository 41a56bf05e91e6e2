// Draws one of the dashboard's charts, as wide as its element and in the page's colours.

const compiled = new Map();

function theme() {
  const { color, fontFamily } = getComputedStyle(document.body);
  const text = { labelColor: color, titleColor: color, titleFontWeight: "normal" };
  return {
    font: fontFamily,
    background: null,
    view: { stroke: null },
    title: { color, fontSize: 15, anchor: "start" },
    axis: { ...text, domain: false, ticks: false, gridColor: "#7f849030" },
    axisX: { grid: false },
    legend: text,
  };
}

function rows(columns) {
  const names = Object.keys(columns);
  return columns[names[0]].map((_, i) => Object.fromEntries(names.map((name) => [name, columns[name][i]])));
}

export default function (element, chart, things, large) {
  const number = large ? chart.large : chart.spec;
  const config = theme();
  const key = `${number} ${config.title.color}`;
  if (!compiled.has(key)) {
    const fitted = { autosize: { type: "fit", contains: "padding" }, width: 1, ...things[number] };
    compiled.set(key, vega.parse(vegaLite.compile(fitted, { config }).spec));
  }
  const view = new vega.View(compiled.get(key), { renderer: "canvas", container: element });
  for (const [name, columns] of Object.entries(chart.data)) view.data(name, rows(things[columns]));
  Object.assign(element, { role: "img", ariaLabel: chart.alt, view });
  element.style.height = `${things[number].height}px`;

  let width = 0;
  const fit = () => {
    if (element.clientWidth && element.clientWidth !== width) view.width((width = element.clientWidth)).resize().runAsync();
  };
  const observer = new ResizeObserver(fit);
  observer.observe(element);
  return () => {
    observer.disconnect();
    view.finalize();
  };
}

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
  Object.assign(element, { role: "img", ariaLabel: chart.alt });
  element.style.height = `${things[number].height}px`;

  function withData(spec) {
    compiled.set(key, spec);
    const data = spec.data.map((each) => (each.name in chart.data ? { ...each, values: rows(things[chart.data[each.name]]) } : each));
    return { ...spec, data, width: element.clientWidth };
  }

  const spec = compiled.get(key) ?? { autosize: { type: "fit", contains: "padding" }, width: 1, ...things[number] };
  const options = { actions: false, renderer: "canvas", patch: withData, ...(!compiled.has(key) && { config }) };
  const drawn = vegaEmbed(element.appendChild(document.createElement("div")), spec, options);
  let width = element.clientWidth;
  const observer = new ResizeObserver(async () => {
    const { view } = await drawn;
    if (element.clientWidth && element.clientWidth !== width) await view.width((width = element.clientWidth)).runAsync();
    view.resize().runAsync(); // a legend may have wrapped to fit
  });
  observer.observe(element);
  return async () => {
    observer.disconnect();
    (await drawn).finalize();
  };
}

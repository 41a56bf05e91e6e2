// Notes each frame in which a chart was redrawn with data, by watching what is drawn on canvases.
window.repaints = [];
let strokes = new Map();
const lineTo = CanvasRenderingContext2D.prototype.lineTo;
CanvasRenderingContext2D.prototype.lineTo = function (x, y) {
  if (!strokes.size) {
    requestAnimationFrame(() => {
      const charts = [...document.querySelectorAll("canvas.marks")];
      const drawn = [...strokes].filter(([, count]) => count > 40).map(([canvas]) => charts.indexOf(canvas));
      strokes = new Map();
      setTimeout(() => repaints.push(...drawn.map((chart) => ({ chart, time: performance.now() })))); // once painted
    });
  }
  strokes.set(this.canvas, (strokes.get(this.canvas) ?? 0) + 1);
  lineTo.call(this, x, y);
};
for (const type of ["click", "keydown"]) addEventListener(type, (event) => (window.clicked = event.timeStamp), true);

// Moves the slider one stop in every frame, as fast as a drag can, and returns the first chart's repaints a second.
window.sweep = async (seconds) => {
  const slider = document.querySelector(".nl-controls [type=range]");
  const start = performance.now();
  repaints.length = 0;
  for (let step = 0; performance.now() < start + 1000 * seconds; step++) {
    slider.value = Math.abs((step % (2 * slider.max)) - slider.max);
    slider.dispatchEvent(new Event("input", { bubbles: true }));
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  }
  return repaints.filter((repaint) => repaint.chart === 0).length / seconds;
};

// Keeps, on each canvas, the boxes of the text that it now shows.
const { fillText, clearRect, rect, save } = CanvasRenderingContext2D.prototype;

function box(context, left, top, right, bottom) {
  const corners = [{ x: left, y: top }, { x: right, y: bottom }].map((corner) => context.getTransform().transformPoint(corner));
  const [xs, ys] = [corners.map((corner) => corner.x), corners.map((corner) => corner.y)];
  return { left: Math.min(...xs), right: Math.max(...xs), top: Math.min(...ys), bottom: Math.max(...ys) };
}

const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

// To redraw only a part, Vega saves the context, clips to a rectangle, and clears everything.
CanvasRenderingContext2D.prototype.save = function () {
  this.part = undefined;
  save.call(this);
};

CanvasRenderingContext2D.prototype.rect = function (x, y, width, height) {
  this.part = box(this, x, y, x + width, y + height);
  rect.call(this, x, y, width, height);
};

CanvasRenderingContext2D.prototype.clearRect = function (...area) {
  this.canvas.printed = this.part ? this.canvas.printed.filter((each) => !meet(each, this.part)) : [];
  clearRect.apply(this, area);
};

CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
  const ink = this.measureText(text);
  const edges = [x - ink.actualBoundingBoxLeft, y - ink.actualBoundingBoxAscent, x + ink.actualBoundingBoxRight, y + ink.actualBoundingBoxDescent];
  if (this.globalAlpha) (this.canvas.printed ??= []).push({ text, ...box(this, ...edges) });
  fillText.call(this, text, x, y);
};

// Each text that runs into another, or off its chart.
window.misprints = () =>
  [...document.querySelectorAll("canvas.marks")].flatMap(({ printed, width, height }) => [
    ...printed.filter((a) => a.left < -1 || a.top < -1 || a.right > width + 1 || a.bottom > height + 1).map((a) => `${a.text} is cut off`),
    ...printed.flatMap((a, i) => printed.slice(0, i).filter((b) => meet(a, b) && a.text !== b.text).map((b) => `${a.text} meets ${b.text}`)),
  ]);

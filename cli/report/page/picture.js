// A picture of a finding: who touches which cell of a buffer, or where threads wait.

const WIDTH = 460;
const CELL = 34;
const GAP = 30;
const ACTOR_HEIGHT = 42;
const LETTER = 7.3;

function clipped(text, width) {
  const letters = [...String(text)];
  const most = Math.floor(width / LETTER);
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : letters.join("");
}

// Centred on x, unless that would take it out of the picture.
function caption(name, x, y, text, width = WIDTH - 16) {
  const shown = clipped(text, width);
  const half = (shown.length * LETTER) / 2 + 8;
  return svg(name, { x: Math.min(Math.max(x, half), WIDTH - half), y }, shown);
}

const wire = (d, name = "path.wire") => svg(name, { d });
const arrowHead = (x, y, down) => svg("path.solid", { d: `M${x} ${y} l-4.5 ${down ? -8 : 8} h9 z` });
const lineOf = (place) => (place.line > 0 ? `line ${place.line}` : "");

function actorBox(x, y, width, title, subtitle) {
  return [
    svg("rect.actor", { x: x - width / 2, y, width, height: ACTOR_HEIGHT, rx: 7 }),
    caption("text.toned", x, y + 18, title, width - 8),
    caption("text.soft", x, y + 33, subtitle, width),
  ];
}

// The number of elements, or null. For an access out of bounds the message counts them in the access's own unit.
function extentOf({ witness, message }) {
  const counted = /, which has (\d+)$/.exec(message ?? "")?.[1];
  if (counted != null) return BigInt(counted);
  return witness.extent != null && BigInt(witness.extent) > BigInt(witness.element) ? BigInt(witness.extent) : null;
}

// The cells to draw, each with its left edge: both ends of the buffer, and the element with its neighbours.
// A slot with no index stands for those that are left out.
function layOutCells(element, extent) {
  const inside = (i) => i >= 0n && i < (extent ?? element + 1n);
  const near = [-2n, -1n, 0n, 1n, 2n].map((step) => element + step).filter((i) => inside(i) || !inside(element));
  const ends = [0n, 1n, ...(extent === null ? [] : [extent - 2n, extent - 1n])].filter(inside);
  const wanted = distinct([...ends, ...near.filter((i) => i >= 0n || element < 0n)]);
  wanted.sort((a, b) => (a < b ? -1 : 1));
  const slots = wanted.flatMap((index, i) => {
    const skipped = i === 0 ? 0n : index - wanted[i - 1] - 1n;
    return skipped === 0n ? [index] : [skipped === 1n ? index - 1n : null, index];
  });
  if (extent === null) slots.push(null);
  const widths = slots.map((index) => (index === null ? GAP : CELL));
  let x = (WIDTH - widths.reduce((a, b) => a + b)) / 2;
  return slots.map((index, i) => ({
    index,
    width: widths[i],
    x: (x += widths[i]) - widths[i],
    inside: inside(index ?? slots[i - 1] + 1n) || (extent === null && i === slots.length - 1),
  }));
}

function drawCells(slots, element, y, mark) {
  const draw = ({ index, x, width, inside }) => {
    if (index === null) return svg("text.soft", { x: x + width / 2, y: y + 20 }, "···");
    const hit = index === element;
    const label = hit ? mark : String(index).length <= 4 ? String(index) : "";
    return [
      svg(`rect.cell.${inside ? "" : "outside"}.${hit ? "hit" : ""}`, {
        x: x + 1.5,
        y,
        width: width - 3,
        height: 32,
        rx: 4,
      }),
      svg(hit ? "text.toned" : "text.soft", { x: x + width / 2, y: y + 20 }, label),
    ];
  };
  return slots.map(draw);
}

function drawExtent(slots, name, extent, y) {
  const inside = slots.filter((slot) => slot.inside);
  const [left, right] = inside.length > 0 ? [inside[0].x + 2, inside.at(-1).x + inside.at(-1).width - 2] : [0, WIDTH];
  const size = extent === null ? "" : `: ${grouped(extent)} element${extent === 1n ? "" : "s"}`;
  return svg(
    "g.is-plain",
    inside.length > 0 && wire(`M${left} ${y - 5} v5 H${right}${extent === null ? "" : " v-5"}`),
    caption("text", (left + right) / 2, y + 17, clipped(name, WIDTH - 16 - size.length * LETTER) + size),
  );
}

// An arrow points the way that the value goes. Returns the shapes, and the x of each box.
function drawAccesses(accesses, cellX, y, cellY) {
  const width = accesses.length === 1 ? 240 : 176;
  const middles = accesses.length === 1 ? [Math.min(Math.max(cellX, 130), WIDTH - 130)] : [98, WIDTH - 98];
  const shapes = accesses.map((access, i) => {
    const word = actionTone(access.action);
    const [from, to] = [middles[i], cellX + (accesses.length === 1 ? 0 : i * 14 - 7)];
    const [top, bottom] = [y + ACTOR_HEIGHT + 1, cellY - 2];
    const half = (top + bottom) / 2;
    return svg(
      `g.${tone(word)}`,
      actorBox(from, y, width, access.who, distinct([access.action, lineOf(access)]).join(", ")),
      wire(`M${from} ${top} v8 C${from} ${half + 6} ${to} ${half - 6} ${to} ${bottom - 8} v6`),
      word === "read" ? arrowHead(from, top, false) : arrowHead(to, bottom + 1, true),
    );
  });
  if (accesses.length === 2) {
    const link = wire(`M190 ${y + 28} H${WIDTH - 190}`, "path.wire.dashed");
    shapes.push(svg("g.is-plain", link, caption("text.soft", WIDTH / 2, y + 20, "unordered")));
  }
  return [shapes, middles];
}

function whatIsWrong({ witness, kind }, element, extent, accesses) {
  if (extent !== null && element >= extent)
    return element === extent ? "the first past the end" : `${grouped(element - extent + 1n)} past the last`;
  if (element < 0n) return `${grouped(-element)} before the first`;
  if (witness.got != null) return `is ${witness.got}, should be ${witness.want}`;
  if (accesses.length === 0) return "is never written";
  return (
    { "uninitialized-read": "gets an undefined value", "misaligned-access": "is not aligned for the access" }[kind] ??
    ""
  );
}

function memoryPicture(finding) {
  const { witness } = finding;
  const [element, extent] = [BigInt(witness.element), extentOf(finding)];
  const accesses = list(witness.accesses).slice(0, 2);
  const slots = layOutCells(element, extent);
  const cellX = slots.find(({ index }) => index === element).x + CELL / 2;
  const showsOrigin = witness.origin && accesses.length > 0;
  const actorY = showsOrigin ? 72 : 6;
  const cellY = accesses.length > 0 ? actorY + ACTOR_HEIGHT + 48 : 8;
  const [actors, middles] = drawAccesses(accesses, cellX, actorY, cellY);
  const origin =
    showsOrigin &&
    svg(
      "g.is-origin",
      actorBox(WIDTH / 2, 6, WIDTH - 20, witness.origin.what, lineOf(witness.origin)),
      middles.map((x) => [wire(`M${x} ${6 + ACTOR_HEIGHT} V${actorY - 6}`), arrowHead(x, actorY - 1, true)]),
    );
  const position = witness.index ? `output ${witness.output ?? 0} at [${list(witness.index).join(", ")}]` : "";
  const wrong = whatIsWrong(finding, element, extent, accesses);
  const labels = [
    caption("text.toned", cellX, cellY + 48, `element ${grouped(element)}`),
    distinct([wrong, position]).map((text, i) =>
      caption(i === 0 && wrong ? "text" : "text.soft", cellX, cellY + 64 + 16 * i, text),
    ),
  ];
  const extentY = cellY + 62 + 16 * labels[1].length;
  const cells = svg("g.is-write", drawCells(slots, element, cellY, accesses.length > 0 ? "×" : "?"), labels);
  return [extentY + 24, [origin, actors, cells, drawExtent(slots, witness.buffer ?? "the buffer", extent, extentY)]];
}

// Each thread runs down its own track, and stops at its line.
function waitingPicture(accesses) {
  const lines = distinct(accesses.map((access) => access.line)).sort((a, b) => a - b);
  const width = WIDTH / accesses.length;
  const tracks = accesses.map((access, i) => {
    const [x, y] = [width * (i + 0.5), 84 + 34 * lines.indexOf(access.line)];
    return svg(
      `g.${tone(i % 2 ? "read" : "write")}`,
      actorBox(x, 6, Math.min(width - 24, 200), access.who, access.action),
      wire(`M${x} ${6 + ACTOR_HEIGHT} V${y - 6}`),
      arrowHead(x, y - 1, true),
      svg("rect.solid", { x: x - 44, y, width: 88, height: 5, rx: 2 }),
      caption("text.toned", x, y + 22, lineOf(access), width),
    );
  });
  const bottom = 96 + 34 * lines.length;
  return [bottom + 8, [tracks, caption("text.soft", WIDTH / 2, bottom, "the threads cannot meet here")]];
}

// Null if the witness has neither a cell nor threads that wait.
function pictureOf(finding) {
  const waiting = list(finding.witness.accesses).filter((access) => access.action === "waits");
  if (finding.witness.element == null && waiting.length === 0) return null;
  const [height, shapes] = waiting.length > 0 ? waitingPicture(waiting.slice(0, 3)) : memoryPicture(finding);
  const attributes = { viewBox: `0 0 ${WIDTH} ${height}`, role: "img", "aria-label": finding.message };
  return html("figure.picture", svg("svg", attributes, shapes));
}

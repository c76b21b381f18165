// Works out where a plan's steps go. It runs as a worker, so that a large plan does not freeze the page.
//
// The steps inside a task are laid out first, and the task is then one box among its own neighbours.

import { Graph, layout } from "./vendor/dagre.js";

/**
 * @typedef {{ id: string, after: string[] }} Shape
 * @typedef {{ x: number, y: number }} Point
 * @typedef {Point & { width: number, height: number, id: string | null, holds: boolean }} Box A bundle has no id.
 * @typedef {{ ends: string[], points: Point[] }} Edge
 * @typedef {{ width: number, height: number, boxes: Box[], edges: Edge[] }} Drawing
 */

const STEP = { width: 176, height: 46 };
const [GAP, MARGIN] = [10, 12];
/** More steps than this with the same neighbours are bundled in a grid, and share their edges. */
const MOST_ABREAST = 5;
/** Dagre takes many seconds beyond this. */
const MOST_LAID_OUT = 2500;
const [BESIDE, BELOW] = [18, 34];

addEventListener("message", (/** @type {MessageEvent<Shape[]>} */ { data }) => {
  const children = Map.groupBy(data, ({ id }) => id.slice(0, Math.max(0, id.lastIndexOf("/"))));
  postMessage(level(children.get("") ?? [], children));
});

/**
 * @param {Shape[]} steps
 * @param {Map<string, Shape[]>} children
 * @returns {Drawing}
 */
function level(steps, children) {
  /** @param {Shape} step */
  const drawingOf = ({ id }) => {
    const inside = children.get(id);
    if (inside) return framed(level(inside, children), id, STEP.height);
    return { ...STEP, boxes: [{ x: 0, y: 0, ...STEP, id, holds: false }], edges: [] };
  };
  const units = bundled(steps);
  const [only] = units;
  if (only && units.length === 1) return grid(only.map(drawingOf));
  const drawings = units.map((unit) =>
    unit.length > 1 ? framed(grid(unit.map(drawingOf)), null, MARGIN) : grid(unit.map(drawingOf)),
  );
  const unitOf = new Map(units.flatMap((unit, index) => unit.map(({ id }) => [id, index])));
  const sources = units.map(([step]) => [...new Set(step?.after.flatMap((id) => unitOf.get(id) ?? []))]);
  const { boxes, lanes, size } = placed(drawings, sources);
  const edges = sources.flatMap((all, target) =>
    all.flatMap((source) => {
      const [from, to] = [boxes[source], boxes[target]];
      if (!from || !to) return [];
      const points = [
        { x: from.x, y: from.y + from.height / 2 },
        ...lanes(source, target),
        { x: to.x, y: to.y - to.height / 2 },
      ];
      return [{ ends: [source, target].flatMap((unit) => units[unit]?.map(({ id }) => id) ?? []), points }];
    }),
  );
  const parts = boxes.flatMap(({ x, y, width, height }, index) => {
    const drawing = drawings[index];
    return drawing ? [moved(drawing, x - width / 2, y - height / 2)] : [];
  });
  return joined(parts, size, edges);
}

/**
 * Each step by itself, but for crowds that wait for the same steps and are waited for by the same.
 * @param {Shape[]} steps
 */
function bundled(steps) {
  const edges = Map.groupBy(
    steps.flatMap(({ id, after }) => after.map((from) => ({ from, id }))),
    ({ from }) => from,
  );
  const neighbours = (/** @type {Shape} */ { id, after }) => JSON.stringify([after, edges.get(id)?.map((it) => it.id)]);
  const twins = [...Map.groupBy(steps, neighbours).values()];
  return twins.flatMap((crowd) => (crowd.length > MOST_ABREAST ? [crowd] : crowd.map((step) => [step])));
}

/**
 * @typedef {{ width: number, height: number }} Size
 * @typedef {object} Placing
 * @property {(Point & Size)[]} boxes Each by its centre.
 * @property {(source: number, target: number) => Point[]} lanes The points that an edge passes.
 * @property {Size} size
 */

/**
 * @param {Size[]} sizes
 * @param {number[][]} sources For each box, those that it waits for.
 * @returns {Placing}
 */
function placed(sizes, sources) {
  try {
    if (sizes.length > 0 && sizes.length <= MOST_LAID_OUT) return byDagre(sizes, sources);
  } catch {
    // It recurses along a chain, and a worker's stack is small.
  }
  return inRanks(sizes, sources);
}

/** @type {typeof placed} */
function byDagre(sizes, sources) {
  const ranker = sizes.length > 200 ? "tight-tree" : "network-simplex";
  const graph = new Graph().setGraph({ nodesep: BESIDE, ranksep: BELOW, edgesep: 12, ranker });
  for (const [index, { width, height }] of sizes.entries()) graph.setNode(`n${index}`, { width, height });
  for (const [target, all] of sources.entries())
    for (const source of all) graph.setEdge(`n${source}`, `n${target}`, {});
  layout(graph);
  return {
    boxes: sizes.map((_, index) => graph.node(`n${index}`)),
    size: graph.graph(),
    lanes(source, target) {
      // Dagre gives a point in each gap between two ranks, and one in each rank that is passed.
      const passed = graph
        .edge({ v: `n${source}`, w: `n${target}` })
        .points.slice(1, -1)
        .filter((_, index) => index % 2 === 1);
      return passed.flatMap(({ x, y }) => [-1, 1].map((side) => ({ x, y: y + (side * STEP.height) / 2 })));
    },
  };
}

/**
 * Puts each box below those that come before it and that it waits for, with no care for crossings.
 * @type {typeof placed}
 */
function inRanks(sizes, sources) {
  /** @type {number[]} */
  const depths = [];
  for (const all of sources)
    depths.push(all.reduce((deepest, source) => Math.max(deepest, (depths[source] ?? -1) + 1), 0));
  const boxes = sizes.map(({ width, height }) => ({ x: 0, y: 0, width, height }));
  const ranks = [...Map.groupBy(boxes, (_, index) => depths[index]).values()];
  const breadth = (/** @type {Size[]} */ rank) => rank.reduce((sum, box) => sum + box.width + BESIDE, -BESIDE);
  const width = ranks.reduce((widest, rank) => Math.max(widest, breadth(rank)), 0);
  let top = 0;
  for (const rank of ranks) {
    let left = (width - breadth(rank)) / 2;
    for (const box of rank)
      [box.x, box.y, left] = [left + box.width / 2, top + box.height / 2, left + box.width + BESIDE];
    top += rank.reduce((tallest, box) => Math.max(tallest, box.height), 0) + BELOW;
  }
  return { boxes, lanes: () => [], size: { width, height: Math.max(0, top - BELOW) } };
}

/** @param {Drawing[]} cells */
function grid(cells) {
  const width = cells.reduce((widest, cell) => Math.max(widest, cell.width), 0);
  const columns = Math.min(cells.length, width > STEP.width ? 3 : 4);
  const placed = [];
  let top = 0;
  for (let first = 0; first < cells.length; first += columns) {
    const row = cells.slice(first, first + columns);
    placed.push(...row.map((cell, column) => moved(cell, column * (width + GAP), top)));
    top += Math.max(...row.map((cell) => cell.height)) + GAP;
  }
  return joined(placed, { width: Math.max(0, columns * (width + GAP) - GAP), height: Math.max(0, top - GAP) }, []);
}

/**
 * @param {Drawing} inside
 * @param {string | null} id
 * @param {number} head The room above what is inside.
 */
function framed(inside, id, head) {
  const size = { width: inside.width + 2 * MARGIN, height: inside.height + head + MARGIN };
  const frame = { ...size, boxes: [{ x: 0, y: 0, ...size, id, holds: true }], edges: [] };
  return joined([frame, moved(inside, MARGIN, head)], size, []);
}

/**
 * @param {Drawing} drawing
 * @param {number} right
 * @param {number} down
 * @returns {Drawing}
 */
function moved(drawing, right, down) {
  /** @type {<Thing extends Point>(thing: Thing) => Thing} */
  const move = (thing) => ({ ...thing, x: thing.x + right, y: thing.y + down });
  return {
    ...drawing,
    boxes: drawing.boxes.map(move),
    edges: drawing.edges.map(({ ends, points }) => ({ ends, points: points.map(move) })),
  };
}

/**
 * @param {Drawing[]} parts
 * @param {{ width: number, height: number }} size
 * @param {Edge[]} edges
 * @returns {Drawing}
 */
function joined(parts, { width, height }, edges) {
  return {
    width,
    height,
    boxes: parts.flatMap((it) => it.boxes),
    edges: parts.flatMap((it) => it.edges).concat(edges),
  };
}

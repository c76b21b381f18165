// Works out where a plan's steps go. It runs as a worker, so that a large plan does not freeze the page.
//
// The steps inside a task are laid out first, and the task is then one box among its own neighbours.

import { Graph, layout } from "./vendor/dagre.js";

/**
 * @typedef {{ id: string, after: string[] }} Shape
 * @typedef {{ x: number, y: number }} Point
 * @typedef {Point & { width: number, height: number, id: string | null, holds: boolean }} Box A bundle has no id.
 * @typedef {{ width: number, height: number, boxes: Box[], edges: Point[][] }} Drawing
 */

const STEP = { width: 176, height: 46 };
const [GAP, MARGIN] = [10, 12];
/** More steps than this with the same neighbours are bundled in a grid, and share their edges. */
const MOST_ABREAST = 5;
/** Dagre recurses along a chain, and takes seconds beyond this. */
const MOST_LAID_OUT = 2500;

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
  return units.length > 0 && units.length <= MOST_LAID_OUT ? layered(units, drawings) : grid(drawings);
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
 * @param {Shape[][]} units
 * @param {Drawing[]} drawings
 */
function layered(units, drawings) {
  const ranker = units.length > 200 ? "tight-tree" : "network-simplex";
  const graph = new Graph().setGraph({ nodesep: 18, ranksep: 34, edgesep: 12, ranker });
  const unitOf = new Map(units.flatMap((unit, index) => unit.map(({ id }) => [id, `n${index}`])));
  for (const [index, { width, height }] of drawings.entries()) graph.setNode(`n${index}`, { width, height });
  for (const [index, [step]] of units.entries()) {
    for (const from of new Set(step?.after.flatMap((id) => unitOf.get(id) ?? []))) graph.setEdge(from, `n${index}`, {});
  }
  layout(graph);

  const placed = drawings.map((drawing, index) => {
    const { x, y } = graph.node(`n${index}`);
    return moved(drawing, x - drawing.width / 2, y - drawing.height / 2);
  });
  const edges = graph.edges().map((edge) => {
    const [from, to] = [graph.node(edge.v), graph.node(edge.w)];
    // Dagre gives a point in each gap between two ranks, and one in each rank that is passed.
    const passed = graph
      .edge(edge)
      .points.slice(1, -1)
      .filter((_, index) => index % 2 === 1);
    const lanes = passed.flatMap(({ x, y }) => [
      { x, y: y - STEP.height / 2 },
      { x, y: y + STEP.height / 2 },
    ]);
    return [{ x: from.x, y: from.y + from.height / 2 }, ...lanes, { x: to.x, y: to.y - to.height / 2 }];
  });
  return joined(placed, graph.graph(), edges);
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
  return { ...drawing, boxes: drawing.boxes.map(move), edges: drawing.edges.map((edge) => edge.map(move)) };
}

/**
 * @param {Drawing[]} parts
 * @param {{ width: number, height: number }} size
 * @param {Point[][]} edges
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

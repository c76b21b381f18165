// A plan as a graph. It is laid out afresh only when its shape changes; otherwise its steps change in place.

import { make, styled } from "./dom.js";
import { button, complain, duration } from "./parts.js";

/**
 * @import { Box, Drawing, Edge, Point } from "./layout.js"
 * @import { Step } from "./shapes.js"
 */

const SVG = "http://www.w3.org/2000/svg";
/** @type {Record<string, Point>} */
const ARROWS = {
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
};

/**
 * @param {(step: string) => void} choose
 * @param {AbortSignal} signal
 */
export function graph(choose, signal) {
  const canvas = make("div", { class: "canvas" });
  const element = make(
    "div",
    { class: "graph", role: "group", "aria-label": "The plan; the arrow keys move between steps" },
    canvas,
  );
  /** @type {Map<string, { box: Box, frame: HTMLElement, node: HTMLElement }>} */
  let nodes = new Map();
  /** @type {Step[]} */
  let steps = [];
  let [chosen, revealed] = ["", ""];
  /** The shape that is wanted, and the one that the worker was last given. */
  let [shape, asked, isBusy] = ["", "", false];
  /** @type {number | null} With none, the plan is fitted to the width. */
  let scale = null;
  let width = 0;
  /** @type {Edge[]} */
  let edges = [];
  const picture = document.createElementNS(SVG, "svg");
  const [wires, chosenWires] = [document.createElementNS(SVG, "path"), document.createElementNS(SVG, "path")];
  picture.ariaHidden = "true";
  picture.append(wires, chosenWires);

  const worker = new Worker(new URL("./layout.js", import.meta.url), { type: "module" });
  signal.addEventListener("abort", () => worker.terminate());
  worker.addEventListener("error", () => {
    isBusy = false;
    complain("this plan cannot be drawn; its timeline and its journal have every step");
  });
  worker.addEventListener("message", (/** @type {MessageEvent<Drawing>} */ { data }) => {
    isBusy = false;
    build(data);
    update();
  });

  /** @param {Drawing} drawing */
  function build(drawing) {
    const hadFocus = canvas.contains(document.activeElement);
    nodes = new Map();
    const frames = drawing.boxes.map((box) => {
      const { id, x, y, width, height, holds } = box;
      const frame = styled(make("div", { class: holds ? "box holder" : "box" }), { x, y, width, height });
      if (id === null) return frame;
      const node = button("", () => choose(id), { class: "node", "data-step": id, tabindex: "-1" });
      node.append(make("b", {}, id.slice(id.lastIndexOf("/") + 1)), make("span", {}));
      frame.append(node);
      nodes.set(id, { box, frame, node });
      return frame;
    });
    [width, edges] = [drawing.width, drawing.edges];
    wires.setAttribute("d", outlineOf(edges));
    styled(canvas, { width, height: drawing.height }).replaceChildren(picture);
    for (const frame of frames) canvas.append(frame);
    rescale();
    if (hadFocus) nodes.get(chosen)?.node.focus({ preventScroll: true });
  }

  function update() {
    if (shape !== asked && !isBusy) {
      [asked, isBusy] = [shape, true];
      worker.postMessage(JSON.parse(shape));
    }
    chosenWires.setAttribute("d", outlineOf(edges.filter(({ ends }) => ends.includes(chosen))));
    const entrance = nodes.has(chosen) ? chosen : steps[0]?.id;
    for (const step of steps) {
      const { frame, node } = nodes.get(step.id) ?? {};
      if (!frame || !node?.lastChild) continue;
      const [caption, isChosen] = [captionOf(step), String(step.id === chosen)];
      if (frame.dataset.status !== step.status) frame.dataset.status = step.status;
      if (node.lastChild.textContent !== caption)
        [node.lastChild.textContent, node.title] = [caption, `${step.id}: ${caption}`];
      if (node.ariaCurrent !== isChosen) node.ariaCurrent = isChosen;
      node.tabIndex = step.id === entrance ? 0 : -1;
    }
    if (chosen !== revealed && (nodes.has(chosen) || chosen === "")) {
      revealed = chosen;
      nodes.get(chosen)?.node.scrollIntoView({ block: "nearest", inline: "nearest" });
    }
  }

  /** @param {number} least Unasked, it shrinks no further than can be read. */
  function fitted(least = 0.55) {
    return Math.min(1, Math.max(least, (element.clientWidth - 48) / (width || 1)));
  }

  function rescale() {
    styled(canvas, { scale: scale ?? fitted() });
  }
  new ResizeObserver(() => requestAnimationFrame(rescale)).observe(element);

  /** @param {number | null} factor */
  const zoomBy = (factor) => () => {
    scale = factor ? Math.min(2, Math.max(0.02, (scale ?? fitted()) * factor)) : fitted(0.02);
    rescale();
  };

  canvas.addEventListener("keydown", (event) => {
    const from = nodes.get(event.target instanceof HTMLElement ? (event.target.dataset.step ?? "") : "");
    const [arrow, end] = [ARROWS[event.key], { Home: steps[0], End: steps.at(-1) }[event.key]];
    const id = arrow && from ? nearest(from.box, arrow, nodes) : end?.id;
    if (arrow || end) event.preventDefault();
    if (!id) return;
    nodes.get(id)?.node.focus({ preventScroll: true });
    choose(id);
  });

  const [out, into] = [{ "aria-label": "Zoom out" }, { "aria-label": "Zoom in" }];
  return {
    element,
    zoom: make(
      "div",
      { class: "zoom" },
      button("−", zoomBy(0.8), out),
      button("Fit", zoomBy(null)),
      button("+", zoomBy(1.25), into),
    ),
    /**
     * @param {Step[]} latest
     * @param {string} choice
     */
    draw(latest, choice) {
      [steps, chosen, shape] = [latest, choice, JSON.stringify(latest.map(({ id, after }) => ({ id, after })))];
      update();
    },
  };
}

/** @param {Step} step */
function captionOf({ id, do: target, kind, status, method, started, ended }) {
  const took = status === "completed" && started !== null && ended !== null;
  const what = kind === "for_each" || kind === "repeat" ? kind.replace("_", " ") : (method ?? target);
  const isNamed = id.endsWith(`/${what}`) || id === what;
  return [took ? `✓ ${duration(ended - started)}` : status.replace("_", " "), ...(isNamed ? [] : [what])].join(" · ");
}

/**
 * The step that lies most plainly in a direction.
 * @param {Box} from
 * @param {Point} direction
 * @param {Map<string, { box: Box }>} nodes
 */
function nearest(from, direction, nodes) {
  let [best, least] = ["", Infinity];
  for (const [id, { box }] of nodes) {
    const [right, down] = [box.x + box.width / 2 - from.x - from.width / 2, box.y - from.y];
    const [along, across] = direction.y === 0 ? [right * direction.x, 8 * down] : [down * direction.y, right / 8];
    if (along > 1 && along + Math.abs(across) < least) [best, least] = [id, along + Math.abs(across)];
  }
  return best;
}

/** @param {Edge[]} edges */
function outlineOf(edges) {
  const outlines = edges.map(({ points }) => {
    const curves = points.map(({ x, y }, index) => {
      const last = points[index - 1];
      return last ? `C${last.x} ${(last.y + y) / 2} ${x} ${(last.y + y) / 2 - 4} ${x} ${y}` : `M${x} ${y}`;
    });
    return `${curves.join("")}m-3.5 -5l3.5 5l3.5 -5`;
  });
  return outlines.join("");
}

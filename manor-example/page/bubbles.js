// Speech bubbles. Several people may speak at once in one room, so each bubble looks for a clear spot.

import { find, make, styled } from "./dom.js";

/**
 * @import { Company } from "./company.js"
 * @import { Line } from "./frame.js"
 * @import { Point } from "./map.js"
 * @typedef {Point & { width: number, height: number, cost?: number }} Box In pixels, around its centre.
 */

/** The pixels that a character and their name take up, and how much worse it is to cover them than anything else. */
const TOKEN = { width: 52, height: 60, cost: 4 };
/** The pixels between the spots that are tried, and between bubbles. */
const STRIDE = 6;
/** A pixel more of tail is as bad as this many square pixels covered. */
const TAIL_COST = 12;
/** A room has space for a question and its answer. The story has the rest. */
const MOST_IN_A_ROOM = 2;

/**
 * @param {Company} company
 * @param {Point} extent The size of the house, in rooms.
 */
export function bubblesView(company, extent) {
  const layer = find("bubbles", HTMLElement);
  /** @type {Map<string, Point>} */
  let places = new Map();
  /** @type {{ who: string, bubble: HTMLElement }[]} */
  let speeches = [];

  function arrange() {
    const { clientWidth: width, clientHeight: height } = layer;
    /** @param {Point} place */
    const boxAt = ({ x, y }) => ({ x: (x / extent.x) * width, y: (y / extent.y) * height, ...TOKEN });
    const taken = [...[...places.values()].map(boxAt), ...lettering(layer)];
    for (const { who, bubble } of speeches) {
      const speaker = boxAt(places.get(who) ?? { x: 0, y: 0 });
      const spot = clearestSpot(bubble, speaker, taken, layer);
      taken.push(spot);
      const [dx, dy] = [speaker.x - spot.x, speaker.y - spot.y];
      styled(bubble, { left: spot.x, top: spot.y, reach: Math.hypot(dx, dy), angle: Math.atan2(dy, dx) });
    }
  }
  new ResizeObserver(arrange).observe(layer);

  return {
    /**
     * @param {Line[]} lines
     * @param {Map<string, Point>} standing Where each character is.
     */
    draw(lines, standing) {
      places = standing;
      speeches = lastWords(lines, places).map(({ who, words }) => ({
        who,
        bubble: make("div", { class: "bubble" }, make("p", {}, words)),
      }));
      layer.replaceChildren(...speeches.map(({ who, bubble }) => company.tint(bubble, who)));
      arrange();
    },
  };
}

/**
 * The last things said in each room.
 * @param {Line[]} lines
 * @param {Map<string, Point>} places
 */
function lastWords(lines, places) {
  const spoken = lines.flatMap((line) => {
    const place = line.words && places.get(line.who);
    return place ? [{ line, room: `${Math.floor(place.x)},${Math.floor(place.y)}` }] : [];
  });
  return spoken
    .filter(({ room }, nth) => spoken.slice(nth).filter((later) => later.room === room).length <= MOST_IN_A_ROOM)
    .map(({ line }) => line);
}

/**
 * The names of rooms and things, which are better left uncovered.
 * @param {HTMLElement} layer
 * @returns {Box[]}
 */
function lettering(layer) {
  const origin = layer.getBoundingClientRect();
  return [...document.querySelectorAll(".room h3, .things li")].map((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return { x: x - origin.x + width / 2, y: y - origin.y + height / 2, width, height };
  });
}

/**
 * @param {HTMLElement} bubble
 * @param {Point} speaker
 * @param {Box[]} taken
 * @param {HTMLElement} layer
 * @returns {Box}
 */
function clearestSpot({ offsetWidth, offsetHeight }, speaker, taken, { clientWidth, clientHeight }) {
  const [width, height] = [offsetWidth + STRIDE, offsetHeight + STRIDE];
  let best = { spot: { ...speaker, width, height }, cost: Number.POSITIVE_INFINITY };
  for (let y = height / 2; y <= clientHeight - height / 2; y += STRIDE) {
    for (let x = width / 2; x <= clientWidth - width / 2; x += STRIDE) {
      const spot = { x, y, width, height };
      const covered = taken.reduce((sum, box) => sum + overlap(spot, box) * (box.cost ?? 1), 0);
      const cost = covered + TAIL_COST * Math.hypot(x - speaker.x, y - speaker.y);
      if (cost < best.cost) best = { spot, cost };
    }
  }
  return best.spot;
}

/**
 * @param {Box} a
 * @param {Box} b
 */
function overlap(a, b) {
  const across = Math.min((a.width + b.width) / 2 - Math.abs(a.x - b.x), a.width, b.width);
  const down = Math.min((a.height + b.height) / 2 - Math.abs(a.y - b.y), a.height, b.height);
  return Math.max(across, 0) * Math.max(down, 0);
}

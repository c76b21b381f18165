// The floor plan: rooms, doors, things and characters. Places are in rooms, from the top left corner of the house.

import { bubblesView } from "./bubbles.js";
import { find, make, styled } from "./dom.js";

/**
 * @import { Company } from "./company.js"
 * @import { Frame, Prop, RoomPlan, Setting } from "./frame.js"
 * @typedef {{ x: number, y: number }} Point
 */

/** How many characters stand side by side before they form a second rank. */
const RANK = 3;

/**
 * @param {Setting} setting
 * @param {Company} company
 * @param {(id: string) => void} onChoose Called when a character is clicked.
 */
export function mapView(setting, company, onChoose) {
  const columns = Math.max(...setting.rooms.map(({ at }) => at[0])) + 1;
  const rows = Math.max(...setting.rooms.map(({ at }) => at[1])) + 1;
  styled(find("map", HTMLElement), { columns, rows });

  const rooms = setting.rooms.map((plan) => ({ plan, things: make("ul", { class: "things" }) }));
  const joined = setting.doors.flatMap((ids) => {
    const [from, to] = ids.map((id) => setting.rooms.find((room) => room.id === id));
    return from && to ? [{ from, to }] : [];
  });
  const doors = joined.filter(({ from, to }) => areNeighbours(from, to));
  const passages = joined.filter((door) => !doors.includes(door));
  find("rooms", HTMLElement).append(
    ...rooms.map(({ plan, things }) => roomOf(plan, passages, things)),
    ...doors.map(({ from, to }) => doorOf(from, to)),
  );

  const tokens = new Map(setting.cast.map(({ id }) => [id, tokenOf(id, company, onChoose)]));
  find("tokens", HTMLElement).append(...tokens.values());
  const bubbles = bubblesView(company, { x: columns, y: rows });

  return {
    /** @param {Frame} frame */
    draw(frame) {
      /** @type {Map<string, Point>} */
      const places = new Map();
      for (const { plan, things } of rooms) {
        things.replaceChildren(...frame.props.filter(({ room }) => room === plan.id).map(thingOf));
        const present = frame.characters.filter(({ room }) => room === plan.id);
        for (const [nth, { id, condition }] of present.entries()) {
          const token = tokens.get(id);
          if (!token) continue;
          const place = placeIn(plan, nth, present.length);
          places.set(id, place);
          styled(token, { ...place, abreast: abreastOf(present.length) });
          token.classList.toggle("crowded", present.length > RANK);
          token.classList.toggle("stricken", condition !== null);
          token.title = [company.shortName(id), plan.name, condition].filter(Boolean).join(", ");
          token.ariaLabel = token.title;
        }
      }
      bubbles.draw(frame.lines, places);
    },
  };
}

/**
 * A door to a room that shares no wall with this one gets a sign, since a line would cross the rooms between.
 * @param {RoomPlan} room
 * @param {{ from: RoomPlan, to: RoomPlan }[]} passages
 * @param {HTMLElement} things
 */
function roomOf(room, passages, things) {
  const beyond = passages.flatMap(({ from, to }) => (from === room ? [to.name] : to === room ? [from.name] : []));
  const sign = beyond.length > 0 ? make("p", { class: "passage" }, `way to ${beyond.join(", ")}`) : null;
  const [x, y] = room.at;
  return styled(make("div", { class: "room" }, make("h3", {}, label(room.name)), sign, things), { x, y });
}

/**
 * A name as a map would print it: "the hall" is written for sentences.
 * @param {string} name
 */
function label(name) {
  return name.replace(/^the /i, "");
}

/** @param {Prop} prop */
function thingOf({ name, state }) {
  return make("li", {}, label(name), state && make("b", {}, ` (${state})`));
}

/**
 * @param {RoomPlan} from
 * @param {RoomPlan} to
 */
function areNeighbours(from, to) {
  return Math.abs(to.at[0] - from.at[0]) + Math.abs(to.at[1] - from.at[1]) === 1;
}

/**
 * @param {RoomPlan} from
 * @param {RoomPlan} to
 */
function doorOf(from, to) {
  const door = make("div", { class: from.at[0] === to.at[0] ? "door" : "door upright" });
  return styled(door, { x: (from.at[0] + to.at[0] + 1) / 2, y: (from.at[1] + to.at[1] + 1) / 2 });
}

/**
 * @param {string} id
 * @param {Company} company
 * @param {(id: string) => void} onChoose
 */
function tokenOf(id, company, onChoose) {
  const name = make("span", { class: "name" }, company.shortName(id));
  const token = make("button", { class: "token", type: "button", "data-id": id }, company.monogram(id), name);
  token.addEventListener("click", () => onChoose(id));
  return company.tint(token, id);
}

/** @param {number} count How many are in the room. */
function abreastOf(count) {
  return count > RANK ? Math.ceil(count / 2) : count;
}

/**
 * Where the `nth` of `count` characters stands, clear of the room's name above and of its things below.
 * @param {RoomPlan} room
 * @param {number} nth
 * @param {number} count
 * @returns {Point}
 */
function placeIn({ at: [column, row] }, nth, count) {
  const abreast = abreastOf(count);
  const rank = Math.floor(nth / abreast);
  const inRank = Math.min(abreast, count - rank * abreast);
  const across = ((nth % abreast) - (inRank - 1) / 2) * Math.min(0.9 / abreast, 0.38);
  return { x: column + 0.5 + across, y: row + (count > RANK ? 0.29 + rank * 0.22 : 0.42) };
}

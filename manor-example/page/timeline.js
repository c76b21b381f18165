// A slider over the ticks so far, with a mark at each that is worth going back to.

import { find, make, styled } from "./dom.js";

/**
 * @import { Company } from "./company.js"
 * @import { Frame, LineKind } from "./frame.js"
 * @import { Player } from "./player.js"
 */

/** @type {LineKind[]} The most notable first. Somebody revises a plan at nearly every tick, so that is no news. */
const NOTABLE = ["goal", "failure", "insight"];

/**
 * @param {Player} player
 * @param {Company} company
 */
export function timelineView(player, company) {
  const scrubber = find("scrubber", HTMLInputElement);
  const marks = find("marks", HTMLElement);
  const tick = find("tick", HTMLElement);
  let marked = 0;

  scrubber.addEventListener("input", () => player.seek(scrubber.valueAsNumber));

  /** @param {number} index */
  function mark(index) {
    const frame = player.frames[index];
    const moment = frame && momentOf(frame, player.frames[index - 1], company);
    if (!moment) return;
    const element = make("span", { "data-kind": moment.kind, title: `Tick ${frame.tick}: ${moment.text}` });
    element.addEventListener("click", () => player.seek(index));
    marks.append(styled(element, { index }));
  }

  return {
    draw() {
      const frame = player.frames[player.index];
      if (!frame) return;
      for (; marked < player.frames.length; marked++) mark(marked);
      styled(marks, { last: Math.max(player.frames.length - 1, 1) });
      scrubber.max = String(player.frames.length - 1);
      scrubber.valueAsNumber = player.index;
      tick.textContent = `Tick ${frame.tick}`;
      scrubber.ariaValueText = tick.textContent;
    },
  };
}

/**
 * The most notable thing in a frame, if anything is.
 * @param {Frame} frame
 * @param {Frame | undefined} before
 * @param {Company} company
 * @returns {{ kind: LineKind | "fate", text: string } | undefined}
 */
function momentOf(frame, before, company) {
  if (frame.ending) return { kind: "fate", text: frame.ending.text };
  const stricken = frame.characters.find(
    ({ condition }, place) => before && condition && condition !== before.characters[place]?.condition,
  );
  if (stricken) return { kind: "fate", text: `${company.shortName(stricken.id)} is ${stricken.condition}.` };
  const [poisoned] = poisonedIn(frame);
  if (poisoned && before && poisonedIn(before).length === 0)
    return { kind: "fate", text: `Poison in ${poisoned.name}.` };
  return NOTABLE.flatMap((kind) => frame.lines.filter((line) => line.kind === kind))[0];
}

/** @param {Frame} frame */
function poisonedIn({ props }) {
  return props.filter(({ state }) => state === "poisoned");
}

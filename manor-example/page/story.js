// The story in words: the prologue, the lines of each tick so far, and the ending.

import { find, make } from "./dom.js";

/**
 * @import { Company } from "./company.js"
 * @import { Ending, Frame, Line, Setting } from "./frame.js"
 */

/** How many pixels from the foot of the story a reader may be and still count as following it. */
const SLACK = 40;

/**
 * @param {Setting} setting
 * @param {Company} company
 */
export function storyView(setting, company) {
  const scroll = find("scroll", HTMLElement);
  const scenes = find("scenes", HTMLElement);
  const ending = find("ending", HTMLElement);
  find("prologue", HTMLElement).textContent = setting.prologue;

  return {
    /** @param {Frame[]} frames All of them, up to the one on show. */
    draw(frames) {
      const shown = scenes.childElementCount;
      // Somebody who has scrolled up to read is not dragged down by the next tick, only by a jump.
      const isReading = scroll.scrollHeight - scroll.scrollTop - scroll.clientHeight > SLACK;
      const staysPut = frames.length === 1 || (isReading && shown > 1 && frames.length === shown + 1);

      for (const scene of [...scenes.children].slice(frames.length)) scene.remove();
      scenes.append(...frames.slice(shown).map((frame) => sceneOf(frame, company)));
      const end = frames.at(-1)?.ending;
      ending.replaceChildren(...(end ? closingWords(end) : []));

      if (!staysPut) scroll.scrollTop = scroll.scrollHeight;
    },
  };
}

/**
 * @param {Frame} frame
 * @param {Company} company
 */
function sceneOf({ tick, lines }, company) {
  const scene = make("section", { class: "scene" }, make("h3", {}, `Tick ${tick}`));
  scene.append(...lines.map((line) => company.tint(lineOf(line), line.who)));
  scene.hidden = lines.length === 0;
  return scene;
}

/** @param {Line} line */
function lineOf({ kind, text, words }) {
  const element = make("p", { class: "line", "data-kind": kind });
  const start = words ? text.lastIndexOf(words) : -1;
  if (!words || start < 0) element.append(text);
  else element.append(text.slice(0, start), make("em", {}, words), text.slice(start + words.length));
  return element;
}

/** @param {Ending} ending */
function closingWords({ outcome, text }) {
  return [make("h3", {}, `The end: ${outcome.replaceAll(/[-_]/g, " ")}`), make("p", {}, text)];
}

// The events of a case: as a list, and as a slider that moves every tab through time.

import { make } from "./dom.js";
import { blank, button, keyed, shown, time } from "./parts.js";

/** @import { Entry, Moment, Panel } from "./shapes.js" */

/** How many events the list has at once. */
const WINDOW = 200;

/**
 * @param {Entry[]} entries All that there are.
 * @param {(seq: number | null) => void} goTo
 */
export function slider(entries, goTo) {
  const range = make("input", { type: "range", min: "1", max: "1", id: "at", "aria-label": "Event" });
  const [place, sentence] = [make("b", {}), make("span", {})];
  const live = button("Live", () => goTo(null), { id: "live" });
  let length = 0;

  function tell() {
    const words = entries[range.valueAsNumber - 1]?.sentence ?? "";
    [place.textContent, sentence.textContent, range.ariaValueText] = [`${range.value} of ${length}`, words, words];
  }
  range.addEventListener("input", () => {
    tell();
    goTo(range.valueAsNumber < length ? range.valueAsNumber : null);
  });

  return {
    element: make("footer", {}, range, live, make("p", { id: "event" }, place, sentence)),
    /**
     * @param {Moment} moment
     * @param {number} all
     */
    draw({ entries: past, isLive }, all) {
      // While it is being moved, the slider is ahead of the report.
      const isAhead = document.activeElement === range && range.valueAsNumber < length;
      [length, range.max, live.ariaPressed] = [all, String(all), String(isLive)];
      if (!isAhead) range.value = String(past.length);
      tell();
    },
  };
}

/**
 * @param {Entry[]} entries All that there are.
 * @param {(seq: number) => void} goTo
 * @returns {Panel}
 */
export function journalPanel(entries, goTo) {
  const filter = make("input", { type: "search", placeholder: "Filter the events", "aria-label": "Filter the events" });
  const extent = make("span", { class: "faint" });
  const list = make("ol", { class: "events" });
  let [at, revealed] = [0, 0];

  function draw() {
    const words = filter.value.trim().toLowerCase();
    const matches = entries.filter(({ sentence, type }) => `${sentence} ${type}`.toLowerCase().includes(words));
    const middle = matches.findLastIndex(({ seq }) => seq <= at);
    const first = Math.max(0, Math.min(middle - WINDOW / 2, matches.length - WINDOW));
    const some = matches.slice(first, first + WINDOW);
    extent.textContent =
      some.length < matches.length ? `${some.length} of ${matches.length}; the slider moves through the rest` : "";
    keyed(list, some, ({ seq }) => seq, lineOf);
    for (const [index, { seq }] of some.entries()) {
      const line = /** @type {HTMLElement} */ (list.children[index]);
      [line.ariaCurrent, line.dataset.future] = [String(seq === at), String(seq > at)];
      if (seq === at && at !== revealed) line.scrollIntoView({ block: "nearest" });
    }
    revealed = at;
  }
  filter.addEventListener("input", draw);

  /** @param {Entry} entry */
  function lineOf({ sentence, ...event }) {
    const body = make("details", {}, make("summary", {}, sentence));
    body.addEventListener("toggle", () => body.append(shown(event)), { once: true });
    const seq = button(String(event.seq), () => goTo(event.seq), {
      class: "link",
      title: "Show the case as it stood here",
    });
    return make("li", {}, seq, time(event.at), body);
  }

  const scroller = make("div", { class: "scroller" }, list, blank("No event matches."));
  return {
    element: make("div", { class: "plan" }, make("div", { class: "tools" }, filter, extent), scroller),
    draw({ entries: past }) {
      at = past.length;
      draw();
    },
  };
}

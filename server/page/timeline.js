// What ran when, and beside what.

import { make, styled } from "./dom.js";
import { blank, button, count, duration, keyed, owns, rootsOf } from "./parts.js";

/**
 * @import { Choice, Panel, Step } from "./shapes.js"
 * @typedef {{ choice: Choice, step: Step, from: number, to: number }} Run
 */

/** The share of the busy time to which a stretch is cut in which no worker ran, such as a wait for approval. */
const LONGEST_LULL = 0.08;

/**
 * @param {(choice: Choice) => void} choose
 * @returns {Panel}
 */
export function timelinePanel(choose) {
  const summary = make("p", { class: "faint" });
  const lulls = make("div", { class: "lulls" });
  const rows = make("div", { class: "runs" });
  rows.addEventListener("keydown", (event) => {
    const row = event.target instanceof HTMLElement ? event.target : null;
    const next = { ArrowUp: row?.previousElementSibling, ArrowDown: row?.nextElementSibling }[event.key];
    if (!(next instanceof HTMLElement)) return;
    event.preventDefault();
    next.focus();
    next.click();
  });

  /** @param {Run} run */
  function rowOf({ choice, step }) {
    const row = button("", () => choose(choice), { class: "run", title: `${choice.goal}: ${step.id}` });
    const bar = make("span", { class: step.attempts > 0 ? "span" : "span passive" });
    row.append(
      make("span", { class: "name" }, step.id),
      make("span", { class: "track" }, bar),
      make("span", { class: "faint" }),
    );
    return row;
  }

  const chart = make("div", { class: "chart" }, lulls, rows, blank("No step has started."));
  return {
    element: make("div", { class: "scroller timeline" }, summary, chart),
    draw({ report, entries, isLive }, chosen) {
      const last = entries.at(-1)?.at ?? 0;
      const now = isLive ? Math.max(last, Date.now()) : last;
      const runs = rootsOf(report).flatMap(({ agent, name, steps }) =>
        steps.flatMap((step) => {
          const choice = { agent, goal: name, step: step.id };
          return step.started === null ? [] : [{ choice, step, from: step.started, to: step.ended ?? now }];
        }),
      );
      const { place, cuts, peak, whole } = scaleOf(runs);
      const cut = cuts.length > 0 ? " Hatched stretches, in which no worker ran, are shortened." : "";
      summary.textContent =
        runs.length > 0 ? `${count(runs.length, "step")} in ${duration(whole)}, up to ${peak} at once.${cut}` : "";
      lulls.replaceChildren(
        ...cuts.map(([from, to]) =>
          styled(make("span", { class: "lull" }, duration(to - from)), { from: place(from), to: place(to) }),
        ),
      );

      keyed(rows, runs, ({ choice, step }) => [choice, step.attempts > 0], rowOf);
      const isChosen = (/** @type {Run} */ { choice }) =>
        owns({ ...choice, name: choice.goal }, chosen) && choice.step === chosen?.step;
      const entrance = runs.find(isChosen) ?? runs[0];
      for (const [index, run] of runs.entries()) {
        const row = /** @type {HTMLElement} */ (rows.children[index]);
        [row.dataset.status, row.ariaCurrent, row.tabIndex] = [
          run.step.status,
          String(isChosen(run)),
          run === entrance ? 0 : -1,
        ];
        styled(row, { from: place(run.from), to: place(run.to) });
        if (row.lastChild)
          row.lastChild.textContent =
            run.step.ended === null ? run.step.status.replace("_", " ") : duration(run.to - run.from);
      }
    },
  };
}

/**
 * Where each time lies between 0 and 1, the stretches that are cut short, and the most workers that ran at once.
 * @param {Run[]} runs
 */
function scaleOf(runs) {
  /** @type {Map<number, number>} How many more workers are running after each time than before it. */
  const changes = new Map();
  for (const { step, from, to } of runs) {
    const weight = Math.min(1, step.attempts);
    changes.set(from, (changes.get(from) ?? 0) + weight);
    changes.set(to, (changes.get(to) ?? 0) - weight);
  }
  const times = [...changes.keys()].sort((one, other) => one - other);
  let [running, peak, busy] = [0, Number(runs.some(({ step }) => step.attempts > 0)), 0];
  const stretches = times.slice(1).map((to, index) => {
    const from = times[index] ?? to;
    running += changes.get(from) ?? 0;
    [peak, busy] = [Math.max(peak, running), busy + (running > 0 ? to - from : 0)];
    return { from, to, isIdle: running === 0 };
  });

  const places = new Map([[times[0], 0]]);
  /** @type {[number, number][]} */
  const cuts = [];
  let length = 0;
  for (const { from, to, isIdle } of stretches) {
    const isCut = isIdle && to - from > Math.max(1000, busy / 2);
    if (isCut) cuts.push([from, to]);
    length += isCut ? Math.max(1, busy * LONGEST_LULL) : to - from;
    places.set(to, length);
  }
  const place = (/** @type {number} */ at) => (places.get(at) ?? 0) / (length || 1);
  return { place, cuts, peak, whole: (times.at(-1) ?? 0) - (times[0] ?? 0) };
}

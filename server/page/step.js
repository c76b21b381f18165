// The step that is chosen: its input, its output, its attempts, and why it ran.

import { get, ofCase } from "./api.js";
import { make } from "./dom.js";
import { badge, button, duration, keyed, owns, reasonOf, rootsOf, shown, terms, time } from "./parts.js";

/** @import { Chain, Choice, Entry, Panel, Step } from "./shapes.js" */

/**
 * @param {string} id The case.
 * @param {(choice: Choice | null) => void} choose
 * @param {(seq: number) => void} goTo
 * @returns {Panel}
 */
export function stepPanel(id, choose, goTo) {
  const element = make("div", { id: "details" });

  /**
   * @param {Step} step
   * @param {Choice} chosen
   * @param {number | null} seq In the past, the last event that is known.
   */
  function cardOf(step, chosen, seq) {
    const { started, ended, error } = step;
    const close = button("×", () => choose({ ...chosen, step: "" }), {
      class: "close",
      "aria-label": "Close the step",
    });
    const facts = terms({
      Does: step.do,
      Method: step.method,
      After: step.after.slice(0, 12).join(", ") + (step.after.length > 12 ? ` and ${step.after.length - 12} more` : ""),
      Worker: step.worker,
      Attempts: step.attempts > 0 ? String(step.attempts) : null,
      Reuses: step.reused,
      Started: started === null ? null : time(started),
      Took: started === null || ended === null ? null : duration(ended - started),
    });
    const links = make("ol", { class: "why" });
    // Holding an arrow key down passes many steps, none of which needs its story.
    setTimeout(() => links.isConnected && explain(links, chosen, seq), 120);
    return make(
      "article",
      { class: "card" },
      make("h2", {}, step.id, badge(step.status), close),
      facts,
      ...part("error", error && `${error.kind}: ${error.message}`),
      ...part("input", step.input),
      ...part("output", step.output),
      make("h3", {}, "why"),
      links,
    );
  }

  /**
   * @param {HTMLElement} list
   * @param {Choice} chosen
   * @param {number | null} seq
   */
  async function explain(list, chosen, seq) {
    try {
      /** @type {{ chains: Chain[] }} */
      const { chains } = await get(ofCase(id, "why"), { step: chosen.step });
      const links = chains.findLast(({ agent, goal }) => owns({ agent, name: goal }, chosen))?.links ?? [];
      for (const link of links.filter((it) => seq === null || (it.seq ?? Infinity) <= seq)) {
        const { seq: at, kind, text } = link;
        const label = at
          ? button(kind, () => goTo(at), { class: "link", title: `Go to event ${at}` })
          : make("span", { class: "faint" }, kind);
        list.append(make("li", { "data-kind": kind }, label, make("span", {}, text)));
      }
    } catch (error) {
      list.append(make("li", { class: "fault" }, reasonOf(error)));
    }
  }

  return {
    element,
    draw({ report, entries, isLive }, chosen) {
      const step = rootsOf(report)
        .find((root) => owns(root, chosen))
        ?.steps.find((it) => it.id === chosen?.step);
      const concerns = (/** @type {Entry} */ entry) => entry.step === step?.id && entry.goal === chosen?.goal;
      const key = [chosen, step, isLive, entries.findLast(concerns)?.seq];
      const shownNow = step && chosen ? [{ step, chosen }] : [];
      keyed(
        element,
        shownNow,
        () => key,
        (it) => cardOf(it.step, it.chosen, isLive ? null : entries.length),
      );
    },
  };
}

/**
 * @param {string} name
 * @param {unknown} value
 */
function part(name, value) {
  return value === null ? [] : [make("h3", {}, name), make("div", { class: name }, shown(value))];
}

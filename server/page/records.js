// The tabs that list what a case has recorded: its revisions, its calls to models, and its facts.

import { make } from "./dom.js";
import { badge, blank, duration, keyed, row, shown, table, time } from "./parts.js";

/** @import { Entry, Panel } from "./shapes.js" */

/** @type {Record<string, string>} */
const SIGNS = { added: "+", removed: "−", done: "✓", kept: "=" };

/** @returns {Panel} */
export function revisionsPanel() {
  const cards = make("div", { class: "cards" });
  return {
    element: make("div", { class: "scroller" }, cards, blank("No plan has been revised.")),
    draw: ({ entries }) =>
      keyed(
        cards,
        entries.filter((entry) => entry.diff),
        (entry) => entry.seq,
        revisionOf,
      ),
  };
}

/** @param {Entry} entry */
function revisionOf({ at, goal, step, revision, diff }) {
  const lines = (diff?.steps ?? []).map(({ change, id, do: target, with: input }) => {
    const words = [target === id ? "" : target, Object.keys(input).length > 0 ? JSON.stringify(input) : ""];
    const sign = make("span", {}, `${SIGNS[change] ?? ""} ${change}`);
    return make("li", { "data-change": change }, sign, make("b", {}, id), make("span", {}, words.join(" ").trim()));
  });
  const title = make("h2", {}, `Revision ${revision} of ${step ?? goal}`, make("span", { class: "faint" }, time(at)));
  return make(
    "article",
    { class: "card" },
    title,
    make("p", {}, causeOf(diff?.cause ?? {})),
    make("ul", { class: "diff" }, ...lines),
  );
}

/** @param {Record<string, any>} cause */
function causeOf({ step_failed, step_completed, action_failed, reflection, goal_unmet, custom }) {
  if (step_failed) return `The step ${step_failed.step} failed: ${step_failed.error.message}`;
  if (step_completed) return `The step ${step_completed.step} completed.`;
  if (action_failed) return `${action_failed.capability} failed: ${action_failed.error.message}`;
  if (reflection) return `On reflection: ${reflection.insights.join(" ")}`;
  if (goal_unmet) return `The plan ran to its end, but ${goal_unmet.reason}`;
  return `${custom?.kind}: ${JSON.stringify(custom?.data)}`;
}

/** @returns {Panel} */
export function modelsPanel() {
  const { element, rows } = table(
    ["Asked", "Model", "For", "Took", "Tokens in", "Tokens out", "Reply"],
    "No model has been asked.",
  );
  return {
    element: make("div", { class: "scroller calls" }, element),
    draw: ({ entries }) => keyed(rows, callsIn(entries), ({ asked, heard }) => [asked.seq, heard?.seq], callOf),
  };
}

/** @param {Entry[]} entries */
function callsIn(entries) {
  /** @type {{ asked: Entry, heard?: Entry }[]} */
  const calls = [];
  const out = new Map();
  for (const entry of entries.filter(({ call }) => call)) {
    const key = JSON.stringify([entry.item, entry.call]);
    // A call that the budget refuses fails without having been made.
    if (entry.type === "model_asked" || !out.has(key)) out.set(key, calls[calls.push({ asked: entry }) - 1]);
    if (entry.type === "model_asked") continue;
    out.get(key).heard = entry;
    out.delete(key);
  }
  return calls;
}

/** @param {{ asked: Entry, heard?: Entry }} call */
function callOf({ asked, heard }) {
  const reply = heard?.reply;
  const tokens = [reply?.tokens.input, reply?.tokens.output].map((number) => number?.toLocaleString("en") ?? "");
  const whole = reply?.calls ? { text: reply.text, calls: reply.calls } : reply?.text;
  const said = reply
    ? make("details", {}, make("summary", {}, reply.text.slice(0, 200) || "(only calls)"), shown(whole))
    : heard
      ? make("span", { class: "fault" }, heard.reason ?? "")
      : badge("pending", "no answer");
  const [model, took] = [asked.call?.fallback ?? asked.call?.model ?? "", heard ? duration(heard.at - asked.at) : ""];
  return row(time(asked.at), model, asked.step ?? asked.goal ?? "reflection", took, ...tokens, said);
}

/** @returns {Panel} */
export function factsPanel() {
  const { element, rows } = table(["Fact", "Value"], "The case has no facts.");
  return {
    element: make("div", { class: "scroller facts" }, element),
    draw: ({ report }) =>
      keyed(
        rows,
        Object.entries(report.context),
        (fact) => fact,
        ([key, it]) => row(key, shown(it)),
      ),
  };
}

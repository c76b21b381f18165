// The list of cases, newest first, and the form that starts one.

import { get, post } from "./api.js";
import { make } from "./dom.js";
import { ask, choiceField, jsonField, textField } from "./forms.js";
import { badge, button, caseLink, duration, keyed, repeat, row, table, time } from "./parts.js";

/** @import { Hosted, Summary } from "./shapes.js" */

const PAGE = 50;
const STATUSES = ["running", "waiting", "completed", "failed", "cancelled"];

/**
 * @param {Hosted[]} hosted
 * @param {AbortSignal} signal
 */
export function casesView(hosted, signal) {
  const definition = filter(
    "Definition",
    hosted.map(({ name }) => name),
  );
  const status = filter("Status", STATUSES);
  const { element: list, rows } = table(
    ["Case", "Status", "Definition", "Started", "Took"],
    "There is no such case yet.",
  );
  /** @type {number[]} The `after` of each page that has been turned to. */
  const trail = [];
  /** @type {number | null} */
  let next = null;

  const newer = button("Newer", () => turn(() => trail.pop()));
  const older = button("Older", () => turn(() => next !== null && trail.push(next)));
  const refresh = repeat(async () => {
    const query = { definition: definition.read() ?? "", status: status.read() ?? "", after: trail.at(-1) ?? null };
    /** @type {{ cases: Summary[], next: number | null }} */
    const page = await get("cases", { ...query, order: "newest", limit: PAGE });
    next = page.next;
    [newer.disabled, older.disabled] = [trail.length === 0, next === null];
    keyed(rows, page.cases, ({ id, status, driven }) => [id, status, driven], rowOf);
  }, signal);

  /** @param {() => unknown} move */
  function turn(move) {
    move();
    next = null;
    refresh();
  }
  for (const { input } of [definition, status]) input.addEventListener("change", () => turn(() => trail.splice(0)));

  const start = button("Start a case", () => askToStart(hosted), { class: "primary", id: "start" });
  const bar = make("div", { class: "bar" }, make("h1", {}, "Cases"), definition.element, status.element, start);
  return make("section", { class: "page" }, bar, list, make("div", { class: "actions paging" }, newer, older));
}

/**
 * @param {string} label
 * @param {string[]} values
 */
function filter(label, values) {
  return choiceField(label, [["any", ""], ...values.map((it) => /** @type {[string, string]} */ ([it, it]))]);
}

/** @param {Summary} summary */
function rowOf({ id, name, status, driven, started, updated }) {
  const hasEnded = status !== "running" && status !== "waiting";
  const standing = status === "running" && !driven ? badge("pending", "not being driven") : badge(status);
  return row(caseLink(id), standing, name, time(started), hasEnded ? duration(updated - started) : "");
}

/** @param {Hosted[]} hosted */
function askToStart(hosted) {
  const definition = choiceField(
    "Definition",
    hosted.map((it) => [it.name, it]),
  );
  const id = textField("Id (optional)", { name: "id" });
  const input = jsonField("Facts", "{}");
  const say = textField("First message (optional)");
  const offer = () => {
    input.input.value = JSON.stringify(definition.read()?.context, null, 2);
    input.input.rows = Math.min(14, input.input.value.split("\n").length + 1);
    say.element.hidden = definition.read()?.listeners.length === 0;
  };
  definition.input.addEventListener("change", offer);
  offer();
  ask("Start a case", [definition, id, input, say], "Start", async () => {
    const text = say.element.hidden ? undefined : say.read();
    const start = { definition: definition.read()?.name, id: id.read(), input: input.read(), say: text && { text } };
    location.hash = caseLink((await post("cases", start)).id).hash;
  });
}

// One thing that a case waits for, with the means to answer it. The inbox and a case both show these.

import { ofCase, post } from "./api.js";
import { make } from "./dom.js";
import { fieldFor, form, jsonField, textField } from "./forms.js";
import { badge, shown, terms, time } from "./parts.js";
import { author } from "./viewer.js";

/**
 * @import { Field } from "./forms.js"
 * @import { Request } from "./shapes.js"
 */

/** @type {Record<string, [string, string]>} The status whose colour each kind has, and its name. */
const KINDS = {
  approval: ["held", "approval"],
  in_doubt: ["in_doubt", "in doubt"],
  task: ["waiting", "task"],
  event: ["pending", "signal"],
};

/** @type {Map<string, Field>} What is typed for a task outlasts its card, which a claim makes anew. */
const drafts = new Map();

/**
 * @param {string} id The case.
 * @param {Request} request
 * @param {object} place
 * @param {Node} [place.origin] Says which case it is of.
 * @param {(() => void) | null} place.answered With none, it cannot be answered here.
 */
export function requestCard(id, request, { origin, answered }) {
  const { kind, step, capability, input, reason, task } = request;
  const [status, label] = KINDS[kind] ?? ["pending", kind];
  const title = make("h3", {}, badge(status, label), make("b", {}, capability), step !== capability ? step : null);
  const facts = terms({
    Case: origin,
    Approvers: request.quorums?.map(({ needed, of }) => `${needed} of ${of.join(", ")}`).join("; "),
    "Approved by": request.approved_by?.join(", "),
    For: task?.candidates.join(", "),
    "Claimed by": task?.claimed_by,
    Expires: request.expires === null ? null : time(request.expires),
  });
  const words = make("p", {}, ...(request.until === null ? [reason] : ["waits until ", time(request.until)]));
  const hasInput = input !== null && JSON.stringify(input) !== "{}";
  const what = make("div", {}, title, words, facts, hasInput ? shown(input) : null);
  return make(
    "article",
    { class: "card request", "data-kind": kind },
    what,
    answered && answers(id, request, answered),
  );
}

/**
 * @param {string} id
 * @param {Request} request
 * @param {() => void} answered
 */
function answers(id, request, answered) {
  const reason = textField("Reason (optional)");
  /**
   * @param {string} verb
   * @param {() => object} more
   */
  const send =
    (verb, more = () => ({})) =>
    async () => {
      await post(ofCase(id, "requests", request.id, verb), { by: author(), reason: reason.read(), ...more() });
      answered();
    };
  const fail = send("settle", () => ({ fail: true }));
  if (request.kind === "approval") return form([reason], { Approve: send("approve"), Reject: send("reject") });
  if (request.kind === "in_doubt") {
    const output = jsonField("Its output, if it happened", "null");
    const happened = send("settle", () => ({ output: output.read() ?? null }));
    const retry = send("settle", () => ({ retry: true }));
    return form([output, reason], { "It happened": happened, "Run it again": retry, "Count it as failed": fail });
  }
  if (request.task) {
    const [key, schema] = [ofCase(id, request.id), request.task.output];
    const output = drafts.get(key) ?? fieldFor("Answer", schema);
    drafts.set(key, output);
    const answer = send("settle", () => ({ output: output.read() ?? (schema?.properties ? {} : null) }));
    /** @type {Record<string, () => Promise<void>>} */
    const hold = request.task.claimed_by === null ? { Claim: send("claim") } : { Release: send("release") };
    return form([output], { Answer: answer, ...hold, Decline: fail });
  }
  if (request.event === null) return null;
  const data = jsonField("Data", "null");
  const signal = async () => post(ofCase(id, "signal"), { name: request.event, data: data.read() }).then(answered);
  return form([data], { "Send the signal": signal });
}

// What waits for a person, across cases.

import { get } from "./api.js";
import { make } from "./dom.js";
import { choiceField } from "./forms.js";
import { blank, button, caseLink, keyed, repeat } from "./parts.js";
import { requestCard } from "./request.js";
import { author } from "./viewer.js";

/**
 * @import { Request } from "./shapes.js"
 * @typedef {Request & { case: string, name: string }} InboxEntry
 */

const FOR_PEOPLE = ["approval", "in_doubt", "task"];
/** How many more requests, and how many more pages of cases, are looked at each time that the viewer asks. */
const [ENTRIES, PAGES] = [50, 10];

/** @param {AbortSignal} signal */
export function inboxView(signal) {
  const whose = choiceField("For", [
    ["anyone", false],
    ["me", true],
  ]);
  const cards = make("div", { class: "cards" });
  const nothing = blank("Looking…");
  const damage = make("p", { class: "fault" });
  let reach = 1;

  const more = button("Look further", () => {
    reach += 1;
    refresh();
  });
  more.hidden = true;
  const refresh = repeat(async () => {
    const { entries, unreadable, isWhole } = await gather(whose.read() ? (author() ?? null) : null, reach);
    keyed(
      cards,
      entries,
      (entry) => entry,
      (entry) => {
        const origin = make("span", {}, caseLink(entry.case), ` of ${entry.name}`);
        return requestCard(entry.case, entry, { origin, answered: refresh });
      },
    );
    more.hidden = isWhole;
    nothing.textContent = isWhole ? "Nothing waits for a person." : "The oldest cases wait for nobody.";
    damage.textContent = unreadable.length > 0 ? `These cases cannot be read: ${unreadable.join(", ")}.` : "";
  }, signal);
  whose.input.addEventListener("change", refresh);

  const bar = make("div", { class: "bar" }, make("h1", {}, "Inbox"), whose.element);
  return make("section", { class: "page" }, bar, damage, cards, nothing, more);
}

/**
 * @param {string | null} person
 * @param {number} reach
 */
async function gather(person, reach) {
  /** @type {InboxEntry[]} */
  const entries = [];
  const unreadable = [];
  let [after, pages] = [null, 0];
  do {
    /** @type {{ entries: InboxEntry[], unreadable: string[], next: any }} */
    const page = await get("inbox", { for: person, after });
    entries.push(...page.entries.filter(({ kind }) => FOR_PEOPLE.includes(kind)));
    unreadable.push(...page.unreadable);
    [after, pages] = [page.next, pages + 1];
  } while (after !== null && entries.length < ENTRIES * reach && pages < PAGES * reach);
  const isWhole = after === null && entries.length <= ENTRIES * reach;
  return { entries: entries.slice(0, ENTRIES * reach), unreadable, isWhole };
}

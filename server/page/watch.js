// Keeps up with one case, or holds still at one point of its journal.

import { follow, get, ofCase } from "./api.js";
import { complain } from "./parts.js";

/** @import { Entry, Moment } from "./shapes.js" */

/**
 * @param {string} id
 * @param {number | null} at The event to stop at, or null for the latest.
 * @param {(moment: Moment, length: number) => void} draw Is also told how many events there are in all.
 * @param {AbortSignal} signal
 */
export function watch(id, at, draw, signal) {
  /** @type {Entry[]} */
  const entries = [];
  let [isStale, isFetching] = [false, false];

  /** One report is fetched at a time, with a rest that grows with its cost, so a busy case swamps neither side. */
  async function refresh() {
    isStale = true;
    if (isFetching) return;
    isFetching = true;
    while (isStale && !signal.aborted) {
      isStale = false;
      const [began, isLive, seq] = [performance.now(), at === null, Math.min(at ?? Infinity, entries.length)];
      try {
        const report = await get(ofCase(id), { at: seq });
        if (!signal.aborted) draw({ report, entries: entries.slice(0, seq), isLive }, entries.length);
      } catch (error) {
        if (!signal.aborted) complain(error);
        isStale = true;
        await new Promise((resolve) => setTimeout(resolve, 1000));
      }
      await new Promise((resolve) => setTimeout(resolve, 30 + performance.now() - began));
    }
    isFetching = false;
  }

  /** @param {Entry[]} fresh */
  function take(fresh) {
    for (const entry of fresh) entries.push(entry);
    refresh();
  }
  follow(id, take, complain, signal);

  return {
    entries,
    /** @param {number | null} seq */
    goTo(seq) {
      at = seq;
      refresh();
    },
  };
}

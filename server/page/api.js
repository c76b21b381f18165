// Requests to the server.

/** @import { Entry } from "./shapes.js" */

const TOKEN = "planwright-token";
const RECONNECT_MS = 1000;
/** An answer that cannot be sent soon must not be sent much later. */
const PATIENCE_MS = 30_000;

/** A request that the server has refused. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} reason
   */
  constructor(status, reason) {
    super(reason);
    this.status = status;
  }
}

/** The token lasts as long as the tab, and is no cookie, so no other site can make the browser send it. */
export const token = {
  get: () => sessionStorage.getItem(TOKEN),
  /** @param {string | null} secret */
  set: (secret) => (secret === null ? sessionStorage.removeItem(TOKEN) : sessionStorage.setItem(TOKEN, secret)),
};

/**
 * The path of a case, or of something under it.
 * @param {...string} parts
 */
export function ofCase(...parts) {
  return ["cases", ...parts.map(encodeURIComponent)].join("/");
}

/**
 * @param {string} path
 * @param {Record<string, string | number | null>} query Null and empty values are left out.
 */
export async function get(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== null && value !== "");
  const search = new URLSearchParams(given.map(([key, value]) => [key, String(value)]));
  return parse(await (await request(`${path}?${search}`, {})).text());
}

/**
 * @param {string} path
 * @param {object} body
 */
export async function post(path, body) {
  const headers = { "content-type": "application/json" };
  return parse(await (await request(path, { method: "POST", headers, body: JSON.stringify(body) })).text());
}

/**
 * Hands over a case's events, some at a time, until `signal` fires. It outlasts a restart of the server, and the end of
 * the case too, since a message may open that again. `EventSource` would do, if it could send a token.
 * @param {string} id
 * @param {(entries: Entry[]) => void} take
 * @param {(error: unknown) => void} tell Is told null when all is well again.
 * @param {AbortSignal} signal
 */
export async function follow(id, take, tell, signal) {
  let last = 0;
  while (!signal.aborted) {
    // A browser has only six connections to a server, so a tab that is out of sight gives up its own.
    const hiding = new AbortController();
    const either = AbortSignal.any([signal, hiding.signal]);
    document.addEventListener("visibilitychange", () => document.hidden && hiding.abort(), { signal: either });
    try {
      const path = `${ofCase(id, "events")}?follow=${!document.hidden}`;
      const isWanted = last === 0 || !document.hidden;
      const response = isWanted
        ? await request(path, { headers: { "last-event-id": String(last) }, signal: either })
        : null;
      tell(null);
      for await (const entries of eventsOf(response)) {
        last = entries.at(-1)?.seq ?? last;
        if (entries.length > 0) take(entries);
      }
    } catch (error) {
      if (!either.aborted) tell(error);
    }
    hiding.abort();
    await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
  }
}

/**
 * As `JSON.parse`. An integer that is too large for JavaScript keeps its digits, since it may be an amount or an id.
 * @param {string} text
 * @returns {any}
 */
export function parse(text) {
  const { rawJSON } = /** @type {{ rawJSON?: (source: string) => unknown }} */ (JSON);
  /** @type {(key: string, value: unknown, context?: { source: string }) => unknown} */
  const exact = (_, value, context) =>
    rawJSON && context && Number.isInteger(value) && !Number.isSafeInteger(value) ? rawJSON(context.source) : value;
  return /\d{16}/.test(text) ? JSON.parse(text, exact) : JSON.parse(text);
}

/**
 * @param {Response | null} response
 * @returns {AsyncGenerator<Entry[]>}
 */
async function* eventsOf(response) {
  const reader = response?.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
    const blocks = (unfinished + chunk.value).split("\n\n");
    unfinished = blocks.pop() ?? "";
    yield blocks.flatMap((block) => {
      const fields = new Map(
        block.split("\n").map((line) => [line.split(":", 1)[0], line.slice(line.indexOf(":") + 1)]),
      );
      const data = fields.get("data") ?? "";
      if (fields.get("event")?.trim() === "fault") throw new Error(parse(data).reason);
      return fields.has("id") ? [parse(data)] : [];
    });
  }
}

/**
 * @param {string} path
 * @param {RequestInit & { headers?: Record<string, string> }} options
 */
async function request(path, options) {
  const secret = token.get();
  const headers = { ...options.headers, ...(secret === null ? {} : { authorization: `Bearer ${secret}` }) };
  const response = await fetch(new URL(`api/${path}`, import.meta.url), {
    signal: AbortSignal.timeout(PATIENCE_MS),
    ...options,
    headers,
  }).catch(() => {
    throw new Error("the server cannot be reached");
  });
  if (response.ok) return response;
  const fault = await response.json().catch(() => ({ reason: response.statusText }));
  throw new Refusal(response.status, fault.reason);
}

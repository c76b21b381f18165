// Shows the view that the address names.

import { get } from "./api.js";
import { caseView } from "./case.js";
import { casesView } from "./cases.js";
import { find } from "./dom.js";
import { inboxView } from "./inbox.js";
import { complain } from "./parts.js";
import { signIn } from "./viewer.js";

/** @import { Hosted } from "./shapes.js" */

let leaving = new AbortController();

/** @param {Hosted[]} hosted */
function show(hosted) {
  leaving.abort();
  leaving = new AbortController();
  complain(null);
  const [path = "", query = ""] = location.hash.split("?");
  const [, place, encoded] = path.split("/");
  const id = place === "cases" && encoded ? decoded(encoded) : null;
  const [title, view] = id
    ? [id, caseView(id, new URLSearchParams(query), hosted, leaving.signal)]
    : place === "inbox"
      ? ["Inbox", inboxView(leaving.signal)]
      : ["Cases", casesView(hosted, leaving.signal)];
  document.title = `${title} · Planwright`;
  find("to-cases", HTMLElement).ariaCurrent = place === "inbox" ? null : "page";
  find("to-inbox", HTMLElement).ariaCurrent = place === "inbox" ? "page" : null;
  find("view", HTMLElement).replaceChildren(view);
}

/** @param {string} text */
function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

try {
  await signIn();
  const hosted = await get("definitions");
  addEventListener("hashchange", () => show(hosted));
  show(hosted);
} catch (error) {
  complain(error);
}

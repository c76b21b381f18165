// Joins the server's feed to the parts of the page.

import { castView } from "./cast.js";
import { Company } from "./company.js";
import { controlsView } from "./controls.js";
import { find } from "./dom.js";
import { mapView } from "./map.js";
import { Player } from "./player.js";
import { storyView } from "./story.js";
import { timelineView } from "./timeline.js";

/** @import { Frame, Setting } from "./frame.js" */

const feed = new EventSource("story");
feed.addEventListener("setting", ({ data }) => stage(JSON.parse(data)), { once: true });

/** @param {Setting} setting */
function stage(setting) {
  // A second setting means that the feed has reconnected, perhaps to another story.
  feed.addEventListener("setting", () => location.reload());

  document.title = setting.title;
  find("title", HTMLElement).textContent = setting.title;
  find("seed", HTMLElement).textContent = `Seed ${setting.seed}`;

  // A late-comer is sent many frames at once, and only the last need be drawn.
  let request = 0;
  const player = new Player(feed, () => {
    cancelAnimationFrame(request);
    request = requestAnimationFrame(draw);
  });
  const company = new Company(setting.cast);
  const cast = castView(setting, company);
  const map = mapView(setting, company, cast.open);
  const story = storyView(setting, company);
  const controls = controlsView(player);
  const timeline = timelineView(player, company);

  /** @type {Frame | undefined} */
  let drawn;
  function draw() {
    controls.draw();
    timeline.draw();
    const frame = player.frames[player.index];
    if (!frame || frame === drawn) return;
    drawn = frame;
    story.draw(player.frames.slice(0, player.index + 1));
    cast.draw(frame);
    map.draw(frame);
  }
}

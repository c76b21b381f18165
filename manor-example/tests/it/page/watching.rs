//! The page, as a person uses it.

use std::{collections::BTreeSet, time::Duration};

use planwright_browser::{self as browser, Browser, END, ENTER, HOME, LEFT, RIGHT};
use serde_json::{Value, json};
use tokio::{process::Command, time::sleep};

use super::sketch::{self, MARKUP, marked};

const SLOW: &str = "#pace :first-child";
const FAST: &str = "#pace :last-child";
/// Long enough for two ticks at the fast pace. That nothing happens can be seen only by waiting.
const A_WHILE: Duration = Duration::from_millis(1600);

#[tokio::test]
#[ignore = "needs chromium and chromedriver"]
async fn the_house_and_the_minds_are_shown_tick_by_tick() {
    let page = Browser::visit(&sketch::perform(3).await).await;
    page.shows(".room h3", &["Hall", "Study", "Cellar"]).await;
    page.shows(".door, .passage", &["way to Cellar", "way to Study", ""]).await;
    page.shows(".things li", &[&format!("caddy {MARKUP} (locked)")]).await;
    page.shows(".token .name", &["Ada", "Bram"]).await;
    page.shows(".billing b", &["Ada Finch", "Dr Bram Oakes"]).await;
    page.shows(".thinking, .holds, .trust li", &[&marked("Where is it?"), &marked("a spoon"), "Bram25%"]).await;
    page.finds(&room_under("ada"), json!("Hall")).await;

    page.click("#step").await;
    page.finds(&room_under("ada"), json!("Study")).await;
    page.shows(".bubble, .line", &[MARKUP, &marked("Bram says")]).await;
    page.shows("[data-state=done]", &["Find the key"]).await;
    page.shows("[data-state=current]", &["Open the caddy"]).await;
    page.shows("[data-state=pending]", &["Make tea"]).await;
    page.shows("img, u", &[]).await;

    page.press(".token[data-id=bram]", ENTER).await;
    page.shows("[open] .billing b", &["Dr Bram Oakes"]).await;

    page.click("#step").await;
    page.click("#step").await;
    page.shows("#ending > *", &["The end: tea served", &marked("Tea is served.")]).await;
    page.shows(".stricken .name, [open] .condition", &["Bram", "asleep"]).await;
    page.shows("button:disabled", &["Step", "Latest"]).await;
    page.shows(".bubble, img, u", &[]).await;

    page.resize(500, 800).await;
    page.finds("document.documentElement.scrollWidth <= innerWidth", json!(true)).await;
    assert_eq!(page.complaints().await, json!([]));
    page.close().await;
}

#[tokio::test]
#[ignore = "needs chromium and chromedriver"]
async fn a_pause_holds_and_a_step_is_one_tick() {
    let page = Browser::visit(&sketch::perform(1000).await).await;
    page.shows("#play, #tick, #status", &["Begin", "Tick 0", "Paused"]).await;
    page.finds("pace.selectedOptions[0]?.text", json!("Steady")).await;
    page.click(FAST).await;
    page.click("#play").await;
    page.finds("scrubber.valueAsNumber >= 2", json!(true)).await;

    page.click("#play").await;
    page.shows("#status", &["Paused"]).await;
    let tick = page.evaluate("scrubber.valueAsNumber").await.as_u64().unwrap();
    sleep(A_WHILE).await;
    page.shows("#tick", &[&format!("Tick {tick}")]).await;

    page.click("#step").await;
    sleep(A_WHILE).await;
    page.shows("#tick, #status", &[&format!("Tick {}", tick + 1), "Paused"]).await;
    assert_eq!(page.complaints().await, json!([]));
    page.close().await;
}

#[tokio::test]
#[ignore = "needs chromium and chromedriver"]
async fn the_timeline_goes_back_and_returns() {
    let url = sketch::perform(6).await;
    let page = Browser::visit(&url).await;
    for tick in 0..4 {
        page.shows("#tick", &[&format!("Tick {tick}")]).await;
        page.press("body", RIGHT).await;
    }
    page.shows("#tick", &["Tick 4"]).await;

    // A page that opens late can go back as far as one that was there.
    page.go_to(&url).await;
    page.shows("#tick", &["Tick 4"]).await;
    page.press("#scrubber", HOME).await;
    page.shows("#tick, #status", &["Tick 0", "Looking back"]).await;
    page.shows(".line, [data-state=done]", &[]).await;

    page.click("#marks [data-kind=fate]").await;
    page.shows("#tick", &["Tick 3"]).await;
    page.click("#marks [data-kind=failure]").await;
    page.press("body", LEFT).await;
    page.shows("#tick, .bubble", &["Tick 1", MARKUP]).await;
    page.finds(&room_under("ada"), json!("Study")).await;

    page.click("#latest").await;
    page.shows("#tick, #status", &["Tick 4", "Paused"]).await;

    page.click("#marks [data-kind=failure]").await;
    page.click(FAST).await;
    page.click("#play").await;
    page.shows("#play, #tick, #status", &["Again", "Tick 6", "The end"]).await;

    page.click(SLOW).await;
    page.click("#play").await;
    page.shows("#status, #ending p", &["Replaying"]).await;
    assert_eq!(page.complaints().await, json!([]));
    page.close().await;
}

#[tokio::test]
#[ignore = "needs chromium and chromedriver"]
async fn the_manor_is_watched_to_the_ending_that_its_seed_gives() {
    let summary: Value = serde_json::from_slice(&manor(&["--json"]).output().await.unwrap().stdout).unwrap();
    let url_in = |line: &str| line.split_whitespace().find(|word| word.starts_with("http://")).map(str::to_owned);
    let (mut server, url) = browser::start(manor(&["--serve", "0"]), url_in).await;

    let page = Browser::visit(&url).await;
    page.shows("#seed, #play, #tick", &["Seed 1", "Begin", "Tick 0"]).await;
    page.shows(".token[data-id=penelope] .name", &["Penelope"]).await;
    page.finds(&format!("{} >= 6 && {} >= 5", count(".room"), count(".dossier")), json!(true)).await;
    let places = "[...document.querySelectorAll('.token')].map(token => token.title)";
    let at_first = page.evaluate(places).await;

    let mut unseen = BTreeSet::from([".bubble", ".thinking", "[data-state=done]", "[data-state=pending]"]);
    for tick in 1..=summary["ticks"].as_u64().unwrap() {
        page.press("body", RIGHT).await;
        page.shows("#tick", &[&format!("Tick {tick}")]).await;
        for sight in unseen.clone() {
            if page.evaluate(&count(sight)).await != 0 {
                unseen.remove(sight);
            }
        }
    }
    assert!(unseen.is_empty(), "the page never showed {unseen:?}");
    let ending = format!("The end: {}", summary["outcome"].as_str().unwrap());
    page.shows("#ending h3", &[&ending]).await;
    assert_ne!(page.evaluate(places).await, at_first);
    assert_eq!(page.complaints().await, json!([]));

    // The page has the whole story, and needs the server no more.
    server.kill().await.unwrap();
    page.press("#scrubber", HOME).await;
    page.finds(places, at_first).await;
    page.press("#scrubber", END).await;
    page.shows("#ending h3", &[&ending]).await;
    page.close().await;
}

fn manor(flags: &[&str]) -> Command {
    let mut manor = Command::new(env!("CARGO_BIN_EXE_manor-example"));
    manor.args(["--seed", "1"]).args(flags);
    manor
}

fn count(selector: &str) -> String {
    format!("document.querySelectorAll('{selector}').length")
}

/// An expression for the name of the room over which a character is drawn.
fn room_under(id: &str) -> String {
    format!(
        "[document.querySelector('.token[data-id={id}]').getBoundingClientRect()]
            .flatMap(box => document.elementsFromPoint(box.x + box.width / 2, box.y + box.height / 2))
            .find(element => element.matches('.room'))?.querySelector('h3').textContent"
    )
}

//! A made-up story, in which Ada paces between two rooms and Bram talks in markup.

use manor_example::{
    frame::{Aim, Billing, Ending, Figure, Frame, Line, LineKind, Prop, RoomPlan, Setting},
    serve::Theatre,
};

/// Every text of the sketch that a model or a world file could supply has this in it.
pub(super) const MARKUP: &str = "<img src=x><u>&amp;</u>";

/// Opens a theatre, and plays the sketch in it as the cues come. The theatre stays open to the end of the test.
pub(super) async fn perform(last_tick: u64) -> String {
    let theatre = Theatre::open(0, setting()).await.unwrap();
    let url = theatre.url();
    tokio::spawn(async move {
        for tick in 0..last_tick {
            theatre.show(frame(tick));
            theatre.cue().await;
        }
        let ending = Ending { outcome: "tea_served".into(), text: marked("Tea is served.") };
        theatre.show(Frame { ending: Some(ending), ..frame(last_tick) });
        std::future::pending::<()>().await;
    });
    url
}

pub(super) fn setting() -> Setting {
    let room = |name: &str, at| RoomPlan { id: name.to_lowercase(), name: name.into(), at };
    let billing = |id: &str, name: &str| Billing {
        id: id.into(),
        name: name.into(),
        role: marked("a guest"),
        model: Some(marked("a model")),
    };
    Setting {
        title: marked("A Sketch"),
        prologue: marked("It is nearly four."),
        seed: 7,
        rooms: vec![room("Hall", (0, 0)), room("Study", (1, 0)), room("Cellar", (0, 1))],
        doors: vec![("hall".into(), "study".into()), ("study".into(), "cellar".into())],
        cast: vec![billing("ada", "Ada Finch"), billing("bram", "Dr Bram Oakes")],
    }
}

/// Ada is in the study on odd ticks, and does one step of her plan a tick.
pub(super) fn frame(tick: u64) -> Frame {
    let steps = (1..).zip(["Find the key", "Open the caddy", "Make tea"]);
    let steps = steps.map(|(done_at, step)| (step.into(), done_at <= tick)).collect();
    let ada = Figure {
        id: "ada".into(),
        room: if tick % 2 == 1 { "study" } else { "hall" }.into(),
        holds: vec![marked("a spoon")],
        condition: None,
        goals: vec![Aim { name: "have-tea".into(), description: marked("Have tea"), steps }],
        thinking: marked("Where is it?"),
        trust: vec![("bram".into(), 0.25)],
    };
    let bram = Figure {
        id: "bram".into(),
        room: "hall".into(),
        condition: (tick >= 3).then(|| "asleep".into()),
        goals: Vec::new(),
        trust: Vec::new(),
        ..ada.clone()
    };
    let caddy = Prop { name: marked("caddy"), room: "study".into(), state: Some("locked".into()) };
    Frame { tick, lines: lines(tick), characters: vec![ada, bram], props: vec![caddy], ending: None }
}

fn lines(tick: u64) -> Vec<Line> {
    let line = |who: &str, kind, text| Line { who: who.into(), kind, text, words: None };
    match tick {
        1 => vec![Line { words: Some(MARKUP.into()), ..line("bram", LineKind::Speech, marked("Bram says")) }],
        2 => vec![line("ada", LineKind::Failure, marked("The caddy is locked."))],
        _ => Vec::new(),
    }
}

pub(super) fn marked(text: &str) -> String {
    format!("{text} {MARKUP}")
}

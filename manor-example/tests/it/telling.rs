//! Worlds that differ from the built-in one, and their stories as text.

use std::sync::Arc;

use manor_example::{Options, Play, Summary, World, frame::Frame};

/// The built-in world's file, with each of these texts replaced once.
pub(crate) fn edited(edits: &[(&str, &str)]) -> String {
    edits.iter().fold(include_str!("../../world.yaml").to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "the world no longer has `{old}`");
        text.replacen(old, new, 1)
    })
}

pub(crate) fn in_world(text: &str) -> Options {
    Options { world: Arc::new(World::from_yaml("world.yaml", text).unwrap()), ..Options::default() }
}

pub(crate) struct Story {
    pub(crate) frames: Vec<Frame>,
    pub(crate) summary: Summary,
}

impl Story {
    pub(crate) async fn of(options: Options) -> Story {
        let (mut play, mut frames) = (Play::open(options).await.unwrap(), Vec::new());
        while let Some(frame) = play.step().await.unwrap() {
            frames.push(frame);
        }
        Story { frames, summary: play.finish().await.unwrap() }
    }

    /// A row for each sentence after frame 0, with its tick.
    pub(crate) fn text(&self) -> String {
        let rows = self.frames[1..].iter().flat_map(|it| it.lines.iter().map(|line| (it.tick, &line.text)));
        rows.map(|(tick, text)| format!("{tick:>2} {text}\n")).collect()
    }
}

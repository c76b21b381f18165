//! The events that a page is sent: the `setting`, then the `controls` and each `frame` as they come.
//!
//! Every feed starts from the beginning. A page that reconnects may have reached another story on the same port,
//! so it cannot just carry on.

use axum::{Error, response::sse::Event};
use futures_util::{Stream, StreamExt, stream};
use tokio::sync::watch;

use super::{Stage, controls::Controls};
use crate::frame::Frame;

pub(super) fn events(stage: Stage) -> impl Stream<Item = Result<Event, Error>> {
    let setting = Event::default().event("setting").json_data(&stage.setting);
    let mut feed = Feed { frames: stage.frames, sent: 0, controls: stage.prompter.subscribe() };
    feed.controls.mark_changed();
    stream::iter([setting]).chain(stream::unfold(feed, |mut feed| async { Some((feed.next().await?, feed)) }))
}

/// One page's place in the story. It has no queue of its own, so a slow page neither loses frames nor hoards them.
struct Feed {
    frames: watch::Receiver<Vec<Frame>>,
    sent: usize,
    controls: watch::Receiver<Controls>,
}

impl Feed {
    /// There is none once the theatre has closed and every frame is sent.
    async fn next(&mut self) -> Option<Result<Event, Error>> {
        tokio::select! {
            biased;
            Ok(()) = self.controls.changed() => {
                Some(Event::default().event("controls").json_data(*self.controls.borrow_and_update()))
            }
            frames = self.frames.wait_for(|frames| frames.len() > self.sent) => {
                let event = Event::default().event("frame").json_data(&frames.ok()?[self.sent]);
                self.sent += 1;
                Some(event)
            }
        }
    }
}

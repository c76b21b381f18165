//! Shows a story in a browser, and lets the audience say when it goes on.

mod controls;
mod feed;
mod routes;

use std::{
    io,
    net::{Ipv4Addr, SocketAddr},
    sync::Arc,
};

use tokio::{net::TcpListener, sync::watch};

use self::controls::Prompter;
use crate::frame::{Frame, Setting};

/// A server, for this machine alone, of the page that shows one story. Dropping it stops the server.
///
/// It opens paused, so that nothing is played to an empty house.
///
/// ```no_run
/// # use manor_example::{frame::{Frame, Setting}, serve::Theatre};
/// # async fn perform(setting: Setting, story: impl Iterator<Item = Frame>) -> std::io::Result<()> {
/// let theatre = Theatre::open(0, setting).await?;
/// println!("Open {}", theatre.url());
/// for frame in story {
///     let is_last = frame.ending.is_some();
///     theatre.show(frame);
///     if !is_last {
///         theatre.cue().await;
///     }
/// }
/// theatre.linger().await;
/// # Ok(())
/// # }
/// ```
#[derive(Debug)]
pub struct Theatre {
    address: SocketAddr,
    /// The only sender: when it is dropped, every feed ends, and then the server.
    frames: watch::Sender<Vec<Frame>>,
    prompter: Prompter,
}

/// What the server shares with the story.
#[derive(Clone)]
struct Stage {
    setting: Arc<Setting>,
    frames: watch::Receiver<Vec<Frame>>,
    prompter: Prompter,
}

impl Theatre {
    /// Starts to serve on a loopback port. With port 0 the system picks a free one.
    pub async fn open(port: u16, setting: Setting) -> io::Result<Theatre> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
        let theatre =
            Theatre { address: listener.local_addr()?, frames: watch::Sender::default(), prompter: Prompter::new() };
        let mut frames = theatre.frames.subscribe();
        let stage = Stage { setting: Arc::new(setting), frames: frames.clone(), prompter: theatre.prompter.clone() };
        let dropped = async move { while frames.changed().await.is_ok() {} };
        tokio::spawn(axum::serve(listener, routes::router(stage)).with_graceful_shutdown(dropped).into_future());
        Ok(theatre)
    }

    /// Where the page is.
    pub fn url(&self) -> String {
        format!("http://{}/", self.address)
    }

    /// Sends a frame to the pages that are open, and keeps it for those that open later.
    pub fn show(&self, frame: Frame) {
        self.frames.send_modify(|frames| frames.push(frame));
    }

    /// Returns when the next tick may be played: at the audience's pace, or when they ask for a step.
    pub async fn cue(&self) {
        self.prompter.cue().await;
    }

    /// Goes on serving until Ctrl-C.
    pub async fn linger(&self) {
        if tokio::signal::ctrl_c().await.is_err() {
            // With no handler in place, Ctrl-C ends the process by itself.
            std::future::pending::<()>().await;
        }
    }
}

//! What the person types.

use std::io::{self, BufRead, IsTerminal, Read};

use tokio::sync::oneshot;

const LONGEST_LINE: usize = 16 << 20;

/// The next line without its ending, or none at the end of the input.
///
/// Each read has a thread of its own. So nothing is read ahead of a question, and the process can end in mid-read.
pub(super) async fn line() -> io::Result<Option<String>> {
    let (sender, line) = oneshot::channel();
    std::thread::Builder::new().spawn(move || sender.send(read()))?;
    line.await.map_err(io::Error::other)?
}

fn read() -> io::Result<Option<String>> {
    let mut bytes = Vec::new();
    match io::stdin().lock().take(LONGEST_LINE as u64).read_until(b'\n', &mut bytes)? {
        0 => Ok(None),
        LONGEST_LINE => Err(io::Error::other(format!("a line must be shorter than {} MiB", LONGEST_LINE >> 20))),
        _ => Ok(Some(String::from_utf8_lossy(&bytes).trim_end_matches(['\r', '\n']).to_owned())),
    }
}

pub(super) fn is_terminal() -> bool {
    io::stdin().is_terminal()
}

/// Throws away what was typed before a question could be seen. False if the terminal cannot do that.
pub(super) fn discard_typed_ahead() -> bool {
    #[cfg(unix)]
    return rustix::termios::tcflush(io::stdin(), rustix::termios::QueueSelector::IFlush).is_ok();
    #[cfg(not(unix))]
    false
}

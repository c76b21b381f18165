//! A running case on stderr: a live tree on a terminal, and plain lines anywhere else.

use std::time::Duration;

use console::{Term, truncate_str};
use planwright_runtime::{Entry, Report, Timestamp};
use tokio::time::Instant;

use super::{
    Drawing, Stream, brief,
    events::Narrator,
    note, now,
    tree::{Tree, spinner},
    write,
};

const FRAME: Duration = Duration::from_millis(80);

pub(crate) enum Progress {
    Quiet,
    Lines(Lines),
    Live { terminal: Term, drawn: usize, next_frame: Instant },
}

/// Lines that come close together are written together, since a write costs more than a quick step.
#[derive(Default)]
pub(crate) struct Lines {
    narrator: Narrator,
    unwritten: String,
    due: Option<Instant>,
}

impl Lines {
    fn add(&mut self, entry: &Entry) {
        if let Some(line) = self.narrator.tell(entry) {
            self.unwritten.extend([line.as_str(), "\n"]);
            self.due.get_or_insert_with(|| Instant::now() + Duration::from_millis(5));
        }
    }

    fn flush(&mut self) {
        self.due = None;
        write(Stream::Err, &std::mem::take(&mut self.unwritten));
    }
}

impl Drop for Lines {
    fn drop(&mut self) {
        self.flush();
    }
}

impl Progress {
    pub(crate) fn new(quiet: bool) -> Self {
        let terminal = Term::stderr();
        match (quiet, can_redraw(&terminal)) {
            (true, _) => Progress::Quiet,
            (false, false) => Progress::Lines(Lines::default()),
            (false, true) => Progress::Live { terminal, drawn: 0, next_frame: Instant::now() + FRAME },
        }
    }

    pub(crate) fn event(&mut self, entry: &Entry) {
        if let Progress::Lines(lines) = self {
            lines.add(entry);
        }
    }

    pub(crate) async fn frame_due(&self) {
        match self {
            Progress::Live { next_frame: due, .. } | Progress::Lines(Lines { due: Some(due), .. }) => {
                tokio::time::sleep_until(*due).await;
            }
            Progress::Quiet | Progress::Lines(_) => std::future::pending().await,
        }
    }

    pub(crate) fn draw(&mut self, report: impl FnOnce() -> Report) {
        match self {
            Progress::Lines(lines) => lines.flush(),
            _ => self.paint(&report(), Some(now())),
        }
    }

    /// Says something above the tree.
    pub(crate) fn interject(&mut self, line: &str) {
        match self {
            Progress::Live { terminal, drawn, .. } => {
                _ = terminal.clear_line().and_then(|()| terminal.clear_last_lines(std::mem::take(drawn)));
            }
            Progress::Lines(lines) => lines.flush(),
            Progress::Quiet => {}
        }
        note(line);
    }

    pub(crate) fn finish(mut self, report: &Report) {
        self.paint(report, None);
    }

    fn paint(&mut self, report: &Report, now: Option<Timestamp>) {
        let Progress::Live { terminal, drawn, next_frame } = self else { return };
        let (height, width) = terminal.size();
        // Only a frame that will be erased again has to fit on the screen.
        let room = if now.is_some() { usize::from(height).saturating_sub(1).max(3) } else { 200 };
        let Tree { lines, focus } = Drawing::of_the_present(report).tree(Stream::Err, now);
        let lines = window(lines, focus.unwrap_or(usize::MAX), room);
        let mut frame = if *drawn > 0 { format!("\r\x1b[{drawn}A") } else { String::new() };
        frame.extend(lines.iter().map(|line| format!("\x1b[2K{}\n", truncate_str(line, width.into(), "…"))));
        _ = terminal.write_str(&format!("{frame}\x1b[J"));
        *drawn = lines.len();
        // A huge plan takes long to draw, and must not starve the case of its thread.
        *next_frame = Instant::now() + FRAME.max(next_frame.elapsed().min(Duration::from_millis(200)) * 10);
    }
}

/// Does some work. If that takes a while, a terminal shows what it is and how long it has taken.
pub(crate) async fn meanwhile<T>(what: &str, work: impl Future<Output = T>) -> T {
    /// Erases its line when the work ends or is dropped.
    struct Shown<'a>(&'a Term);

    impl Drop for Shown<'_> {
        fn drop(&mut self) {
            _ = self.0.clear_line();
        }
    }

    let (terminal, start, mut work) = (Term::stderr(), Instant::now(), std::pin::pin!(work));
    let mut shown = None;
    loop {
        tokio::select! {
            done = &mut work => return done,
            () = tokio::time::sleep(FRAME * 2), if can_redraw(&terminal) => {
                shown.get_or_insert_with(|| Shown(&terminal));
                let line = format!("{} {what}  {}", spinner(now()), brief(start.elapsed()));
                _ = terminal.write_str(&format!("\r\x1b[2K{}", Stream::Err.style().dim().apply_to(line)));
            }
        }
    }
}

fn can_redraw(terminal: &Term) -> bool {
    terminal.is_term() && !console::is_dumb()
}

/// At most `room` lines around `focus`, saying how many are left out.
fn window(mut lines: Vec<String>, focus: usize, room: usize) -> Vec<String> {
    let all = lines.len();
    if all <= room {
        return lines;
    }
    let first = focus.saturating_sub(room / 4).min(all - room);
    lines = lines.drain(first..first + room).collect();
    if first > 0 {
        lines[0] = format!("… {} more above", first + 1);
    }
    if first + room < all {
        lines[room - 1] = format!("… {} more below", all - first - room + 1);
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::window;

    #[test]
    fn a_long_tree_is_cut_around_what_runs() {
        let lines = || (0..100).map(|line| line.to_string()).collect();
        assert_eq!(window(lines(), 50, 4), ["… 50 more above", "50", "51", "… 48 more below"]);
        assert_eq!(window(lines(), 0, 3), ["0", "1", "… 98 more below"]);
        assert_eq!(window(lines(), usize::MAX, 3), ["… 98 more above", "98", "99"]);
    }
}

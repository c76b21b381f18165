//! Splits a stream of server-sent events, wherever its bytes happen to be cut.

use std::mem;

/// Only an event's data is kept: both protocols say in it what kind of event it is.
#[derive(Default)]
pub(super) struct Events {
    line: Vec<u8>,
    data: String,
    after_return: bool,
}

impl Events {
    /// The data of each event that these bytes complete.
    pub(super) fn feed(&mut self, bytes: &[u8]) -> Vec<String> {
        let mut events = Vec::new();
        for &byte in bytes {
            match (byte, mem::replace(&mut self.after_return, byte == b'\r')) {
                (b'\n', true) => {}
                (b'\n' | b'\r', _) => events.extend(self.end_line()),
                _ => self.line.push(byte),
            }
        }
        events
    }

    fn end_line(&mut self) -> Option<String> {
        let line = mem::take(&mut self.line);
        if line.is_empty() {
            return Some(mem::take(&mut self.data).trim().to_owned()).filter(|data| !data.is_empty());
        }
        let line = String::from_utf8_lossy(&line);
        let data = line.trim_start_matches('\u{feff}').strip_prefix("data:")?;
        self.data.extend([data.strip_prefix(' ').unwrap_or(data), "\n"]);
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_events_are_the_same_wherever_the_bytes_are_cut() {
        let stream = "\u{feff}data: é\r\n\r\n: alive\n\nevent: x\ndata:a\r\ndata: b\n\ndata:\n\ndata: c\r\rdata: half";
        for size in 1..=stream.len() {
            let mut events = Events::default();
            let found: Vec<_> = stream.as_bytes().chunks(size).flat_map(|bytes| events.feed(bytes)).collect();
            assert_eq!(found, ["é", "a\nb", "c"]);
        }
    }
}

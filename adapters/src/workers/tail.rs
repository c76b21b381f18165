//! The end of a stream, which is where a program says what went wrong.

const KEPT: usize = 4 << 10;

#[derive(Default)]
pub(crate) struct Tail {
    bytes: Vec<u8>,
    cut: bool,
}

impl Tail {
    pub(crate) fn push(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
        let excess = self.bytes.len().saturating_sub(KEPT);
        self.bytes.drain(..excess);
        self.cut |= excess > 0;
    }

    pub(crate) fn text(&self) -> String {
        let text = String::from_utf8_lossy(&self.bytes);
        match self.cut {
            // The cut may have fallen inside a character.
            true => format!("…{}", text.trim_start_matches(char::REPLACEMENT_CHARACTER).trim_end()),
            false => text.trim().to_owned(),
        }
    }
}

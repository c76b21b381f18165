//! Files in other languages than a case file's, such as HDDL, whose faults are shown in the same way.

use std::{
    fs,
    io::{self, Read},
    path::Path,
};

use planwright_engine_api::{Position, ProblemCode};

use super::{
    diagnostic::{Finding, LoadError},
    source::{Source, unreadable},
    tree::Span,
};

/// A text that is decoded as a case file is, with `\n` ending each line. Unlike a case file, it may be of any size.
#[doc(hidden)]
pub struct TextFile(Source);

impl TextFile {
    /// Reads a file, or stdin if the path is `-`.
    pub fn read(path: &Path) -> Result<TextFile, LoadError> {
        let bytes = if path == "-" { read_stdin() } else { fs::read(path) };
        Source::decode(path, bytes.map_err(|error| unreadable(path, &error))?).map(TextFile)
    }

    /// What it says.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// An error that points at the word at this position.
    pub fn error(&self, code: ProblemCode, position: Position, message: &str, hint: &str) -> LoadError {
        let word = word_at(self.text(), offset(self.text(), position));
        LoadError::new(&self.0, vec![Finding::new(code, word, message, hint)])
    }
}

fn read_stdin() -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes).map(|_| bytes)
}

pub(super) fn offset(text: &str, position: Position) -> usize {
    let line: usize = text.split_inclusive('\n').take(position.line.saturating_sub(1)).map(str::len).sum();
    line + text[line..].chars().take(position.column.saturating_sub(1)).map(char::len_utf8).sum::<usize>()
}

pub(super) fn word_at(text: &str, start: usize) -> Span {
    let length = text[start..].find(|c: char| c.is_whitespace() || matches!(c, '(' | ')')).unwrap_or_default();
    Span::from(start..start + length)
}

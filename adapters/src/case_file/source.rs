//! From the bytes of a file to text with one encoding and one kind of line ending.

use std::{
    fs::File,
    io::{self, ErrorKind, Read},
    path::Path,
};

use planwright_engine_api::ProblemCode;

use super::{
    diagnostic::{Finding, LoadError},
    tree::Span,
};

pub(super) const MAX_BYTES: usize = 64 << 20;

/// A text, and what messages call it.
#[derive(Clone)]
pub(super) struct Source {
    pub(super) name: String,
    pub(super) text: String,
    /// Whether it must be JSON. YAML would read a slip such as `tru` as text.
    pub(super) is_json: bool,
}

impl Source {
    pub(super) fn read(path: &Path) -> Result<Source, LoadError> {
        let bytes = read_bounded(path).map_err(|error| unreadable(path, &error))?;
        let is_json = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
        Ok(Source { is_json, ..Source::decode(path, bytes)? })
    }

    pub(super) fn decode(path: &Path, bytes: Vec<u8>) -> Result<Source, LoadError> {
        let name = path.display().to_string();
        match decode(bytes) {
            Ok(text) => Ok(Source::new(name, text)),
            Err(Undecodable { encoding, before }) => {
                let source = Source::new(name, format!("{before}{}", char::REPLACEMENT_CHARACTER));
                let at = Span::at(source.text.len() - char::REPLACEMENT_CHARACTER.len_utf8());
                let message = format!("this is not valid {encoding} text");
                let finding = Finding::new(ProblemCode::Syntax, at, message, "save the file as UTF-8");
                Err(LoadError::new(&source, vec![finding]))
            }
        }
    }

    pub(super) fn json(name: &str, text: &str) -> Source {
        Source { is_json: true, ..Source::new(name.to_owned(), text.to_owned()) }
    }

    /// A text may take much of the memory that there is, so it is copied only if it must change.
    fn new(name: String, mut text: String) -> Source {
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        for ending in ["\r\n", "\r"] {
            if text.contains('\r') {
                text = text.replace(ending, "\n");
            }
        }
        Source { name, text, is_json: false }
    }
}

pub(super) fn unreadable(path: &Path, error: &io::Error) -> LoadError {
    let name = path.display().to_string();
    let (message, hint) = match error.kind() {
        _ if path.is_dir() => (format!("`{name}` is a folder"), "name a file inside it"),
        ErrorKind::NotFound => (format!("there is no file `{name}`"), "check the path"),
        ErrorKind::FileTooLarge => (
            format!("`{name}` is larger than the limit of {} MiB", MAX_BYTES >> 20),
            "keep large data in a file of its own, for a worker to read",
        ),
        _ => (format!("`{name}` cannot be read: {error}"), "check its path and its permissions"),
    };
    let source = Source { name, text: String::new(), is_json: false };
    LoadError::new(&source, vec![Finding::new(ProblemCode::Syntax, Span::at(0), message, hint)])
}

/// A pipe or a device has no size to ask for, so the bound is on the reading.
fn read_bounded(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_BYTES { Err(ErrorKind::FileTooLarge.into()) } else { Ok(bytes) }
}

struct Undecodable {
    encoding: &'static str,
    /// The text up to the first bad byte.
    before: String,
}

fn decode(bytes: Vec<u8>) -> Result<String, Undecodable> {
    match bytes.as_slice() {
        [0xFF, 0xFE, rest @ ..] => decode_utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => decode_utf16(rest, u16::from_be_bytes),
        _ => String::from_utf8(bytes).map_err(|error| {
            let before = String::from_utf8_lossy(&error.as_bytes()[..error.utf8_error().valid_up_to()]);
            Undecodable { encoding: "UTF-8", before: before.into_owned() }
        }),
    }
}

fn decode_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, Undecodable> {
    let (pairs, odd) = bytes.as_chunks();
    let text: String = char::decode_utf16(pairs.iter().copied().map(unit)).map_while(Result::ok).collect();
    let whole = odd.is_empty() && text.encode_utf16().count() == pairs.len();
    if whole { Ok(text) } else { Err(Undecodable { encoding: "UTF-16", before: text }) }
}

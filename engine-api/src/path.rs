//! Places inside JSON values.

use std::fmt;

use serde_json::Value;

/// The way from the root of a value, or of a definition, to one of its parts.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Path(Vec<Segment>);

/// One move along a [`Path`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Segment {
    /// Into a map.
    Key(String),
    /// Into a list, counting from 0.
    Index(usize),
}

impl Path {
    /// The path to the whole value.
    pub const ROOT: Path = Path(Vec::new());

    /// This path, one move longer.
    #[must_use]
    pub fn join(&self, segment: impl Into<Segment>) -> Path {
        self.0.iter().cloned().chain([segment.into()]).collect()
    }

    /// The moves, from the root.
    pub fn segments(&self) -> &[Segment] {
        &self.0
    }

    pub(crate) fn extended(&self, rest: &Path) -> Path {
        self.0.iter().chain(&rest.0).cloned().collect()
    }

    pub(crate) fn starts_with(&self, prefix: &Path) -> bool {
        self.0.starts_with(&prefix.0)
    }
}

impl Segment {
    pub(crate) fn enter<'a>(&self, value: &'a Value) -> Option<&'a Value> {
        match self {
            Segment::Key(key) => value.get(key),
            Segment::Index(index) => value.get(index),
        }
    }
}

impl FromIterator<Segment> for Path {
    fn from_iter<I: IntoIterator<Item = Segment>>(segments: I) -> Self {
        Path(segments.into_iter().collect())
    }
}

impl From<&str> for Segment {
    fn from(key: &str) -> Self {
        Segment::Key(key.to_owned())
    }
}

impl From<usize> for Segment {
    fn from(index: usize) -> Self {
        Segment::Index(index)
    }
}

/// Written as an expression would reach it: `rows[0].name`.
impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text: String = self.0.iter().map(Segment::to_string).collect();
        f.write_str(text.strip_prefix('.').unwrap_or(&text))
    }
}

impl fmt::Display for Segment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Segment::Key(key) if is_identifier(key) => write!(f, ".{key}"),
            Segment::Key(key) => write!(f, "[{key:?}]"),
            Segment::Index(index) => write!(f, "[{index}]"),
        }
    }
}

fn is_identifier(key: &str) -> bool {
    key.starts_with(|c: char| !c.is_ascii_digit()) && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

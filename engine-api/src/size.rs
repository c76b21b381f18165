//! How large a value or a plan may be.

use serde::de::IgnoredAny;
use serde_json::Value;

/// How deep lists and maps may nest in a value that a case records.
///
/// JSON readers refuse deep nesting, so a deeper value could be stored but never read back.
pub const MAX_VALUE_DEPTH: usize = 100;
/// Two bytes of JSON can take a hundred in memory, so bytes alone are no bound.
const MAX_VALUES: usize = 1_000_000;
const MAX_TEXT_BYTES: usize = 16 << 20;
const MAX_STEPS: usize = 250_000;

/// The limit that something is past. It displays as words to follow that thing's name.
///
/// ```
/// use planwright_engine_api::Excess;
///
/// let excess = Excess::of(&vec![0; 1_000_000].into()).unwrap();
/// assert_eq!(format!("the output {excess}"), "the output has more than the limit of 1000000 values");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[doc(hidden)]
pub enum Excess {
    /// Lists and maps inside each other.
    #[error("nests more than {MAX_VALUE_DEPTH} levels deep")]
    Depth,
    /// Scalars, lists and maps, at all depths.
    #[error("has more than the limit of {MAX_VALUES} values")]
    Values,
    /// The bytes of all strings and keys. A control character counts as six, unless it is a tab or ends a line.
    #[error("has more than the limit of {} MiB of text", MAX_TEXT_BYTES >> 20)]
    Text,
    /// Steps, with those inside tasks.
    #[error("has more than the limit of {MAX_STEPS} steps")]
    Steps,
}

impl Excess {
    /// Why a value is too large for a case, if it is. It looks no further than the limits.
    pub fn of(value: &Value) -> Option<Excess> {
        Room::default().take(value).err()
    }

    /// Why a text, if it is JSON, is too deep or has too many values to be read. It builds none of them.
    pub fn of_json(text: &str) -> Option<Excess> {
        outline(text).filter(|_| serde_json::from_str::<IgnoredAny>(text).is_ok())
    }

    /// Why this many steps are too many, if they are.
    pub fn of_steps(count: usize) -> Option<Excess> {
        (count > MAX_STEPS).then_some(Excess::Steps)
    }
}

/// Whether a value nests deeper than [`MAX_VALUE_DEPTH`].
#[doc(hidden)]
pub fn nests_too_deep(value: &Value) -> bool {
    fn exceeds(value: &Value, levels: usize) -> bool {
        match value {
            Value::Array(items) => levels == 0 || items.iter().any(|item| exceeds(item, levels - 1)),
            Value::Object(fields) => levels == 0 || fields.values().any(|field| exceeds(field, levels - 1)),
            _ => false,
        }
    }
    exceeds(value, MAX_VALUE_DEPTH)
}

pub(crate) fn count_values(value: &Value) -> usize {
    1 + match value {
        Value::Array(items) => items.iter().map(count_values).sum(),
        Value::Object(fields) => fields.values().map(count_values).sum(),
        _ => 0,
    }
}

/// What the parts of one value have taken of its limits.
#[derive(Default)]
pub(crate) struct Room {
    values: usize,
    text: usize,
}

impl Room {
    pub(crate) fn take(&mut self, value: &Value) -> Result<(), Excess> {
        self.take_within(value, MAX_VALUE_DEPTH)
    }

    pub(crate) fn take_text(&mut self, text: &str) -> Result<(), Excess> {
        // JSON takes six bytes for each of these.
        let is_escaped = |byte: &u8| *byte < b' ' && !matches!(byte, b'\n' | b'\r' | b'\t');
        self.text += text.len() + 5 * text.bytes().filter(is_escaped).count();
        self.check()
    }

    pub(crate) fn check(&self) -> Result<(), Excess> {
        match self {
            Room { values, .. } if *values > MAX_VALUES => Err(Excess::Values),
            Room { text, .. } if *text > MAX_TEXT_BYTES => Err(Excess::Text),
            _ => Ok(()),
        }
    }

    fn take_within(&mut self, value: &Value, levels: usize) -> Result<(), Excess> {
        self.values += 1;
        self.take_text(value.as_str().unwrap_or_default())?;
        match value {
            Value::Array(_) | Value::Object(_) if levels == 0 => Err(Excess::Depth),
            Value::Array(items) => items.iter().try_for_each(|item| self.take_within(item, levels - 1)),
            Value::Object(fields) => fields.iter().try_for_each(|(key, field)| {
                self.take_text(key)?;
                self.take_within(field, levels - 1)
            }),
            _ => Ok(()),
        }
    }
}

/// Every value but the outermost follows a comma, or is the first in its list or map.
fn outline(json: &str) -> Option<Excess> {
    let (mut values, mut depth) = (1, 0_usize);
    let (mut in_string, mut just_opened) = (false, false);
    let mut bytes = json.bytes().filter(|byte| !byte.is_ascii_whitespace());
    while let Some(byte) = bytes.next() {
        values += usize::from(just_opened && !matches!(byte, b']' | b'}'));
        just_opened = !in_string && matches!(byte, b'[' | b'{');
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => in_string = !in_string,
            _ if in_string => {}
            b'[' | b'{' if depth == MAX_VALUE_DEPTH => return Some(Excess::Depth),
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            b',' => values += 1,
            _ => {}
        }
        if values > MAX_VALUES {
            return Some(Excess::Values);
        }
    }
    None
}

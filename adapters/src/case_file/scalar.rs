//! What a scalar means where any value may stand.

use std::sync::Arc;

use serde_json::Number;

/// A scalar as it was written. It gets a type only when one is asked for, so that `1.10` can stay text.
#[derive(Clone)]
pub(super) struct Scalar {
    pub(super) text: Arc<str>,
    /// Whether it is without quotes, and so may be something other than text.
    pub(super) plain: bool,
}

pub(super) enum Meaning {
    Null,
    Bool(bool),
    Number(Number),
    /// A number that JSON cannot hold, and why.
    Unfit(&'static str),
    Text,
}

impl Scalar {
    /// YAML 1.2's core schema, except where that surprises: `True` is text as `NO` is, and so are `007` and `+441234`.
    pub(super) fn meaning(&self) -> Meaning {
        match &*self.text {
            _ if !self.plain => Meaning::Text,
            _ if self.is_null() => Meaning::Null,
            "true" => Meaning::Bool(true),
            "false" => Meaning::Bool(false),
            text => number(text).unwrap_or(Meaning::Text),
        }
    }

    pub(super) fn in_any_case(&self) -> Option<bool> {
        self.text.to_lowercase().parse().ok().filter(|_| self.plain)
    }

    pub(super) fn is_null(&self) -> bool {
        self.plain && matches!(&*self.text, "" | "~" | "null" | "Null" | "NULL")
    }

    /// Whether nothing at all was written, as after `key:`.
    pub(super) fn is_omitted(&self) -> bool {
        self.plain && self.text.is_empty()
    }

    pub(super) fn describe(&self) -> String {
        let text = abbreviate(&self.text);
        match self.meaning() {
            Meaning::Null => "empty".to_owned(),
            Meaning::Text if text.is_empty() => "empty text".to_owned(),
            Meaning::Text => format!("the text `{text}`"),
            Meaning::Bool(_) | Meaning::Number(_) | Meaning::Unfit(_) => format!("`{text}`"),
        }
    }
}

/// As much of a text as a message should quote.
pub(super) fn abbreviate(text: &str) -> String {
    let shown: String = text.chars().take_while(|&c| c != '\n').take(40).collect();
    if shown.len() < text.len() { shown + "…" } else { shown }
}

fn number(text: &str) -> Option<Meaning> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (digits, radix) = match text.split_at_checked(2) {
        Some(("0x", digits)) => (digits, 16),
        Some(("0o", digits)) => (digits, 8),
        _ if matches!(unsigned.as_bytes(), [b'0', b'0'..=b'9', ..]) => return None,
        // A telephone number.
        _ if text.starts_with('+') && unsigned.len() > 5 && unsigned.bytes().all(|it| it.is_ascii_digit()) => {
            return None;
        }
        _ => (unsigned, 10),
    };
    if !digits.is_empty() && digits.chars().all(|c| c.is_digit(radix)) {
        let sign = if text.starts_with('-') { -1 } else { 1 };
        let whole = i128::from_str_radix(digits, radix).ok().and_then(|n| Number::from_i128(sign * n));
        return Some(whole.map_or(Meaning::Unfit("is too large for a 64-bit whole number"), Meaning::Number));
    }
    if matches!(unsigned, ".inf" | ".Inf" | ".INF" | ".nan" | ".NaN" | ".NAN") {
        return Some(Meaning::Unfit("is not a number that JSON can hold"));
    }
    // Rust would also read the words `inf` and `nan`.
    let fraction = unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.').then(|| text.parse().ok())??;
    Some(Number::from_f64(fraction).map_or(Meaning::Unfit("is too large for a number"), Meaning::Number))
}

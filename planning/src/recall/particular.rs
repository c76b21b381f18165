//! A value as it was for a precedent, and as it is now.

use std::{borrow::Cow, collections::BTreeSet};

use planwright_engine_api::{keywords, with_whole_numbers};
use serde_json::{Number, Value};

use super::english::{CLASSES, IDENTIFIERS, PEOPLE, RECORDS, REMARKS};

/// Those that have not changed count too: a literal that could be either of two is not replaced.
pub(super) struct Particular {
    pub(super) old: Value,
    pub(super) new: Value,
    /// What says what it is: the path of a fact, or the word before it.
    pub(super) label: String,
    pub(super) origin: Origin,
    pub(super) need: Need,
    /// Whether the plan gets the new value anyway, through a reference.
    pub(super) is_held: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    /// A place in a text whose other words are the same.
    Wording,
    /// A fact or a param.
    Fact,
    /// A fact, a param or a quotation that is a text, and now says something else.
    Prose,
}

/// How a plan must carry a value that has changed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Need {
    /// Not at all: no plan is chosen by it.
    Nothing,
    /// Anywhere, if only inside a message: it is a number or a code.
    Mention,
    /// As the whole of an input, under a plan that the other words dictate: it is a word, a flag or a class, which
    /// may be why the plan was chosen.
    Input,
    /// It is the same word in another case. Only an input that is this word, such as a folder's name, would show that.
    Absence,
}

impl Need {
    /// What a change needs, going by the look of the two values.
    pub(super) fn of(old: &Value, new: &Value) -> Self {
        if is_opaque(old) && is_opaque(new) { Need::Mention } else { Need::Input }
    }
}

impl Particular {
    pub(super) fn has_changed(&self) -> bool {
        self.old != self.new
    }

    /// Whether the two tell of one change, as a description and a param may.
    pub(super) fn agrees_with(&self, other: &Particular) -> bool {
        is_same(&self.old, &other.old) && is_same(&self.new, &other.new)
    }

    /// Whether a literal of a plan is the old value, as a number or as text.
    pub(super) fn was(&self, literal: &Value) -> bool {
        match literal {
            Value::Number(_) => is_same(&self.old, literal),
            Value::String(literal) => self.old_text().is_some_and(|old| old == *literal),
            Value::Array(items) => !items.is_empty() && self.old == with_whole_numbers(literal),
            Value::Null | Value::Bool(_) | Value::Object(_) => false,
        }
    }

    /// The new value, in the JSON type of the literal that it replaces.
    pub(super) fn in_place_of(&self, literal: &Value) -> Option<Value> {
        match literal {
            Value::Number(_) => number(&text(&self.new)),
            Value::String(_) => Some(text(&self.new).into()),
            _ => Some(self.new.clone()),
        }
    }

    /// The old value as a text would have it, if it is one that can be told there.
    pub(super) fn old_text(&self) -> Option<Cow<'_, str>> {
        Some(text(&self.old)).filter(|old| (self.old.is_string() || self.old.is_number()) && !old.trim().is_empty())
    }

    /// The words and numbers that only the old value has.
    pub(super) fn lost(&self) -> BTreeSet<String> {
        &keywords(&text(&self.old)) - &keywords(&text(&self.new))
    }

    /// Those that only one of the two has.
    pub(super) fn differing(&self) -> BTreeSet<String> {
        &keywords(&text(&self.old)) ^ &keywords(&text(&self.new))
    }
}

/// A string as it is, and anything else as JSON.
pub(super) fn text(value: &Value) -> Cow<'_, str> {
    value.as_str().map_or_else(|| value.to_string().into(), Cow::from)
}

/// Whether a text is long enough to ask for something, whatever it is called.
pub(super) fn is_prose(text: &str) -> bool {
    text.split_whitespace().count() >= 5
}

/// Whether a value has no words in it that could say what to do.
fn is_opaque(value: &Value) -> bool {
    match value {
        Value::Number(_) => true,
        Value::String(text) => !text.contains(' ') && text.contains(|c: char| c.is_ascii_digit() || c == '@'),
        Value::Array(items) => items.iter().all(is_opaque),
        Value::Object(fields) => fields.values().all(is_opaque),
        Value::Null | Value::Bool(_) => false,
    }
}

/// Whether an input only says why its step is taken. A model copies there the very value that it went by.
pub(super) fn is_remark(key: &str) -> bool {
    words_of(key).iter().any(|word| REMARKS.has(word))
}

/// The number that a text such as `1,200.50` is. A code such as `007` or `1e5` is none, and nor is what has two
/// readings: `101,102` may be a list, and `1.000` a thousand.
pub(super) fn number(text: &str) -> Option<Value> {
    let is_unclear = match text.trim_start_matches('-').split_once('.') {
        Some((whole, part)) => whole.len() <= 3 && whole != "0" && part.len() == 3 || part.contains(','),
        None => text.contains(','),
    };
    let is_numeric = |it: &String| !is_unclear && it.chars().all(|c| c.is_ascii_digit() || "-.".contains(c));
    let digits = Some(text.replace(',', "")).filter(is_numeric)?;
    // A double would round a long id, and make it equal to its neighbours.
    let number = digits.parse::<Number>().ok().filter(|number| !number.is_f64() || digits.contains('.'))?;
    Some(with_whole_numbers(&number.into()))
}

fn is_same(one: &Value, other: &Value) -> bool {
    let (one, other) = (text(one), text(other));
    one == other || number(&one).is_some_and(|one| number(&other) == Some(one))
}

/// Whether a value under this label only says which one is meant, and nothing about it.
pub(super) fn is_identifier(label: &str, value: &Value) -> bool {
    let (text, words) = (text(value), words_of(label));
    let is_code = text.contains(|c: char| c.is_ascii_digit() || c == '@') && !text.contains(' ');
    let identifies = |noun: &str| match noun {
        _ if PEOPLE.has(noun) => is_code || text.starts_with(char::is_uppercase),
        _ => RECORDS.has(noun) && is_code,
    };
    match words.as_slice() {
        _ if !value.is_string() && !value.is_number() => false,
        [.., noun, _] if CLASSES.has(noun) => false,
        [.., noun, last] if ["name", "number", "no"].contains(&last.as_str()) => identifies(noun),
        [.., last] => IDENTIFIERS.has(last) || identifies(last),
        [] => false,
    }
}

/// `context.ticketId` as `context`, `ticket` and `id`.
pub(super) fn words_of(label: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in label.chars() {
        spaced.extend((c.is_uppercase() && spaced.ends_with(char::is_lowercase)).then_some(' '));
        spaced.push(c);
    }
    spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

//! How the facts and params differ from those that a precedent was planned on.
//!
//! The model saw them all, so any of them may be why it chose its plan. One may differ only if it is an identifier,
//! or if the plan passes it on. To pass on a word, a flag or a class is not enough, unless the goal dictates the plan.

use planwright_engine_api::{Segment, with_whole_numbers};
use serde_json::Value;

use super::{
    english::{CLASSES, CLOCKS, WRITINGS},
    miss::Miss,
    particular::{Need, Origin, Particular, is_identifier, is_prose, text, words_of},
    wording::{self, Choice},
};

/// A longer list is compared as one value, since each particular is held against every other.
const MAX_ITEMS: usize = 32;

pub(super) struct Comparison<'a> {
    /// What the plan refers to, as in `context.ticket.id`.
    references: &'a [String],
    choices: &'a [Choice],
    pub(super) particulars: Vec<Particular>,
    pub(super) background: Background,
}

/// The tables, lists and texts that have not changed: the path of each, if it has one, and what it says.
pub(super) type Background = Vec<(String, String)>;

impl<'a> Comparison<'a> {
    pub(super) fn new(references: &'a [String], choices: &'a [Choice]) -> Self {
        Comparison { references, choices, particulars: Vec::new(), background: Vec::new() }
    }

    /// Compares the whole of `context` or of `params`.
    pub(super) fn variable(&mut self, name: &str, old: &Value, new: &Value) -> Result<(), Miss> {
        self.fields(name, &with_whole_numbers(old), &with_whole_numbers(new))
    }

    fn fields(&mut self, path: &str, old: &Value, new: &Value) -> Result<(), Miss> {
        let keys = |value: &Value| Vec::from_iter(value.as_object().into_iter().flat_map(|it| it.keys().cloned()));
        let added = keys(new).into_iter().filter(|key| old.get(key).is_none());
        let mut all = keys(old).into_iter().chain(added);
        all.try_for_each(|key| self.value(&format!("{path}{}", Segment::from(key.as_str())), &old[&key], &new[&key]))
    }

    fn value(&mut self, path: &str, old: &Value, new: &Value) -> Result<(), Miss> {
        let is_flat =
            |items: &[Value]| items.len() <= MAX_ITEMS && items.iter().all(|it| it.is_string() || it.is_number());
        match (old, new) {
            _ if old == new => self.unchanged(path, old),
            (Value::Object(_), Value::Object(_)) => self.fields(path, old, new)?,
            (Value::Array(old), Value::Array(new)) if old.len() == new.len() && is_flat(old) && is_flat(new) => {
                old.iter().zip(new).try_for_each(|(old, new)| self.value(path, old, new))?;
            }
            (Value::Null, _) if is_identifier(path, new) => {}
            _ if std::mem::discriminant(old) != std::mem::discriminant(new) => {
                return Err(Miss::OtherFact(path.to_owned()));
            }
            _ if has_prose(path, old) || has_prose(path, new) => self.prose(path, old, new),
            _ => self.particulars.push(self.fact(path, old, new)),
        }
        Ok(())
    }

    fn unchanged(&mut self, path: &str, value: &Value) {
        if value.is_object() || value.is_array() || has_prose(path, value) {
            self.background.push((path.to_owned(), text(value).into_owned()));
        }
        self.particulars.push(self.fact(path, value, value));
    }

    /// A text such as a ticket's is part of what is asked, and is held to the same test as the description.
    fn prose(&mut self, path: &str, old: &Value, new: &Value) {
        let whole = Particular { origin: Origin::Prose, need: Need::Mention, ..self.fact(path, old, new) };
        match old.as_str().zip(new.as_str()).and_then(|(old, new)| wording::align(old, new, self.choices)) {
            Some(parts) => {
                let held = |part: Particular| Particular { is_held: whole.is_held, ..part };
                self.particulars.extend(parts.into_iter().map(held));
                // A copy of the whole text is replaced to the letter.
                self.particulars.push(Particular { origin: Origin::Fact, need: Need::Nothing, ..whole });
            }
            None => self.particulars.push(whole),
        }
    }

    fn fact(&self, path: &str, old: &Value, new: &Value) -> Particular {
        let words = words_of(path);
        let is_incidental =
            words.last().is_some_and(|key| CLOCKS.has(key)) || is_identifier(path, old) && is_identifier(path, new);
        // To pass on a whole record is no sign that its flags and classes made no difference.
        let may_steer = old.is_boolean() || words.iter().rev().take(2).any(|word| CLASSES.has(word));
        let holds = |reference: &String| reference == path || !may_steer && is_within(path, reference);
        Particular {
            old: old.clone(),
            new: new.clone(),
            label: path.to_owned(),
            origin: Origin::Fact,
            need: match (is_incidental, may_steer) {
                (true, _) => Need::Nothing,
                (false, true) => Need::Input,
                (false, false) => Need::of(old, new),
            },
            is_held: self.references.iter().any(holds),
        }
    }
}

/// Whether a path leads to a part of what `outer` leads to.
pub(super) fn is_within(path: &str, outer: &str) -> bool {
    path.strip_prefix(outer).is_some_and(|rest| rest.starts_with(['.', '[']))
}

fn has_prose(label: &str, value: &Value) -> bool {
    match value {
        Value::String(text) => {
            let is_writing = words_of(label).last().is_some_and(|key| WRITINGS.has(key));
            is_writing && !is_identifier(label, value) || is_prose(text)
        }
        Value::Array(items) => items.iter().any(|item| has_prose(label, item)),
        Value::Object(fields) => fields.iter().any(|(key, field)| has_prose(key, field)),
        Value::Null | Value::Bool(_) | Value::Number(_) => false,
    }
}

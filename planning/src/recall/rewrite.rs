//! Puts new particulars in place of old ones, all at once, and keeps account of what it has and has not replaced.

use std::collections::BTreeSet;

use planwright_engine_api::{Expression, PlanNode, Segment, StepId, Template, keywords};
use serde_json::{Value, json};

use super::{
    english::{CLASSES, QUANTITIES, Words},
    miss::Miss,
    particular::{Need, Origin, Particular, is_identifier, number, text, words_of},
};

pub(super) struct Rewriter<'a> {
    particulars: &'a [Particular],
    /// The keywords of the precedent's goal.
    topic: &'a BTreeSet<String>,
    /// The steps whose ids tell of an old value, with the ids that they get.
    renamed: Vec<(StepId, StepId)>,
    pub(super) uses: Vec<Use<'a>>,
    pub(super) left: Vec<Left>,
}

/// A place at which a value was replaced.
pub(super) struct Use<'a> {
    pub(super) particular: &'a Particular,
    /// The key of the input, if the value was the whole of it.
    pub(super) key: Option<String>,
}

/// Something that stays as it was.
pub(super) struct Left {
    pub(super) text: String,
    pub(super) form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// The whole of an input.
    Input,
    /// Words within a text.
    Words,
    /// A particular that has not changed.
    Particular,
    /// The path of a reference.
    Reference,
}

impl<'a> Rewriter<'a> {
    pub(super) fn new(particulars: &'a [Particular], topic: &'a BTreeSet<String>) -> Self {
        Rewriter { particulars, topic, renamed: Vec::new(), uses: Vec::new(), left: Vec::new() }
    }

    pub(super) fn nodes(&mut self, nodes: &[PlanNode]) -> Result<Vec<PlanNode>, Miss> {
        let lost: BTreeSet<String> = self.particulars.iter().flat_map(Particular::lost).collect();
        let stale = nodes.iter().zip(1..).filter(|(node, _)| !keywords(&node.id).is_disjoint(&lost));
        self.renamed =
            stale.map(|(node, place)| (node.id.clone(), format!("{}-{place}", node.target()).into())).collect();
        nodes.iter().map(|node| self.node(node)).collect()
    }

    fn node(&mut self, old: &PlanNode) -> Result<PlanNode, Miss> {
        let (mut node, mut flow) = (old.clone(), old.flow().clone());
        node.id = self.id(&old.id);
        node.after = old.after.iter().map(|id| self.id(id)).collect();
        node.with =
            old.with.iter().map(|(key, it)| Ok((key, self.value(key, &json!(it))?))).collect::<Result<_, _>>()?;
        flow.for_each = flow.for_each.map(|list| self.value("", &json!(list)).map(Template::from)).transpose()?;
        Ok(node.with_flow(flow))
    }

    fn id(&self, id: &StepId) -> StepId {
        self.renamed.iter().find(|(old, _)| old == id).map_or(id, |(_, new)| new).clone()
    }

    /// Takes and gives a template as it is written.
    fn value(&mut self, key: &str, value: &Value) -> Result<Value, Miss> {
        let is_literal = Template::from(value.clone()).expressions().next().is_none();
        let matching: Vec<_> = self.particulars.iter().filter(|it| is_literal && it.was(value)).collect();
        match value {
            _ if matching.iter().any(|it| it.has_changed()) => return self.input(key, value, &matching),
            Value::Array(items) => return items.iter().map(|item| self.value(key, item)).collect(),
            Value::Object(fields) => {
                let as_key = |it: &&Particular| it.old_text().is_some_and(|old| fields.contains_key(&*old));
                if let Some(particular) = self.particulars.iter().filter(|it| it.has_changed()).find(as_key) {
                    return Err(Miss::LeftOver(text(&particular.old).into_owned()));
                }
                return fields.iter().map(|(key, field)| Ok((key, self.value(key, field)?))).collect();
            }
            Value::Null => {}
            _ if !matching.is_empty() => self.leave(text(value), Form::Particular),
            Value::String(source) => return self.template(source).map(Value::from),
            Value::Bool(_) | Value::Number(_) => self.leave(text(value), Form::Input),
        }
        Ok(value.clone())
    }

    fn input(&mut self, key: &str, literal: &Value, matching: &[&'a Particular]) -> Result<Value, Miss> {
        let new = matching[0].in_place_of(literal);
        let is_agreed = matching.iter().all(|it| it.in_place_of(literal) == new);
        let is_meant = matching.iter().any(|it| !self.may_be_chance(it, key));
        let new = new.filter(|_| is_agreed && is_meant).ok_or_else(|| Miss::Ambiguous(text(literal).into_owned()))?;
        self.uses.extend(matching.iter().map(|&particular| Use { particular, key: Some(key.to_owned()) }));
        Ok(json!(Template::literal(&new)))
    }

    /// Whether an input may equal a small number by chance, as a `quantity` of 1 does in ticket 1, or a `priority`
    /// of 1 for one lid.
    fn may_be_chance(&self, particular: &Particular, key: &str) -> bool {
        let old = text(&particular.old);
        if number(&old).is_none() || old.len() > 3 {
            return false;
        }
        let is_foreign = |label: &str| label != key && keywords(label).is_disjoint(&keywords(key));
        let is_unlike = |label: &str| is_identifier(label, &particular.old) != is_identifier(key, &particular.old);
        let uses = self.uses.iter().filter(|it| it.particular.agrees_with(particular));
        let mut other_keys = uses.filter_map(|it| it.key.as_deref());
        let is_common = old.len() == 1 || particular.need == Need::Nothing;
        let is_called = |names: Words| words_of(key).iter().any(|word| names.has(word));
        let is_misplaced = match particular.origin {
            Origin::Fact => is_common && is_foreign(&particular.label),
            _ if !self.topic.is_disjoint(&keywords(key)) => false,
            _ if old.len() > 1 => is_called(CLASSES),
            _ => is_unlike(&particular.label) || !is_identifier(key, &particular.old) && !is_called(QUANTITIES),
        };
        is_misplaced || other_keys.any(|other| is_foreign(other) && (old.len() == 1 || is_unlike(other)))
    }

    fn template(&mut self, source: &str) -> Result<String, Miss> {
        let template = Template::from(source);
        let (mut rest, mut written) = (source, String::new());
        for expression in template.expressions() {
            let Some((before, after)) = rest.split_once(&format!("${{{expression}}}")) else { continue };
            written += &self.words(before, Form::Words)?;
            written += &format!("${{{}}}", self.reference(expression));
            rest = after;
        }
        let is_one_value = rest == source && !source.contains(char::is_whitespace);
        written += &self.words(rest, if is_one_value { Form::Input } else { Form::Words })?;
        // Only a definition is ever evaluated, so no new value may open an expression, or escape one.
        let marks = |text: &str| ["${", "$${"].map(|mark| text.matches(mark).count());
        if marks(&written) == marks(source) { Ok(written) } else { Err(Miss::Ambiguous(source.to_owned())) }
    }

    fn reference(&mut self, expression: &Expression) -> String {
        let Some((reference, step)) = expression.as_reference().and_then(|it| Some((it, it.step()?))) else {
            self.leave(expression.source(), Form::Reference);
            return expression.source().to_owned();
        };
        let (old, new) = (Segment::from(step), Segment::from(self.id(&step.into()).as_str()));
        reference.to_string().replacen(&old.to_string(), &new.to_string(), 1)
    }

    fn words(&mut self, words: &str, form: Form) -> Result<String, Miss> {
        let (mut written, mut from) = (String::new(), 0);
        let found = occurrences(words, self.particulars);
        for (at, old, matching) in found.iter().filter(|(.., matching)| matching.iter().any(|it| it.has_changed())) {
            let (new, end) = (text(&matching[0].new), at + old.len());
            let counts_other = number(old).is_some() && self.counts_other(&words[..*at], &words[end..], matching);
            if counts_other || !matching.iter().all(|it| it.agrees_with(matching[0])) {
                return Err(Miss::Ambiguous((*old).to_owned()));
            }
            self.leave(&words[from..*at], Form::Words);
            self.uses.extend(matching.iter().map(|&particular| Use { particular, key: None }));
            written.extend([&words[from..*at], &new]);
            from = end;
        }
        self.leave(&words[from..], if from == 0 { form } else { Form::Words });
        Ok(written + &words[from..])
    }

    /// Whether a number counts something of which the goal says nothing, as in "within 30 days" for order 30.
    fn counts_other(&self, before: &str, after: &str, matching: &[&Particular]) -> bool {
        let labels: BTreeSet<String> = matching.iter().flat_map(|it| keywords(&it.label)).collect();
        let is_known = |word: &String| self.topic.contains(word) || labels.contains(word);
        let previous = keywords(before.split_whitespace().next_back().unwrap_or_default());
        let next = keywords(after.strip_prefix([' ', '-']).and_then(|it| it.split(' ').next()).unwrap_or_default());
        !before.ends_with(['#', '$', '€', '£']) && !next.is_empty() && !previous.iter().chain(&next).any(is_known)
    }

    fn leave(&mut self, text: impl Into<String>, form: Form) {
        self.left.push(Left { text: text.into(), form });
    }
}

/// A text with each old value replaced.
pub(super) fn substitute(source: &str, particulars: &[Particular]) -> String {
    let (mut written, mut from) = (String::new(), 0);
    for (at, old, matching) in occurrences(source, particulars) {
        written.extend([&source[from..at], &text(&matching[0].new)]);
        from = at + old.len();
    }
    written + &source[from..]
}

/// Where old values stand in a text, each with the particulars that it could be. The longest wins.
fn occurrences<'t, 'a>(text: &'t str, particulars: &'a [Particular]) -> Vec<(usize, &'t str, Vec<&'a Particular>)> {
    let olds: Vec<_> = particulars.iter().filter_map(|it| Some((it, it.old_text()?))).collect();
    let mut places: Vec<_> = olds.iter().flat_map(|(_, old)| places(text, old)).collect();
    places.sort_by_key(|&(at, old)| (at, std::cmp::Reverse(old.len())));
    places.dedup_by(|(later, _), (at, old)| *later < *at + old.len());
    let having = |found: &str| olds.iter().filter(|(_, old)| old == found).map(|&(particular, _)| particular).collect();
    places.into_iter().map(|(at, old)| (at, old, having(old))).collect()
}

/// Where a value stands by itself: `12` does in `ORD-12`, but not in `120`, `12.50`, `2026-12-01` or `12@shop.example`.
pub(super) fn places<'t>(text: &'t str, value: &str) -> Vec<(usize, &'t str)> {
    fn runs_on(edge: Option<char>, mut beyond: impl Iterator<Item = char> + Clone) -> bool {
        let is_in_address =
            beyond.clone().take_while(|&c| c.is_alphanumeric() || "@.-_+".contains(c)).any(|c| c == '@');
        let is_digit = |c: Option<char>| c.is_some_and(|c| c.is_ascii_digit());
        match beyond.next() {
            Some('.' | ',' | ':' | '-' | '/') if is_digit(edge) && is_digit(beyond.next()) => true,
            next => is_in_address || next.is_some_and(char::is_alphanumeric),
        }
    }
    let stands = |&(at, _): &(usize, &str)| {
        !runs_on(value.chars().next(), text[..at].chars().rev())
            && !runs_on(value.chars().next_back(), text[at + value.len()..].chars())
    };
    text.match_indices(value).filter(stands).collect()
}

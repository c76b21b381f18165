//! Whether two texts say the same of other particulars. They are walked side by side, so order always counts.

use planwright_engine_api::stems;
use serde_json::Value;

use super::{
    english::{AFTER_A_NAME, GRAMMAR, PEOPLE, RANGES, RECORDS, WEIGHING},
    particular::{Need, Origin, Particular, is_prose, words_of},
    tokens::{Gap, Kind, Token, spelled, tokens},
};

/// Values that may stand for one another though they are plain words: an enum's members, or a fact then and now.
pub(super) type Choice = Vec<String>;

/// The most tokens that one of a [`Choice`] is looked for in.
const LONGEST_MEMBER: usize = 6;

/// Each part of `old` with its counterpart in `new`, or nothing if they differ in more than particulars.
pub(super) fn align(old: &str, new: &str, choices: &[Choice]) -> Option<Vec<Particular>> {
    let (old, new) = (tokens(old), tokens(new));
    let (mut old, mut new) = (Reader::new(&old), Reader::new(&new));
    let mut particulars = Vec::new();
    while !old.rest().is_empty() && !new.rest().is_empty() {
        let (was, is) = counterparts(&old, &new, choices)?;
        let is_said = old.rest()[0].kind == Kind::Quoted && (is_prose(&was.text) || is_prose(&is.text));
        let (then, now) = (Value::from(was.text), Value::from(is.text));
        let is_recased = then == now && was.length == 1 && is_recased(old.rest()[0].text, new.rest()[0].text);
        particulars.push(Particular {
            need: if is_recased { Need::Absence } else { Need::of(&then, &now) },
            old: then,
            new: now,
            label: old.label(),
            origin: if is_said { Origin::Prose } else { Origin::Wording },
            is_held: false,
        });
        (old.at, new.at) = (old.at + was.length, new.at + is.length);
    }
    (old.rest().is_empty() && new.rest().is_empty() && !particulars.is_empty()).then_some(particulars)
}

/// Whether a text leaves a choice to the model, as "the larger of" and "if" do.
pub(super) fn asks_to_weigh(text: &str) -> bool {
    tokens(text).iter().any(is_weighing)
}

fn counterparts(old: &Reader<'_>, new: &Reader<'_>, choices: &[Choice]) -> Option<(Span, Span)> {
    let (was, is) = (old.rest()[0], new.rest()[0]);
    if !was.gap.is_like(is.gap) {
        return None;
    }
    let members = choices.iter().find_map(|choice| old.member(choice).zip(new.member(choice)));
    let same_word = || old.has_word_of(new).then(|| (Span::word(was.text), Span::word(was.text)));
    members.or_else(|| match was.kind {
        kind if kind != is.kind => None,
        Kind::Word => old.name().zip(new.name()).or_else(same_word),
        Kind::Symbol => same_word(),
        Kind::Verbatim if was.text != is.text => None,
        Kind::Number | Kind::Negative | Kind::Code if was.text != is.text && old.is_reckoned_with() => None,
        Kind::Number | Kind::Negative | Kind::Code | Kind::Email | Kind::Quoted | Kind::Verbatim => {
            Some((Span::word(was.text), Span::word(is.text)))
        }
    })
}

/// The next tokens of a text, taken as one value.
struct Span {
    text: String,
    length: usize,
}

impl Span {
    fn word(text: &str) -> Self {
        Span { text: text.to_owned(), length: 1 }
    }
}

struct Reader<'a> {
    tokens: &'a [Token<'a>],
    at: usize,
    asks_to_weigh: bool,
}

impl<'a> Reader<'a> {
    fn new(tokens: &'a [Token<'a>]) -> Self {
        Reader { tokens, at: 0, asks_to_weigh: tokens.iter().any(is_weighing) }
    }

    fn rest(&self) -> &'a [Token<'a>] {
        &self.tokens[self.at..]
    }

    /// The two tokens before this one, or as many as there are.
    fn behind(&self) -> &'a [Token<'a>] {
        &self.tokens[self.at.saturating_sub(2)..self.at]
    }

    fn label(&self) -> String {
        spelled(self.behind())
    }

    /// Whether the model had to work with the next value, and not just pass it on: it is compared, or bounds a range.
    fn is_reckoned_with(&self) -> bool {
        let is_range = |tokens: &[Token<'_>]| {
            let is_bound = |token: &Token<'_>| matches!(token.kind, Kind::Number | Kind::Negative | Kind::Code);
            matches!(tokens, [from, word, to] if RANGES.has(word.text) && is_bound(from) && is_bound(to))
        };
        self.asks_to_weigh
            || self.tokens[self.at.saturating_sub(2)..].windows(3).take(self.behind().len() + 1).any(is_range)
    }

    /// The longest of `choice` that comes next, as the choice spells it. A sentence's first word is its verb.
    fn member(&self, choice: &Choice) -> Option<Span> {
        let rest = Some(self.rest()).filter(|rest| rest[0].gap != Gap::Stop)?;
        (1..=rest.len().min(LONGEST_MEMBER)).rev().find_map(|length| {
            let span = Some(&rest[..length]).filter(|span| span.iter().all(|token| token.kind != Kind::Symbol))?;
            let words = Some(words_of(&spelled(span))).filter(|words| !words.iter().all(|word| GRAMMAR.has(word)))?;
            let member = choice.iter().find(|member| words_of(member) == words)?;
            span.iter().any(is_content).then(|| Span { text: member.clone(), length })
        })
    }

    /// The proper name that comes next: words that begin with a capital, or one that is all capitals.
    fn name(&self) -> Option<Span> {
        let shouts = |token: &Token<'_>| token.text.len() > 1 && !token.text.contains(char::is_lowercase);
        let (first, others) = self.rest().split_first().filter(|(first, _)| is_name(first))?;
        let goes_on =
            |token: &&Token<'_>| is_name(token) && token.gap == Gap::Space && !shouts(token) && !shouts(first);
        let length = 1 + others.iter().take_while(goes_on).count();
        // Only the second word is looked at, since "Refund Ada's order" begins as "Ada Byron's order" does.
        let is_verb = first.gap == Gap::Stop && !others.first().is_some_and(|next| AFTER_A_NAME.has(next.text));
        (!is_verb).then(|| Span { text: spelled(&self.rest()[..length]), length })
    }

    /// Only the leading verb and what is counted may be inflected: "close the tickets" is not "close the ticket".
    fn has_word_of(&self, other: &Reader<'_>) -> bool {
        let (own, theirs) = (self.rest()[0], other.rest()[0]);
        let mut beside = self.behind().last().into_iter().chain(self.rest().get(1));
        let may_inflect = self.at == 0 || beside.any(|token| token.kind == Kind::Number);
        own.text.to_lowercase() == theirs.text.to_lowercase()
            || may_inflect && is_content(&own) && is_content(&theirs) && is_inflected(own.text, theirs.text)
    }
}

fn is_content(token: &Token<'_>) -> bool {
    token.kind == Kind::Word && !GRAMMAR.has(token.text)
}

fn is_weighing(token: &Token<'_>) -> bool {
    token.kind == Kind::Word && WEIGHING.has(token.text)
}

fn is_recased(one: &str, other: &str) -> bool {
    one != other && one.to_lowercase() == other.to_lowercase()
}

fn is_name(token: &Token<'_>) -> bool {
    let is_common = PEOPLE.has(token.text) || RECORDS.has(token.text);
    is_content(token) && token.text.starts_with(char::is_uppercase) && !is_common
}

/// Stems alone would also make `plan` of `plane`.
fn is_inflected(one: &str, other: &str) -> bool {
    let (one, other) = (one.to_lowercase(), other.to_lowercase());
    stems(&one) == stems(&other) && [one, other].iter().any(|word| word.ends_with('s') || word.ends_with("ing"))
}

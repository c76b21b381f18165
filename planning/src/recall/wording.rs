//! Whether two texts say the same of other particulars. They are walked side by side, so order always counts.

use planwright_engine_api::stems;

use super::{
    english::{AFTER_A_NAME, GRAMMAR, PEOPLE, RECORDS},
    particular::{Need, Origin, Particular, is_prose, words_of},
    tokens::{Gap, Kind, Token, spelled, tokens},
};

/// Values that may stand for one another though they are plain words: an enum's members, or a fact then and now.
pub(super) struct Choice {
    pub(super) members: Vec<String>,
    pub(super) need: Need,
}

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
        particulars.push(Particular {
            old: was.text.into(),
            new: is.text.into(),
            label: old.label(),
            origin: if is_said { Origin::Prose } else { Origin::Wording },
            need: if was.need == Need::Input { was.need } else { is.need },
            is_held: false,
        });
        (old.at, new.at) = (old.at + was.length, new.at + is.length);
    }
    (old.rest().is_empty() && new.rest().is_empty() && !particulars.is_empty()).then_some(particulars)
}

fn counterparts(old: &Reader<'_>, new: &Reader<'_>, choices: &[Choice]) -> Option<(Span, Span)> {
    let (was, is) = (old.rest()[0], new.rest()[0]);
    let members = choices.iter().find_map(|choice| old.member(choice).zip(new.member(choice)));
    let same_word = || old.has_word_of(new).then(|| (Span::word(was.text), Span::word(was.text)));
    members.or_else(|| match was.kind {
        kind if kind != is.kind => None,
        Kind::Word => old.name().zip(new.name()).or_else(same_word),
        Kind::Symbol => same_word(),
        Kind::Number | Kind::Negative | Kind::Code | Kind::Email | Kind::Quoted => {
            Some((Span::word(was.text), Span::word(is.text)))
        }
    })
}

/// The next tokens of a text, taken as one value.
struct Span {
    text: String,
    length: usize,
    need: Need,
}

impl Span {
    fn word(text: &str) -> Self {
        Span { text: text.to_owned(), length: 1, need: Need::Mention }
    }
}

struct Reader<'a> {
    tokens: &'a [Token<'a>],
    at: usize,
    /// Whether it is in title case or in capitals, where a capital is no sign of a name.
    is_headline: bool,
}

impl<'a> Reader<'a> {
    fn new(tokens: &'a [Token<'a>]) -> Self {
        let is_plain = |token: &Token<'_>| is_content(token) && token.text.starts_with(char::is_lowercase);
        Reader { tokens, at: 0, is_headline: !tokens.iter().any(is_plain) }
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

    /// The longest of `choice` that comes next, as the choice spells it. A sentence's first word is its verb.
    fn member(&self, choice: &Choice) -> Option<Span> {
        let rest = Some(self.rest()).filter(|rest| rest[0].gap != Gap::Stop)?;
        (1..=rest.len().min(LONGEST_MEMBER)).rev().find_map(|length| {
            let span = Some(&rest[..length]).filter(|span| span.iter().all(|token| token.kind != Kind::Symbol))?;
            let words = Some(words_of(&spelled(span))).filter(|words| !words.iter().all(|word| GRAMMAR.has(word)))?;
            let member = choice.members.iter().find(|member| words_of(member) == words)?;
            span.iter().any(is_content).then(|| Span { text: member.clone(), length, need: choice.need })
        })
    }

    /// The proper name that comes next: words that begin with a capital, or one that is all capitals.
    fn name(&self) -> Option<Span> {
        let shouts = |token: &Token<'_>| token.text.len() > 1 && !token.text.contains(char::is_lowercase);
        let (first, others) = self.rest().split_first().filter(|(first, _)| is_name(first))?;
        let goes_on =
            |token: &&Token<'_>| is_name(token) && token.gap == Gap::Space && !shouts(token) && !shouts(first);
        let length = 1 + others.iter().take_while(goes_on).count();
        let need = if first.gap == Gap::Stop {
            // Only the second word is looked at, since "Refund Ada's order" begins as "Ada Byron's order" does.
            others.first().filter(|next| AFTER_A_NAME.has(next.text)).map(|_| Need::Input)?
        } else {
            let next = self.rest().get(length);
            let is_numbered = next.is_some_and(|next| matches!(next.kind, Kind::Number | Kind::Code));
            let is_sole_object = self.tokens.len() == 2;
            let stands_out = !self.is_headline || self.tokens[self.at - 1].text.starts_with(char::is_lowercase);
            if (stands_out || is_sole_object) && !is_numbered && !shouts(first) { Need::Mention } else { Need::Input }
        };
        Some(Span { text: spelled(&self.rest()[..length]), length, need })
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

fn is_name(token: &Token<'_>) -> bool {
    let is_common = PEOPLE.has(token.text) || RECORDS.has(token.text);
    is_content(token) && token.text.starts_with(char::is_uppercase) && !is_common
}

/// Stems alone would also make `plan` of `plane`.
fn is_inflected(one: &str, other: &str) -> bool {
    let (one, other) = (one.to_lowercase(), other.to_lowercase());
    stems(&one) == stems(&other) && [one, other].iter().any(|word| word.ends_with('s') || word.ends_with("ing"))
}

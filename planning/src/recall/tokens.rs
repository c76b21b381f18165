//! A text as the tokens that bear on its meaning: without articles and politeness, and with punctuation as gaps.

use super::{
    english::{ARTICLES, CLOSINGS, OPENINGS},
    particular::number,
};

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub(super) text: &'a str,
    pub(super) kind: Kind,
    /// What parts it from the token before.
    pub(super) gap: Gap,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    Number,
    /// A number below zero, since to take away is not to give.
    Negative,
    /// Such as `A-17`, `2026-03-01`, `notes.txt` and `#sales`.
    Code,
    Email,
    /// All that is between two quotation marks.
    Quoted,
    /// Such as `../build` and `101,102`, in which each character counts and no value can be told.
    Verbatim,
    /// Such as `$`, `%`, `<`, `?` and `'s`.
    Symbol,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Gap {
    Space,
    /// A word that was left out.
    Omission,
    /// A comma, or a bracket.
    Comma,
    /// The beginning of a sentence.
    Stop,
}

impl Gap {
    /// Whether the two are the same punctuation: "No refund" is not "No, refund".
    pub(super) fn is_like(self, other: Gap) -> bool {
        self.max(Gap::Omission) == other.max(Gap::Omission)
    }
}

pub(super) fn tokens(text: &str) -> Vec<Token<'_>> {
    let mut kept: Vec<Token<'_>> = Vec::new();
    let mut gap = Gap::Space;
    for token in scan(text) {
        gap = gap.max(token.gap);
        // Within a sentence, `A` is the name of something.
        let is_article = ARTICLES.has(token.text) && (token.text != "A" || gap == Gap::Stop);
        if token.kind == Kind::Word && (is_article || token.text.eq_ignore_ascii_case("please")) {
            gap = gap.max(Gap::Omission);
        } else {
            kept.push(Token { gap: std::mem::replace(&mut gap, Gap::Space), ..token });
        }
    }
    without_courtesies(&kept)
}

fn without_courtesies<'a>(mut tokens: &[Token<'a>]) -> Vec<Token<'a>> {
    let says = |tokens: &[Token<'_>], phrase: &str| {
        tokens.iter().all(|token| token.kind == Kind::Word) && spelled(tokens).eq_ignore_ascii_case(phrase)
    };
    let count = tokens.len();
    while let Some(rest) = OPENINGS.iter().find_map(|phrase| {
        let (head, rest) = tokens.split_at_checked(phrase.split(' ').count())?;
        says(head, phrase).then_some(rest)
    }) {
        tokens = rest;
    }
    let is_polite = tokens.len() < count;
    let closed = CLOSINGS.iter().find_map(|phrase| {
        let (rest, tail) = tokens.split_at(tokens.len().checked_sub(phrase.split(' ').count())?);
        (says(tail, phrase) && tail[0].gap >= Gap::Comma).then_some(rest)
    });
    let mut tokens = closed.unwrap_or(tokens).to_vec();
    // "Could you refund it?" is a request, and "Refund it?" may be a question.
    tokens.pop_if(|last| is_polite && last.text == "?");
    if let Some(first) = tokens.first_mut() {
        first.gap = Gap::Stop;
    }
    tokens
}

/// The tokens as one phrase.
pub(super) fn spelled(tokens: &[Token<'_>]) -> String {
    Vec::from_iter(tokens.iter().map(|token| token.text)).join(" ")
}

fn scan(text: &str) -> Vec<Token<'_>> {
    let (mut found, mut gap, mut at) = (Vec::new(), Gap::Stop, 0);
    while let Some(first) = text[at..].chars().next() {
        let (rest, after) = (&text[at..], &text[at + first.len_utf8()..]);
        let is_apart = !text[..at].ends_with(char::is_alphanumeric);
        let begins_word = match first {
            '-' => is_apart && after.starts_with(|c: char| c.is_ascii_digit()),
            '#' | '@' => is_apart && after.starts_with(char::is_alphabetic),
            _ => first.is_alphanumeric(),
        };
        let (token, kind, rest) = if is_apart && let Some((inner, rest)) = quotation(first, after) {
            (inner, Kind::Quoted, rest)
        } else if !text[..at].ends_with(|c: char| !c.is_whitespace())
            && let Some(path) = path(rest)
        {
            (path, Kind::Verbatim, &rest[path.len()..])
        } else if begins_word {
            let (word, rest) = rest.split_at(word_length(rest));
            (word, kind_of(word), rest)
        } else if let Some(rest) = after_possessive(rest) {
            ("'s", Kind::Symbol, rest)
        } else if let Some(mark) = punctuation(first, after) {
            (gap, at) = (gap.max(mark), at + first.len_utf8());
            continue;
        } else {
            (&rest[..first.len_utf8()], Kind::Symbol, after)
        };
        found.push(Token { text: token, kind, gap });
        gap = if token == "?" { Gap::Stop } else { Gap::Space };
        at = text.len() - rest.len();
    }
    found
}

/// The path that a text begins with, without the mark that ends its clause. A URL is a code.
fn path(text: &str) -> Option<&str> {
    let word = text.split(char::is_whitespace).next()?;
    let bare = word.strip_suffix(['.', ',', ';', '!', '?']).filter(|it| it.ends_with(char::is_alphanumeric));
    (word.starts_with('.') || word.contains(['/', '\\']) && !word.contains("://")).then(|| bare.unwrap_or(word))
}

/// The gap that a mark makes, unless it means something, as in `!=`, `.5` and `-$5`.
fn punctuation(mark: char, after: &str) -> Option<Gap> {
    let is_last = after.chars().next().is_none_or(|next| next.is_whitespace() || ".!?)".contains(next));
    match mark {
        '.' | '!' | ':' | ';' if is_last => Some(Gap::Stop),
        '\n' | '—' => Some(Gap::Stop),
        ',' | '(' | ')' => Some(Gap::Comma),
        _ => (mark == '#' || mark.is_whitespace()).then_some(Gap::Space),
    }
}

/// A word goes on over the marks that codes, addresses and numbers have inside them.
fn word_length(text: &str) -> usize {
    let is_digit = |c: char| c.is_ascii_digit();
    let ends_word = |&(at, c): &(usize, char)| {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        let goes_on = match c {
            ',' => before.ends_with(is_digit) && after.chars().take_while(char::is_ascii_digit).count() == 3,
            ':' => after.starts_with("//") || before.ends_with(is_digit) && after.starts_with(is_digit),
            '\'' | '’' => after.starts_with(char::is_alphabetic) && after_possessive(&text[at..]).is_none(),
            '-' | '_' | '.' | '@' | '/' | '+' => after.trim_start_matches('/').starts_with(char::is_alphanumeric),
            _ => c.is_alphanumeric(),
        };
        !goes_on
    };
    text.char_indices().skip(1).find(ends_word).map_or(text.len(), |(at, _)| at)
}

fn kind_of(word: &str) -> Kind {
    match number(word) {
        Some(_) if word.starts_with('-') => Kind::Negative,
        Some(_) => Kind::Number,
        None if word.contains(',') => Kind::Verbatim,
        None if word.find('@').is_some_and(|at| at > 0) => Kind::Email,
        // In a script that has no spaces, a whole sentence would pass for a code.
        None if word.is_ascii() && word.contains(|c: char| c.is_ascii_digit() || ".#@".contains(c)) => Kind::Code,
        None => Kind::Word,
    }
}

/// What a mark quotes, and what follows the quotation.
fn quotation(mark: char, after: &str) -> Option<(&str, &str)> {
    let close = match mark {
        '"' | '\'' | '`' => mark,
        '“' => '”',
        '‘' => '’',
        '«' => '»',
        _ => return None,
    };
    let mut ends = after.match_indices(close).map(|(at, close)| (&after[..at], &after[at + close.len()..]));
    ends.find(|(_, rest)| !rest.starts_with(char::is_alphanumeric))
}

fn after_possessive(text: &str) -> Option<&str> {
    text.strip_prefix(['\'', '’'])?.strip_prefix('s').filter(|rest| !rest.starts_with(char::is_alphanumeric))
}

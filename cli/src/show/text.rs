//! Words and values from tools and models, made fit for a terminal. All such text passes through here.

use std::{borrow::Cow, time::Duration};

use serde::Serialize;

const STAND_IN: char = char::REPLACEMENT_CHARACTER;

/// Text without colour codes, and with a visible stand-in for whatever else could steer a terminal.
pub(crate) fn printable(text: &str) -> String {
    Sieve::default().pass(text)
}

pub(crate) fn one_line(text: &str) -> String {
    printable(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Makes text [`printable`] as it comes, however it is cut into chunks.
#[derive(Clone, Copy, Default)]
pub(crate) enum Sieve {
    #[default]
    Text,
    AfterReturn,
    AfterEscape,
    InSequence,
}

impl Sieve {
    pub(crate) fn pass(&mut self, chunk: &str) -> String {
        let mut passed = String::with_capacity(chunk.len());
        for character in chunk.chars() {
            *self = match (*self, character) {
                (Sieve::AfterEscape, '[') | (Sieve::InSequence, ' '..='?') => Sieve::InSequence,
                (Sieve::InSequence, '@'..='~') => Sieve::Text,
                (Sieve::Text | Sieve::InSequence, _) | (Sieve::AfterReturn, '\n') => {
                    Sieve::take(character, &mut passed)
                }
                (Sieve::AfterReturn | Sieve::AfterEscape, _) => {
                    passed.push(STAND_IN);
                    Sieve::take(character, &mut passed)
                }
            };
        }
        passed
    }

    fn take(character: char, passed: &mut String) -> Sieve {
        match character {
            '\r' => return Sieve::AfterReturn,
            '\x1b' => return Sieve::AfterEscape,
            _ if steers(character) => passed.push(STAND_IN),
            _ => passed.push(character),
        }
        Sieve::Text
    }
}

/// Control codes, and the characters that break a line or reorder the text around them.
fn steers(character: char) -> bool {
    let is_control = character.is_control() && !matches!(character, '\n' | '\t');
    is_control || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Characters with no shape, in which a value could hide from whoever approves it.
fn hides(character: char) -> bool {
    matches!(character, '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{206f}' | '\u{feff}')
        || ('\u{e0000}'..='\u{e01ef}').contains(&character)
}

pub(crate) fn json_line(value: &impl Serialize) -> String {
    escape_json(&serde_json::to_string(value).expect("what is shown has only text for keys"))
}

pub(crate) fn pretty_json(value: &impl Serialize) -> String {
    escape_json(&serde_json::to_string_pretty(value).expect("what is shown has only text for keys"))
}

/// The same value, with escapes for what JSON would leave raw. Such characters occur only inside its strings.
pub(crate) fn escape_json(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        match steers(character) || hides(character) {
            true => escaped.extend(character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}"))),
            false => escaped.push(character),
        }
    }
    escaped
}

/// A `planwright` command, quoted for a shell.
pub(crate) fn command_line<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    let quoted = |word: &str| {
        let word = word.replace(|character: char| character.is_control() || steers(character), "\u{fffd}");
        shlex::try_quote(&word).map(Cow::into_owned).unwrap_or(word)
    };
    ["planwright"].into_iter().chain(words).map(quoted).collect::<Vec<_>>().join(" ")
}

/// As in `1 token` and `2 tokens`.
pub(crate) fn counted(count: impl ToString, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

pub(crate) fn brief(time: Duration) -> String {
    match time.as_secs() {
        0 => format!("{}ms", time.as_millis()),
        1..60 => format!("{:.1}s", time.as_secs_f64()),
        seconds @ 60..3600 => format!("{}m{:02}s", seconds / 60, seconds % 60),
        seconds => format!("{}h{:02}m", seconds / 3600, seconds / 60 % 60),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOSTILE: &str = "a\x1b[1;31mb\x1b]0;c\x07d\r\ne\rf\u{9b}2J\u{202e}g\x1b\x1b[2Jh\x7f\u{e0041}";

    #[test]
    fn it_makes_no_difference_where_a_stream_is_cut() {
        let whole = printable(HOSTILE);
        assert_eq!(whole, "ab�]0;c�d\ne�f�2J�g�h�\u{e0041}");
        for (cut, _) in HOSTILE.char_indices() {
            let mut sieve = Sieve::default();
            assert_eq!(sieve.pass(&HOSTILE[..cut]) + &sieve.pass(&HOSTILE[cut..]), whole);
        }
    }

    #[test]
    fn escaped_json_is_the_same_value() {
        let json = json_line(&HOSTILE);
        assert!(json.chars().all(|character| character.is_ascii_graphic()), "{json:?}");
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), HOSTILE);
    }
}

//! The words by which a text is found.

use std::collections::BTreeSet;

/// English words that say nothing of what a text is about, as [`stems`] leaves them.
const IDLE: &[&str] = &[
    "a", "an", "and", "are", "as", "at", "be", "been", "but", "by", "did", "do", "for", "from", "had", "has", "hav",
    "he", "her", "his", "i", "if", "in", "is", "it", "its", "me", "my", "of", "on", "or", "our", "s", "she", "so",
    "that", "the", "their", "them", "then", "thi", "to", "was", "we", "wer", "which", "will", "with", "you", "your",
];

/// The different [`stems`] of a text, without those of words such as "the" and "of".
///
/// Memory stores index notes by these, so a change here is a change to a stored format.
pub fn keywords(text: &str) -> BTreeSet<String> {
    stems(text).into_iter().filter(|stem| !IDLE.contains(&stem.as_str())).collect()
}

/// The stems of a text's words, with `camelCase`, `HTTPServer` and `snake_case` taken apart.
#[doc(hidden)]
pub fn stems(text: &str) -> Vec<String> {
    let letters: Vec<char> = text.chars().collect();
    let mut spaced = String::with_capacity(text.len());
    for (at, &letter) in letters.iter().enumerate() {
        let before = at.checked_sub(1).map(|before| letters[before]);
        let hump = before.is_some_and(char::is_lowercase) || letters.get(at + 1).is_some_and(|it| it.is_lowercase());
        if letter.is_uppercase() && hump {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase());
    }
    spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(stem).collect()
}

/// Enough to bring `invoices` to `invoice`, `queries` to `query` and `booking` to `book`.
fn stem(word: &str) -> String {
    let without = |word: &str, endings: &[&str]| {
        let stem = endings.iter().find_map(|ending| word.strip_suffix(ending).filter(|stem| stem.len() >= 3));
        stem.unwrap_or(word).to_owned()
    };
    let singular = if word.ends_with("ss") { word.to_owned() } else { without(word, &["s"]) };
    without(&singular, &["ing", "ied", "ed", "ie", "e", "y"])
}

//! Keeps secrets out of errors, which are stored and shown.

use std::cmp::Reverse;

const MASK: &str = "[redacted]";
/// What every adapter puts where it has cut a text short.
const CUT: &str = "…";

/// What must not be repeated, even if a program or a server echoes it.
pub(crate) struct Secrets(Vec<String>);

impl Secrets {
    pub(crate) fn hide(&self, text: &str) -> String {
        let text = self.0.iter().fold(text.to_owned(), |text, secret| redact(&text, secret));
        let mut parts: Vec<String> = text.split(CUT).map(str::to_owned).collect();
        // A cut may have left the beginning of a secret before it, or the end of one after it.
        for cut in 1..parts.len() {
            let without_front = self.halves().filter_map(|(front, _)| parts[cut - 1].strip_suffix(front));
            if let Some(kept) = without_front.min_by_key(|kept| kept.len()) {
                parts[cut - 1] = format!("{kept}{MASK}");
            }
            let without_back = self.halves().filter_map(|(_, back)| parts[cut].strip_prefix(back));
            if let Some(kept) = without_back.min_by_key(|kept| kept.len()) {
                parts[cut] = format!("{MASK}{kept}");
            }
        }
        parts.join(CUT)
    }

    /// Every way to cut one in two.
    fn halves(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().flat_map(|secret| secret.char_indices().skip(1).map(|(at, _)| secret.split_at(at)))
    }
}

impl FromIterator<String> for Secrets {
    fn from_iter<I: IntoIterator<Item = String>>(secrets: I) -> Self {
        let mut secrets: Vec<_> = secrets.into_iter().filter(|secret| !secret.trim().is_empty()).collect();
        // Longest first, since one may hold another.
        secrets.sort_by_key(|secret| Reverse(secret.len()));
        secrets.dedup();
        Secrets(secrets)
    }
}

/// A very short secret is taken out only where it stands alone: it may be a part of any word by chance.
fn redact(text: &str, secret: &str) -> String {
    const UNMISTAKABLE: usize = 6;
    let (mut clean, mut copied) = (String::new(), 0);
    for (start, _) in text.match_indices(secret) {
        let end = start + secret.len();
        let in_word = text[..start].ends_with(char::is_alphanumeric) || text[end..].starts_with(char::is_alphanumeric);
        if secret.len() >= UNMISTAKABLE || !in_word {
            clean.extend([&text[copied..start], MASK]);
            copied = end;
        }
    }
    clean + &text[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_secret_spoils_no_words() {
        assert_eq!(redact("unknown key `k`", "k"), "unknown key `[redacted]`");
        assert_eq!(redact("Bearer%20sk-private", "sk-private"), "Bearer%20[redacted]");
    }

    #[test]
    fn a_cut_leaves_no_part_of_a_secret() {
        let secrets = Secrets::from_iter(["sk-private-sk".to_owned()]);
        assert_eq!(secrets.hide("…vate-sk, then sk-private-s…"), "…[redacted], then [redacted]…");
        assert_eq!(secrets.hide("…and so on…"), "…and so on…");
    }
}

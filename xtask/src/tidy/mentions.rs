//! The names that Rust source mentions. Tokens, unlike a syntax tree, show what is inside a macro call too.

use std::fmt;

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

/// A keyword or a path. A grouped import makes one for each of its leaves.
pub(super) struct Mention {
    /// A macro's name ends in `!`, and that of a method that is called begins with `.`.
    pub(super) segments: Vec<String>,
    pub(super) line: usize,
    /// How many `mod NAME { … }` blocks are around it.
    pub(super) nesting: usize,
}

pub(super) fn mentions(source: TokenStream) -> Vec<Mention> {
    let mut found = Vec::new();
    collect(source, &[], 0, &mut found);
    found
}

/// `prefix` is the path before the braces, when `stream` is the inside of a grouped import.
fn collect(stream: TokenStream, prefix: &[String], nesting: usize, found: &mut Vec<Mention>) {
    let tokens = Vec::from_iter(stream);
    let mut path = prefix.to_vec();
    for (index, token) in tokens.iter().enumerate() {
        let (before, after) = (&tokens[..index], &tokens[index + 1..]);
        let segment = match token {
            TokenTree::Ident(name) if is_macro_call(after) => format!("{name}!"),
            TokenTree::Ident(name) if is_method_call(before, after) => format!(".{name}"),
            TokenTree::Ident(name) => name.to_string(),
            TokenTree::Punct(_) if is(token, '*') && !path.is_empty() => "*".to_owned(),
            TokenTree::Punct(_) if is(token, ':') => continue,
            TokenTree::Group(group) => {
                let is_module = matches!(before, [.., TokenTree::Ident(keyword), _] if keyword == "mod");
                collect(group.stream(), &path, nesting + usize::from(is_module), found);
                path = prefix.to_vec();
                continue;
            }
            TokenTree::Punct(_) | TokenTree::Literal(_) => continue,
        };
        path.push(segment);
        if !path_goes_on(after) {
            let segments = std::mem::replace(&mut path, prefix.to_vec());
            found.push(Mention { segments, line: token.span().start().line, nesting });
        }
    }
}

/// A turbofish ends a path, and so does the single colon of `field: Type`.
fn path_goes_on(after: &[TokenTree]) -> bool {
    matches!(after, [TokenTree::Punct(first), second, next, ..]
        if first.as_char() == ':' && first.spacing() == Spacing::Joint && is(second, ':') && !is(next, '<'))
}

fn is_macro_call(after: &[TokenTree]) -> bool {
    matches!(after, [bang, TokenTree::Group(_), ..] if is(bang, '!'))
}

fn is_method_call(before: &[TokenTree], after: &[TokenTree]) -> bool {
    before.last().is_some_and(|dot| is(dot, '.'))
        && matches!(after, [TokenTree::Group(arguments), ..] if arguments.delimiter() == Delimiter::Parenthesis)
}

fn is(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}

impl Mention {
    /// Whether the segments of `path` are among its own, one after another.
    pub(super) fn includes(&self, path: &str) -> bool {
        let wanted: Vec<_> = path.split("::").collect();
        self.segments.windows(wanted.len()).any(|window| window == wanted)
    }
}

impl fmt::Display for Mention {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.segments.join("::"))
    }
}

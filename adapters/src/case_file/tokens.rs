//! The text as a flat run of tokens, whether it is YAML or JSON.
//!
//! Neither goes through serde, which would lose how a scalar was written and stop at the first duplicate key.

use std::iter;

use granit_parser::{Event, Parser, ScalarStyle, Tag};
use serde::de::IgnoredAny;

use super::{diagnostic::Finding, scalar::Scalar, source::Source, syntax, tree::Span};

pub(super) struct Token {
    pub(super) shape: Shape,
    pub(super) span: Span,
    pub(super) anchor: Option<usize>,
    /// A tag that is not one of YAML's own, as written.
    pub(super) tag: Option<String>,
}

pub(super) enum Shape {
    Scalar(Scalar),
    Alias(usize),
    List,
    Map,
    /// Closes the innermost list or map.
    End,
}

/// A consumer must stop at the first error.
pub(super) type Tokens<'a> = Box<dyn Iterator<Item = Result<Token, Finding>> + 'a>;

pub(super) fn tokens(source: &Source) -> Result<Tokens<'_>, Finding> {
    let text = &source.text;
    if let Some(at) = text.find('\0') {
        return Err(syntax::nul(at));
    }
    if let Some(code) = text.trim_start().strip_prefix("```") {
        return Err(syntax::fence(text.len() - code.len() - "```".len()));
    }
    match serde_json::from_str(text) {
        Ok(IgnoredAny) => Ok(Box::new(json(text))),
        Err(error) if source.is_json && !text.trim().is_empty() => Err(syntax::explain_json(&error, text, 0)),
        Err(_) => Ok(Box::new(yaml(text))),
    }
}

fn yaml(text: &str) -> impl Iterator<Item = Result<Token, Finding>> {
    Parser::new_from_str(text).filter_map(|event| match event {
        Ok((Event::Scalar { style: ScalarStyle::Plain { .. }, .. }, span))
            if let Some(finding) = span.byte_range().and_then(|range| syntax::false_space(text, range)) =>
        {
            Some(Err(finding))
        }
        Ok((event, span)) => Some(Ok(Token {
            shape: shape(&event)?,
            span: span.byte_range().unwrap_or_default().into(),
            anchor: event.anchor_id(),
            tag: event.tag().filter(|tag| tag.is_custom()).map(Tag::original),
        })),
        Err(error) => Some(Err(syntax::explain_yaml(&error, text))),
    })
}

fn shape(event: &Event<'_>) -> Option<Shape> {
    Some(match event {
        Event::Scalar { value, style, .. } => {
            let is_text = event.tag().and_then(Tag::core_suffix) == Some("str");
            // The parser spells a value that was left out as `~`.
            let text = if matches!(style, ScalarStyle::Plain { implicit: true, .. }) { "" } else { value };
            Shape::Scalar(Scalar { text: text.into(), plain: matches!(style, ScalarStyle::Plain { .. }) && !is_text })
        }
        Event::Alias { anchor_id, .. } => Shape::Alias(*anchor_id),
        Event::SequenceStart { .. } => Shape::List,
        Event::MappingStart { .. } => Shape::Map,
        Event::SequenceEnd { .. } | Event::MappingEnd { .. } => Shape::End,
        _ => return None,
    })
}

/// Splits text that is known to be well-formed JSON. The YAML parser would refuse some: a DEL in a string, a long key.
fn json(text: &str) -> impl Iterator<Item = Result<Token, Finding>> {
    let is_filler = |c: char| c.is_ascii_whitespace() || matches!(c, ',' | ':');
    let mut end = 0;
    iter::from_fn(move || {
        let rest = text[end..].trim_start_matches(is_filler);
        let start = text.len() - rest.len();
        let (shape, length) = match rest.bytes().next()? {
            b'[' => (Shape::List, 1),
            b'{' => (Shape::Map, 1),
            b']' | b'}' => (Shape::End, 1),
            b'"' => {
                let mut strings = serde_json::Deserializer::from_str(rest).into_iter::<String>();
                match strings.next()? {
                    Ok(text) => (Shape::Scalar(Scalar { text: text.into(), plain: false }), strings.byte_offset()),
                    Err(error) => return Some(Err(syntax::explain_json(&error, text, start))),
                }
            }
            _ => {
                let word = rest.split(|c| is_filler(c) || matches!(c, ']' | '}')).next()?;
                (Shape::Scalar(Scalar { text: word.into(), plain: true }), word.len())
            }
        };
        end = start + length;
        Some(Ok(Token { shape, span: Span { start, end }, anchor: None, tag: None }))
    })
}

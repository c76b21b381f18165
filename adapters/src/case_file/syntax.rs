//! Syntax errors, in the words of someone who writes case files.

use std::ops::Range;

use granit_parser::{ErrorKind, ScanError};
use planwright_engine_api::{MAX_VALUE_DEPTH, ProblemCode};

use super::{diagnostic::Finding, tree::Span};

const INDENT: &str = "line up the keys of one map, and the `-` of one list, in one column";

pub(super) fn explain_yaml(error: &ScanError, text: &str) -> Finding {
    use ErrorKind::*;
    let at = text.floor_char_boundary(error.marker().byte_offset().unwrap_or_default());
    // A key that such a space has spoilt may run on into the next line before the parser stumbles.
    let two_lines = text[..at].rmatch_indices('\n').nth(1).map_or(0, |(newline, _)| newline + 1)
        ..text[at..].find('\n').map_or(text.len(), |newline| at + newline);
    if let Some(finding) = false_space(text, two_lines) {
        return finding;
    }
    if let Some(expression) = unquoted_expression(error.kind(), text, at) {
        let hint = format!("put the whole value in quotes, as in `'{}'`", &text[expression.start..expression.end]);
        return syntax(expression, "inside `{ … }` or `[ … ]`, YAML takes the `{` of `${…}` for its own", &hint);
    }
    let (message, hint) = match error.kind() {
        RecursionLimitExceeded => return too_deep(Span::at(at)),
        TabNotAllowed | TabInBlockIndentation | TabAtBlockScalarStart | TabInIndentation | TabInPlainScalar => {
            ("YAML does not allow a tab here".into(), "indent with spaces")
        }
        UnclosedQuotedScalar | DocumentIndicatorInQuotedScalar | InvalidQuotedScalarIndent => {
            ("a quote is never closed".into(), "add the closing quote")
        }
        UnclosedFlowCollection { open } => (format!("this `{open}` is never closed"), "add the closing bracket"),
        MismatchedFlowCollectionEnd { open, close } => {
            (format!("a `{open}` is closed by a `{close}`"), "make the brackets match")
        }
        ExpectedFlowMappingSeparator => {
            ("expected `,` or `}`".into(), "put quotes around text that has `:,[]{}` in it")
        }
        ExpectedFlowSequenceSeparator => {
            ("expected `,` or `]`".into(), "put quotes around text that has `:,[]{}` in it")
        }
        MappingValueNotAllowed | InvalidColonPlacement => (
            "a `:` cannot start a value here".into(),
            "put quotes around text that has `: ` in it; if this is a key, check its indentation, and the `: ` above it",
        ),
        SimpleKeyExpected => ("expected a key and a `:`".into(), "write `key: value`, with a space after the `:`"),
        ExpectedBlockMappingKey | ExpectedBlockSequenceEntry | InvalidIndentation | ExpectedDocumentStart => {
            ("this does not fit with the lines above it".into(), INDENT)
        }
        InvalidTrailingSingleQuotedScalar | InvalidTrailingDoubleQuotedScalar => {
            ("the value goes on after its closing quote".into(), "put the other kind of quotes around all of it")
        }
        UnknownQuotedScalarEscape | InvalidQuotedScalarHexEscape => {
            ("this text has a `\\` that starts no known escape".into(), "write `\\\\`, or use single quotes")
        }
        InvalidLowSurrogateHexEscape | InvalidLowSurrogate | MissingLowSurrogate | UnpairedLowSurrogate => {
            ("this text has half of a surrogate pair".into(), "write both `\\u` escapes, or the character itself")
        }
        UnknownAnchor => (
            "this alias names no anchor above it".into(),
            "mark a value with `&name` first, or put quotes around text that starts with `*`",
        ),
        _ => (format!("this is not valid YAML: {}", error.info()), "check the indentation, quotes and brackets"),
    };
    syntax(Span::at(at), &message, hint)
}

/// The error's line and column count from the byte `from`.
pub(super) fn explain_json(error: &serde_json::Error, text: &str, from: usize) -> Finding {
    let lines: usize = text[from..].split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let at = text.floor_char_boundary((from + lines + error.column()).saturating_sub(1));
    let error = error.to_string();
    let reason = error.rsplit_once(" at line ").map_or(error.as_str(), |(reason, _)| reason);
    let reason = reason.replace("EOF while parsing", "it ends inside").replace("ident", "`true`, `false` or `null`");
    let hint = match reason.contains("escape") {
        true => "write `\\\\` for a backslash, and both halves of a surrogate pair",
        false => "JSON needs double quotes around keys and text, and allows no comments or trailing commas",
    };
    syntax(Span::at(at), &format!("this is not valid JSON: {reason}"), hint)
}

/// A character of unquoted text that is not what it seems, as web pages and word processors write them: one that cannot
/// be seen, or one that looks like a space where YAML would heed a real one.
pub(super) fn false_space(text: &str, range: Range<usize>) -> Option<Finding> {
    let within = text.get(range.clone()).filter(|within| !within.is_ascii())?;
    within.char_indices().find_map(|(at, c)| {
        let is_heeded = || {
            let before = within[..at].rsplit('\n').next().unwrap_or_default();
            let after = within[at..].split('\n').next().unwrap_or_default().trim_start();
            before.ends_with(':')
                || before.trim_start_matches([' ', '-']).is_empty()
                || after.is_empty()
                || after.starts_with('#')
        };
        let (what, hint) = match c {
            '\u{200b}' | '\u{2060}' | '\u{feff}' => ("there is an invisible character here", "delete it"),
            _ if c.is_whitespace() && !c.is_ascii() && is_heeded() => {
                ("this only looks like a space", "type a plain space here, or put quotes around the text")
            }
            _ => return None,
        };
        let (start, message) =
            (range.start + at, format!("{what}: it is U+{:04X}, which YAML takes for text", u32::from(c)));
        Some(syntax((start..start + c.len_utf8()).into(), &message, hint))
    })
}

pub(super) fn fence(at: usize) -> Finding {
    syntax(Span::at(at), "this is a Markdown code fence", "remove the lines of backticks above and below the text")
}

/// Most often this is UTF-16 with no byte-order mark.
pub(super) fn nul(at: usize) -> Finding {
    syntax(Span::at(at), "text cannot have a NUL character in it", "save the file as UTF-8")
}

pub(super) fn unbalanced(span: Span) -> Finding {
    syntax(span, "the brackets do not balance here", "make the brackets match")
}

pub(super) fn empty() -> Finding {
    syntax(
        Span::at(0),
        "there is nothing to read: it is empty",
        r#"write a map of keys and values, such as `{"name": "hello"}`"#,
    )
}

pub(super) fn too_deep(span: Span) -> Finding {
    let message = format!("lists and maps nest deeper than the limit of {MAX_VALUE_DEPTH} levels");
    syntax(span, &message, "flatten the value, or give it as text")
}

fn syntax(span: Span, message: &str, hint: &str) -> Finding {
    Finding::new(ProblemCode::Syntax, span, message, hint)
}

/// The `${…}` that the parser stumbled on or in, if it has no quotes around it and may be inside brackets.
fn unquoted_expression(kind: &ErrorKind, text: &str, at: usize) -> Option<Span> {
    let line = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
    let start = line + text[line..text.ceil_char_boundary(at + 1)].rfind("${")?;
    let before = &text[line..start];
    let quoted = ['"', '\''].into_iter().any(|quote| before.matches(quote).count() % 2 == 1);
    let bracketed = before.matches(['{', '[']).count() > before.matches(['}', ']']).count()
        || matches!(kind, ErrorKind::ExpectedFlowMappingSeparator | ErrorKind::ExpectedFlowSequenceSeparator);
    let length = text[start..].split('\n').next()?.find('}').map_or("${".len(), |brace| brace + 1);
    (bracketed && !quoted).then(|| (start..start + length).into())
}

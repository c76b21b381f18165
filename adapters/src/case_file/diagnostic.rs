//! Problems with their places, as data and as a person reads them.

use std::{collections::HashSet, error::Error, fmt, ops::Range};

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};
use planwright_engine_api::{Problem, ProblemCode};
use serde::Serialize;

use super::{source::Source, tree::Span};

/// Why a file was not loaded: one [`Diagnostic`] or more. It displays as [`LoadError::render`] without colour.
#[derive(Clone, PartialEq)]
pub struct LoadError {
    diagnostics: Vec<Diagnostic>,
}

/// One problem, and where it is. A file that cannot be read at all has its problem at line 1, column 1.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The sort of problem.
    pub code: ProblemCode,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub hint: String,
    /// The path as it was given, or `--input`.
    pub file: String,
    /// The line, from 1.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
    #[serde(skip)]
    excerpt: Option<Excerpt>,
    #[serde(skip)]
    severity: Severity,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Severity {
    Error,
    Warning,
}

/// A problem whose place is still a range of bytes.
#[derive(Clone)]
pub(super) struct Finding {
    code: ProblemCode,
    span: Span,
    message: String,
    hint: String,
}

/// The part of a line that is shown, and the bytes of it that are underlined.
#[derive(Clone, Debug, PartialEq)]
struct Excerpt {
    text: String,
    underlined: Range<usize>,
}

impl LoadError {
    /// The problems, in the order of their places.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// Each problem with its line of the file and its hint, as a compiler shows them. There is no final newline.
    pub fn render(&self, colour: bool) -> String {
        self.diagnostics.iter().map(|diagnostic| diagnostic.render(colour)).collect::<Vec<_>>().join("\n\n")
    }

    pub(super) fn new(source: &Source, findings: Vec<Finding>) -> LoadError {
        LoadError { diagnostics: Diagnostic::all(source, findings, Severity::Error) }
    }

    /// Fails with the problems of a file, if it has any, and then with those of other files.
    pub(super) fn with_others<T>(own: Result<T, LoadError>, others: Vec<Diagnostic>) -> Result<T, LoadError> {
        match own {
            Ok(sound) if others.is_empty() => Ok(sound),
            Ok(_) => Err(LoadError { diagnostics: others }),
            Err(LoadError { diagnostics }) => Err(LoadError { diagnostics: [diagnostics, others].concat() }),
        }
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

/// The same as `Display`, since this is what `unwrap` and a failing `main` print.
impl fmt::Debug for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error for LoadError {}

impl Diagnostic {
    /// The problem with its line of the file and its hint, as a compiler shows them. There is no final newline.
    pub fn render(&self, colour: bool) -> String {
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() }.term_width(usize::MAX / 2);
        let level = if self.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let Diagnostic { file, line, column, .. } = self;
        let title = level.primary_title(printable(&self.message));
        let help = Level::HELP.message(printable(&self.hint));
        let Some(Excerpt { text, underlined }) = &self.excerpt else {
            return renderer.render(&[title.element(Origin::path(file)).element(help)]);
        };
        let mark = AnnotationKind::Primary.span(underlined.clone());
        let snippet = Snippet::source(text).path(file).line_start(*line).annotation(mark);
        let rendered = renderer.render(&[title.element(snippet).element(help)]);
        // The renderer counts columns in the excerpt, which may have been cropped.
        let counted = text[..underlined.start].chars().count() + 1;
        rendered.replacen(&format!(":{line}:{counted}\n"), &format!(":{line}:{column}\n"), 1)
    }

    pub(super) fn all(source: &Source, mut findings: Vec<Finding>, severity: Severity) -> Vec<Diagnostic> {
        // A fault under an anchor is met again at each of its aliases.
        let mut seen = HashSet::new();
        findings.retain(|finding| seen.insert((finding.span, finding.message.clone())));
        findings.sort_by_key(|finding| finding.span.start);

        // Counting on from the last place keeps this linear, even in a file of one line.
        let text = &source.text;
        let (mut reached, mut line, mut column) = (0, 1, 1);
        let diagnostics = findings.into_iter().map(|Finding { code, span, message, hint }| {
            let start = text.floor_char_boundary(span.start);
            for character in text[reached..start].chars() {
                (line, column) = if character == '\n' { (line + 1, 1) } else { (line, column + 1) };
            }
            reached = start;
            let excerpt = (!text.is_empty()).then(|| Excerpt::new(text, start, span.end));
            Diagnostic { code, message, hint, file: source.name.clone(), line, column, excerpt, severity }
        });
        diagnostics.collect()
    }
}

/// Messages quote the file, which may hold anything: a line break, an escape code, a megabyte.
fn printable(text: &str) -> String {
    const END: usize = 200;
    let (head, tail) = (text.floor_char_boundary(END), text.ceil_char_boundary(text.len().saturating_sub(END)));
    let text = if head + END < tail { format!("{} … {}", &text[..head], &text[tail..]) } else { text.to_owned() };
    text.replace(steers_a_terminal, " ")
}

/// Control codes, and the characters that reorder the text around them.
fn steers_a_terminal(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

impl Finding {
    pub(super) fn new(code: ProblemCode, span: Span, message: impl Into<String>, hint: impl Into<String>) -> Finding {
        Finding { code, span, message: message.into(), hint: hint.into() }
    }

    pub(super) fn of(problem: Problem, span: Span) -> Finding {
        let hint = problem.hint.unwrap_or_else(|| "change or remove it".to_owned());
        Finding::new(problem.code, span, problem.message, hint)
    }
}

impl Excerpt {
    /// How many characters are shown on either side of the start.
    const REACH: usize = 80;

    fn new(text: &str, start: usize, end: usize) -> Excerpt {
        let width = |characters: &mut dyn Iterator<Item = char>| -> usize {
            characters.take_while(|&c| c != '\n').take(Self::REACH).map(char::len_utf8).sum()
        };
        let (from, to) = (start - width(&mut text[..start].chars().rev()), start + width(&mut text[start..].chars()));
        let dots = |next: Option<char>| if next.is_some_and(|c| c != '\n') { "..." } else { "" };
        let (left, right) = (dots(text[..from].chars().next_back()), dots(text[to..].chars().next()));

        let marked = text[start..text.floor_char_boundary(end.clamp(start, to))].trim_end();
        let offset = left.len() + start - from;
        // The renderer disarms all codes but these. Their stand-in has as many bytes, so the underline stays in place.
        let shown = text[from..to].replace(|c| ('\u{80}'..='\u{9f}').contains(&c), "¿");
        Excerpt { text: format!("{left}{shown}{right}"), underlined: offset..offset + marked.len() }
    }
}

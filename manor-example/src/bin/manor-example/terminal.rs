//! The story as text: a paragraph for each tick.

use std::io::{self, Write};

use console::{Style, measure_text_width, style};
use manor_example::frame::{Figure, Frame, Line, LineKind, Setting};

const WIDTH: usize = 100;
const MARGIN: &str = "     ";

pub(crate) struct Terminal {
    setting: Setting,
    /// With `--minds`, each character's mind as it was last printed.
    minds: Option<Vec<Vec<String>>>,
}

impl Terminal {
    pub(crate) fn open(setting: Setting, shows_minds: bool) -> io::Result<Terminal> {
        let mut out = io::stdout().lock();
        writeln!(out, "{} (seed {})\n", style(printable(&setting.title)).bold(), setting.seed)?;
        writeln!(out, "{}\n", paragraph("", "", [(Style::new(), setting.prologue.as_str())]))?;
        for billing in &setting.cast {
            let player = billing.model.as_ref().map(|model| format!(", played by {model}")).unwrap_or_default();
            writeln!(out, "{MARGIN}{}", printable(&format!("{}, {}{player}", billing.name, billing.role)))?;
        }
        Ok(Terminal { minds: shows_minds.then(|| vec![Vec::new(); setting.cast.len()]), setting })
    }

    pub(crate) fn show(&mut self, frame: &Frame) -> io::Result<()> {
        let mut out = io::stdout().lock();
        if !frame.lines.is_empty() {
            let number = style(format!("{:>3}  ", frame.tick)).dim().to_string();
            let sentences = frame.lines.iter().map(|line| (style_of(line), line.text.as_str()));
            writeln!(out, "\n{}", paragraph(&number, MARGIN, sentences))?;
        }
        let shown = self.minds.iter_mut().flatten().zip(&self.setting.cast).zip(&frame.characters);
        for ((before, billing), figure) in shown {
            let now = mind(figure);
            if *before != now {
                writeln!(out, "{MARGIN}{}", style(format!("┌ {}", printable(&billing.name))).dim())?;
                now.iter().try_for_each(|row| writeln!(out, "{MARGIN}{}", style(format!("│ {row}")).dim()))?;
                *before = now;
            }
        }
        match &frame.ending {
            Some(ending) => writeln!(out, "\n{}", paragraph("", "", [(Style::new().bold(), ending.text.as_str())])),
            None => Ok(()),
        }
    }
}

fn mind(figure: &Figure) -> Vec<String> {
    let mut rows = Vec::new();
    for aim in &figure.goals {
        let step = |(words, done): &(String, bool)| format!("[{}] {words}", if *done { "DONE" } else { "PENDING" });
        let steps = Vec::from_iter(aim.steps.iter().map(step)).join(", ");
        rows.push(format!("Goal: {} → {}", aim.name, aim.description));
        rows.extend((!steps.is_empty()).then(|| format!("Plan: {} → {steps}", aim.name)));
    }
    rows.extend((!figure.thinking.is_empty()).then(|| format!("Thinking → {}", figure.thinking)));
    rows.iter().map(|row| printable(row)).collect()
}

fn style_of(line: &Line) -> Style {
    match line.kind {
        LineKind::Deed => Style::new(),
        LineKind::Speech => Style::new().cyan(),
        LineKind::Failure => Style::new().red(),
        LineKind::Insight => Style::new().italic(),
        LineKind::Goal => Style::new().yellow(),
        LineKind::Revision => Style::new().dim(),
    }
}

/// Runs sentences together in rows, the first of which starts with `first`, and the others with `margin`.
fn paragraph<'a>(first: &str, margin: &str, sentences: impl IntoIterator<Item = (Style, &'a str)>) -> String {
    let (mut text, mut column) = (first.to_owned(), margin.len());
    for (style, sentence) in sentences {
        for word in printable(sentence).split_whitespace() {
            let width = measure_text_width(word);
            if column > margin.len() && column + 1 + width > WIDTH {
                text.extend(["\n", margin]);
                column = margin.len();
            } else if column > margin.len() {
                text.push(' ');
                column += 1;
            }
            text += &style.apply_to(word).to_string();
            column += width;
        }
    }
    text
}

/// A model's words, or a file's, must not steer the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

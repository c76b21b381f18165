//! A conversation as it is shown. Answers go to stdout, and all else to stderr.

use std::io::{self, IsTerminal};

use console::{Style, truncate_str};
use planwright_runtime::{MessageReport, ReplyPart, StepReport, StepStatus, Waiting};

use crate::show::{self, Sieve, Stream, brief, json_line, note, one_line, printable};

pub(super) struct Screen {
    answers: Stream,
    /// Text may turn out to be thinking, or be retracted, so only a terminal gets it before it is an answer.
    streams: bool,
    /// The text of this turn, as far as it has been shown.
    text: String,
    /// The reasoning of this turn, likewise.
    reasoning: String,
    sieve: Sieve,
    /// The stream whose line is unfinished.
    open: Option<Stream>,
}

impl Screen {
    /// With `json`, stdout is kept for the report.
    pub(super) fn new(json: bool) -> Self {
        let (answers, streams) = if json { (Stream::Err, false) } else { (Stream::Out, io::stdout().is_terminal()) };
        let (text, reasoning, sieve) = Default::default();
        Screen { answers, streams, text, reasoning, sieve, open: None }
    }

    pub(super) fn part(&mut self, part: &ReplyPart) {
        match part {
            ReplyPart::Text(chunk) if self.streams => {
                self.text.push_str(chunk);
                self.chunk(Stream::Out, chunk, Style::new());
            }
            ReplyPart::Reasoning(chunk) if self.streams => {
                self.reasoning.push_str(chunk);
                self.chunk(Stream::Err, chunk, quiet());
            }
            ReplyPart::Retracted => {
                let streamed = self.end_turn();
                if !streamed.is_empty() {
                    self.aside("(that broke off, and does not count)");
                }
            }
            ReplyPart::Thinking(thinking) => {
                let streamed = self.end_turn();
                if !streamed.contains(thinking.trim()) {
                    self.aside(thinking.trim());
                }
            }
            ReplyPart::Action(step) => self.action(step),
            ReplyPart::Answer(answer) => {
                let was_streamed = self.text.contains(answer.trim());
                self.end_turn();
                if !was_streamed {
                    show::write(self.answers, &format!("{}\n", printable(answer).trim_end()));
                }
            }
            ReplyPart::Failed(reason) => self.error(reason),
            _ => {}
        }
    }

    /// Whether the cursor is at the start of a line.
    pub(super) fn is_at_rest(&self) -> bool {
        self.open.is_none()
    }

    /// An exchange that took place out of this conversation's hearing.
    pub(super) fn recall(&mut self, message: &MessageReport) {
        self.aside(&format!("> {}", message.text));
        match (&message.answer, &message.reason) {
            (Some(answer), _) => note(format_args!("{}\n", printable(answer).trim_end())),
            (None, Some(reason)) => self.aside(&format!("(no answer: {reason})\n")),
            (None, None) => {}
        }
    }

    /// An action to approve, with nothing of its input left out.
    pub(super) fn proposal(&mut self, waiting: &Waiting) {
        self.end_turn();
        note(Stream::Err.style().yellow().bold().apply_to(format!("? {}", show::headline(waiting))));
        let input = show::pretty_json(&waiting.input).replace('\n', "\n  ");
        note(format_args!("  {} {input}", one_line(&waiting.capability)));
        show::standing(waiting).into_iter().for_each(|standing| note(format_args!("  {standing}")));
    }

    pub(super) fn prompt(&mut self, prompt: &str) {
        self.end_turn();
        show::write(Stream::Err, &Stream::Err.style().cyan().bold().apply_to(prompt).to_string());
        self.open = Some(Stream::Err);
    }

    /// The terminal has ended the line of a prompt by itself.
    pub(super) fn entered(&mut self) {
        self.open = None;
    }

    pub(super) fn end_reply(&mut self) {
        self.end_turn();
        if self.streams {
            note("");
        }
    }

    pub(super) fn aside(&mut self, text: &str) {
        self.end_line();
        note(quiet().apply_to(printable(text)));
    }

    pub(super) fn error(&mut self, reason: &str) {
        self.end_turn();
        note(format_args!("{}: {}", Stream::Err.style().red().bold().apply_to("error"), printable(reason)));
    }

    pub(super) fn end_line(&mut self) {
        self.sieve = Sieve::default();
        self.open.take().into_iter().for_each(|stream| show::write(stream, "\n"));
    }

    /// All that the turn has streamed.
    fn end_turn(&mut self) -> String {
        self.end_line();
        std::mem::take(&mut self.reasoning) + &std::mem::take(&mut self.text)
    }

    fn chunk(&mut self, stream: Stream, chunk: &str, style: Style) {
        if self.open.is_some_and(|open| open != stream) {
            self.end_line();
        }
        let text = self.sieve.pass(chunk);
        if !text.is_empty() {
            show::write(stream, &style.apply_to(&text).to_string());
            self.open = Some(stream).filter(|_| !text.ends_with('\n'));
        }
    }

    fn action(&mut self, step: &StepReport) {
        let took = step.started.zip(step.ended).map(|(started, ended)| brief(ended.since(started)));
        let (mark, detail) = match (step.status, &step.error) {
            (_, Some(error)) => ("✗", one_line(&error.message)),
            (StepStatus::Running, _) => ("▸", json_line(&step.input)),
            (StepStatus::Completed, _) => ("✓", took.unwrap_or_default()),
            _ => ("–", "cancelled".to_owned()),
        };
        let line = format!("  {mark} {}  {detail}", one_line(&step.target));
        self.aside(truncate_str(&line, 200, "…").trim_end());
    }
}

fn quiet() -> Style {
    Stream::Err.style().dim()
}

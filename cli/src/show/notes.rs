//! What the memory store holds, one note to a row.

use console::truncate_str;
use planwright_runtime::{Note, NoteKind, PlanNode, Precedent, Setbacks};
use serde::Deserialize;

use super::{counted, one_line, tables::table};

pub(crate) fn notes(notes: &[Note]) -> String {
    let row = |note: &Note| {
        let gist = one_line(&gist(note).unwrap_or_else(|| note.text.clone()));
        [
            one_line(&note.id),
            note.at.to_string(),
            one_line(&note.shelf.definition),
            one_line(&note.shelf.owner),
            note.shelf.kind.to_string(),
            truncate_str(&gist, 200, "… (`--json` has all of it)").into_owned(),
        ]
    };
    table(["ID", "KEPT", "DEFINITION", "OWNER", "KIND", "NOTE"], notes.iter().map(row))
}

/// The text with what its kind adds to it, unless that is nothing or cannot be read.
fn gist(Note { shelf, text, importance, data, .. }: &Note) -> Option<String> {
    Some(match shelf.kind {
        NoteKind::Memory => format!("importance {importance}: {text}"),
        NoteKind::Plan => {
            let precedent = Precedent::deserialize(data).ok()?;
            let steps: Vec<_> = precedent.expansion.nodes().iter().map(PlanNode::target).collect();
            let fate = if *importance < Precedent::GOOD_STANDING { ", so passed over" } else { "" };
            format!("standing {importance}{fate}: {text} ({})", steps.join(", "))
        }
        NoteKind::Outcome => {
            let ending = if data["done"].as_bool()? { "completed" } else { "failed" };
            let input = if text.is_empty() { String::new() } else { format!(": {text}") };
            format!("{} {ending} in the case {}{input}", data["capability"].as_str()?, data["case"].as_str()?)
        }
        NoteKind::Setback => {
            let Setbacks { count, last, .. } = Setbacks::deserialize(data).ok()?;
            format!("gone wrong {}: {text} (the last time, {last})", counted(count, "time"))
        }
        _ => return None,
    })
}

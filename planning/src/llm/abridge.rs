//! Fits values into a prompt. Every cut is marked, and keys outlast values, since references are made of keys.

use serde_json::Value;

/// Less of a value than this says nothing.
const LEAST: usize = 60;
/// How many levels keep their structure. Below them a value is cut as text.
const LEVELS: usize = 4;

/// Each label followed by its value, in about `budget` bytes. Short values stay whole, and long ones share the rest.
pub(super) fn entries<'a>(entries: impl IntoIterator<Item = (String, &'a Value)>, budget: usize) -> Vec<String> {
    share(entries.into_iter().collect(), budget, LEAST, LEVELS)
}

/// A value as JSON, in about `budget` bytes.
pub(super) fn value(value: &Value, budget: usize) -> String {
    nested(value, budget.max(LEAST), LEVELS)
}

/// Text without its middle, since an error often ends with its cause.
pub(super) fn text(text: &str, budget: usize) -> String {
    let half = budget.max(LEAST) / 2;
    if text.len() <= 2 * half + LEAST / 2 {
        return text.to_owned();
    }
    let (head, tail) = (text.floor_char_boundary(half), text.ceil_char_boundary(text.len() - half));
    format!("{}…({} bytes cut)…{}", &text[..head], tail - head, &text[tail..])
}

fn nested(value: &Value, budget: usize, levels: usize) -> String {
    let whole = value.to_string();
    match value {
        _ if whole.len() <= budget => whole,
        // A few whole items say more about a list than the beginnings of many.
        Value::Array(items) if levels > 0 => {
            let items = items.iter().map(|item| (String::new(), item)).collect();
            format!("[{}]", share(items, budget, LEAST.max(budget / 2), levels - 1).join(","))
        }
        Value::Object(fields) if levels > 0 => {
            let fields = fields.iter().map(|(key, field)| (format!("{}:", Value::from(text(key, LEAST))), field));
            format!("{{{}}}", share(fields.collect(), budget, LEAST, levels - 1).join(","))
        }
        _ => text(&whole, budget),
    }
}

fn share(entries: Vec<(String, &Value)>, budget: usize, least: usize, levels: usize) -> Vec<String> {
    let labels: usize = entries.iter().map(|(label, _)| label.len()).sum();
    let sizes = entries.iter().map(|(_, value)| value.to_string().len()).collect();
    let fair = fair_share(sizes, budget.saturating_sub(labels));
    let (count, mut spent, mut shown) = (entries.len(), 0, Vec::new());
    for (label, value) in entries {
        if fair < least && spent > budget {
            shown.push(format!("…({} more cut)", count - shown.len()));
            break;
        }
        let entry = label + &nested(value, fair.max(least), levels);
        spent += entry.len() + 1;
        shown.push(entry);
    }
    shown
}

/// The greatest size to which the long ones can be cut for all to fit.
fn fair_share(mut sizes: Vec<usize>, mut budget: usize) -> usize {
    sizes.sort_unstable();
    for (index, &size) in sizes.iter().enumerate() {
        let even = budget / (sizes.len() - index);
        if size > even {
            return even;
        }
        budget -= size;
    }
    usize::MAX
}

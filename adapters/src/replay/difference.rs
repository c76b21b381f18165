//! Says where a request differs from a recorded one.

use std::fmt;

use planwright_engine_api::Path;
use serde_json::Value;

/// One place where they differ. A side that has nothing there is `None`.
pub(super) struct Difference {
    at: Path,
    /// Which line, if the place holds text of several.
    line: Option<usize>,
    recorded: Option<String>,
    asked: Option<String>,
}

/// Every difference, in order, down to the line. There is none only if the two are equal.
pub(super) fn between(recorded: &Value, asked: &Value) -> Vec<Difference> {
    compare(Path::ROOT, Some(recorded), Some(asked))
}

fn compare(at: Path, recorded: Option<&Value>, asked: Option<&Value>) -> Vec<Difference> {
    match (recorded, asked) {
        _ if recorded == asked => Vec::new(),
        (Some(Value::Object(recorded)), Some(Value::Object(asked))) => {
            let keys = recorded.keys().chain(asked.keys().filter(|key| !recorded.contains_key(*key)));
            keys.flat_map(|key| compare(at.join(key.as_str()), recorded.get(key), asked.get(key))).collect()
        }
        (Some(Value::Array(recorded)), Some(Value::Array(asked))) => (0..recorded.len().max(asked.len()))
            .flat_map(|index| compare(at.join(index), recorded.get(index), asked.get(index)))
            .collect(),
        (Some(Value::String(recorded)), Some(Value::String(asked))) => compare_lines(&at, recorded, asked),
        _ => vec![Difference {
            at,
            line: None,
            recorded: recorded.map(Value::to_string),
            asked: asked.map(Value::to_string),
        }],
    }
}

fn compare_lines(at: &Path, recorded: &str, asked: &str) -> Vec<Difference> {
    let [recorded, asked] = [recorded, asked].map(|text| text.split('\n').collect::<Vec<_>>());
    let lines = recorded.len().max(asked.len());
    let difference = |index: usize| {
        let [recorded, asked] = [&recorded, &asked].map(|lines| lines.get(index).map(|line| format!("{line:?}")));
        Difference { at: at.clone(), line: (lines > 1).then_some(index + 1), recorded, asked }
    };
    (0..lines).filter(|&index| recorded.get(index) != asked.get(index)).map(difference).collect()
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "at `{}`", self.at)?;
        if let Some(line) = self.line {
            write!(f, ", line {line}")?;
        }
        let [recorded, asked] = [&self.recorded, &self.asked].map(|side| side.as_deref().unwrap_or("nothing"));
        let shared = recorded.chars().zip(asked.chars()).take_while(|(one, other)| one == other).count();
        write!(f, "\n  recorded: {}\n  asked:    {}", around(recorded, shared), around(asked, shared))
    }
}

/// The part of a long text that is near the character at `position`.
fn around(text: &str, position: usize) -> String {
    const BEFORE: usize = 40;
    const WIDTH: usize = 100;
    let start = position.saturating_sub(BEFORE);
    let mut rest = text.chars().skip(start);
    let shown: String = rest.by_ref().take(WIDTH).collect();
    let ellipsis = |cut| if cut { "…" } else { "" };
    format!("{}{shown}{}", ellipsis(start > 0), ellipsis(rest.next().is_some()))
}

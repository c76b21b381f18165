//! Finds the JSON in a model's reply.
//!
//! One pass cuts the text into prose and bracketed groups. A group is taken whole or not at all, so nothing inside a
//! string or a broken value is ever looked at. Where there is doubt the reply is refused: that costs one more call,
//! whereas a wrong reading would be acted on.

use serde_json::Value;

const THINK: &str = "<think>";
const END_THINK: &str = "</think>";
const FENCE: &str = "```";

/// The one value in `text`, or what to tell the model.
pub(super) fn extract(text: &str) -> Result<Value, String> {
    let answer = after_thinking(text);
    if let Ok(value) = serde_json::from_str(answer) {
        return Ok(value);
    }
    let mut found = None;
    for finding in (Scanner { text: answer, at: 0 }) {
        match finding {
            Finding::Value(value) if found.as_ref().is_some_and(|first| *first != value) => {
                return Err("the reply holds more than one JSON value; give only one".to_owned());
            }
            Finding::Value(value) => found = Some(value),
            Finding::Broken(why) => return Err(format!("the reply is not valid JSON: {why}")),
            Finding::EndOfThought(_) => {}
        }
    }
    found.ok_or_else(|| match answer.len() < text.len() {
        true => "the reply holds no JSON after its thinking".to_owned(),
        false => "the reply holds no JSON".to_owned(),
    })
}

/// What follows the thinking that a reply begins with. Some chat templates open the block, so the reply only closes it.
pub(super) fn after_thinking(text: &str) -> &str {
    let text = match text.trim_start().strip_prefix(THINK) {
        Some(rest) => rest.split_once(END_THINK).map_or("", |(_, after)| after),
        None => text,
    };
    if !text.contains(END_THINK) || serde_json::from_str::<Value>(text).is_ok() {
        return text;
    }
    let ends = Scanner { text, at: 0 }.filter_map(|finding| match finding {
        Finding::EndOfThought(at) => Some(at),
        Finding::Value(_) | Finding::Broken(_) => None,
    });
    &text[ends.last().unwrap_or(0)..]
}

enum Finding {
    Value(Value),
    /// Something that was meant as JSON, and why it is not.
    Broken(String),
    /// A `</think>` that nothing opened ends here.
    EndOfThought(usize),
}

struct Scanner<'a> {
    text: &'a str,
    at: usize,
}

impl Iterator for Scanner<'_> {
    type Item = Finding;

    fn next(&mut self) -> Option<Finding> {
        loop {
            self.at += self.text[self.at..].find(['{', '[', '<', '`'])?;
            let (before, rest) = self.text.split_at(self.at);
            let (length, finding) = if rest.starts_with(END_THINK) {
                (END_THINK.len(), Some(Finding::EndOfThought(self.at + END_THINK.len())))
            } else if rest.starts_with(THINK) {
                (rest.find(END_THINK).map_or(rest.len(), |end| end + END_THINK.len()), None)
            } else if rest.starts_with(FENCE) {
                fenced(rest)
            } else if rest.starts_with(['{', '[']) && !is_mentioned(before, rest) {
                let (group, after) = rest.split_at(group_length(rest));
                (group.len(), judge(before, group, after))
            } else {
                (1, None)
            };
            self.at += length;
            if finding.is_some() {
                return finding;
            }
        }
    }
}

/// A fence that holds a value and nothing else, which may then be a scalar. Any other is read on as prose.
fn fenced(text: &str) -> (usize, Option<Finding>) {
    let body = text.trim_start_matches('`').trim_start_matches(|c: char| c.is_ascii_alphabetic());
    let opening = text.len() - body.len();
    let content = body.split_once(FENCE).map(|(content, _)| content).filter(|it| it.starts_with(char::is_whitespace));
    match content.and_then(|content| Some((content.len(), serde_json::from_str(content).ok()?))) {
        Some((length, value)) => (opening + length + FENCE.len(), Some(Finding::Value(value))),
        None => (opening, None),
    }
}

/// Whether a bracket stands alone between quotes, as in `the "{" is missing`.
fn is_mentioned(before: &str, rest: &str) -> bool {
    ['"', '\'', '`'].into_iter().any(|quote| before.ends_with(quote) && rest[1..].starts_with(quote))
}

/// How far the group that `text` opens reaches: to its closing bracket, or else to where it cannot go on.
fn group_length(text: &str) -> usize {
    let wordy = is_wordy(text);
    let (mut depth, mut in_string, mut after_comma) = (0_usize, false, false);
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        match character {
            '\\' if in_string => drop(characters.next()),
            '"' => in_string = !in_string,
            _ if in_string => {}
            '{' | '[' => depth += 1,
            '}' | ']' if depth == 1 => return at + 1,
            '}' | ']' => depth -= 1,
            '`' | '<' if text[at..].starts_with(FENCE) || text[at..].starts_with(END_THINK) => return at,
            // A bracket that a sentence leaves open ends with its line.
            '\n' if wordy && depth == 1 && !after_comma => return at,
            _ => {}
        }
        after_comma = character == ',' || (after_comma && character.is_whitespace());
    }
    text.len()
}

fn is_wordy(group: &str) -> bool {
    group[1..].trim_start_matches(' ').starts_with(char::is_alphabetic)
}

/// What a group is, given the text around it. Nothing, if it is prose.
fn judge(before: &str, group: &str, after: &str) -> Option<Finding> {
    let begins_line = before.trim_end_matches([' ', '\t']).chars().next_back().is_none_or(|c| c == '\n');
    let ends_line = after.trim_start_matches([' ', '\t', '\r']).chars().next().is_none_or(|c| c == '\n');
    match serde_json::from_str(group) {
        Ok(value) if !(begins_line && ends_line) && could_be_prose(&value, before) => None,
        Ok(_) if is_fragment(before, after) => Some(Finding::Broken("its brackets do not match".to_owned())),
        Ok(value) => Some(Finding::Value(value)),
        Err(error) => {
            let content = group.trim_start_matches(|c: char| matches!(c, '{' | '[') || c.is_whitespace());
            let quoted = content.starts_with(['"', '\'', '“', '\\']) || group.contains("\":") || group.contains(": \"");
            let block = begins_line && !is_wordy(group) && (ends_line || error.is_eof());
            (quoted || block).then(|| Finding::Broken(error.to_string()))
        }
    }
}

/// Such as the citation `[1]`, the checkbox `[ ]`, the placeholder `{}` and the index in `row["name"]`.
fn could_be_prose(value: &Value, before: &str) -> bool {
    let indexes = before.ends_with(|c: char| c.is_alphanumeric() || matches!(c, ']' | '_'));
    match value {
        Value::Array(items) => {
            items.iter().all(Value::is_number) || (indexes && matches!(items[..], [Value::String(_)]))
        }
        _ => value.as_object().is_some_and(|fields| fields.is_empty()),
    }
}

/// Whether the text around a value shows it to be part of a larger one, which lacks a bracket or has one too many.
fn is_fragment(before: &str, after: &str) -> bool {
    let keyed = before.trim_end().strip_suffix(':').is_some_and(|key| key.ends_with('"'));
    let after = after.trim_start();
    let goes_on = after.strip_prefix(',').is_some_and(|next| next.trim_start().starts_with(['"', '{', '[']));
    let next_key = after.strip_prefix('"').and_then(|it| it.split_once('"')).is_some_and(|it| it.1.starts_with(':'));
    keyed || goes_on || next_key || after.starts_with(['}', ']'])
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Its strings hold everything that the scanner looks for.
    const VALUE: &str = r#"{"a": ["} ] ``` </think> <think> \" {"], "b": {"c": 1}}"#;

    #[test]
    fn a_value_is_found_in_its_wrapping() {
        for wrapping in [
            "@",
            "```json\n@\n```",
            "```json@```",
            "Here:\r\n````JSON\r\n@\r\n````\r\nDone.",
            "```\n@",
            "<think>or {\"a\": 2}, or {\"a\": </think>@",
            "or {\"a\": 2}, or {\"a\": [ \n</think>\n\n@",
            "Well. <think>{\"a\": 2}</think> @ <think>{\"a\": 3}",
            "Sure! @ Good luck.",
            "\u{feff}@",
            "As [1] and [2, 3] say, fill {name} and {{other}} from ${steps[\"a-b\"].x} or row[\"y\"]: @",
            "[1] See [the \"guide\"](url).\n- [ ] use {} or []\n@",
            "One { is left open here\n@",
            "The \"{\" comes first: @",
            "Within [0, 1):\n```json\n@\n```",
            "@\nOnce more: @",
        ] {
            assert_eq!(extract(&wrapping.replace('@', VALUE)), Ok(VALUE.parse().unwrap()), "{wrapping}");
        }
    }

    #[test]
    fn a_value_that_could_be_prose_must_stand_alone() {
        for (text, value) in [
            ("\"a </think> [1]\"", json!("a </think> [1]")),
            ("<think>Hm.</think> 7", json!(7)),
            ("```json\ntrue\n```", json!(true)),
            ("The primes:\n[2, 3]\nThat is all.", json!([2, 3])),
            ("They are [\"a\", \"b\"].", json!(["a", "b"])),
        ] {
            assert_eq!(extract(text), Ok(value), "{text}");
        }
    }

    #[test]
    fn nothing_is_mended_or_guessed() {
        for (text, why) in [
            ("", "no JSON"),
            ("I cannot, as [1] explains; it would be [].", "no JSON"),
            ("<think>@</think>", "no JSON after its thinking"),
            ("<think>@", "no JSON after its thinking"),
            ("@</think> Done.", "no JSON after its thinking"),
            ("Either @ or {\"a\": 2}.", "more than one"),
            ("```json\n@\n```\n```json\n[1]\n```", "more than one"),
            ("{\"steps\": [@, {\"do\": ", "EOF"),
            ("[1, @", "EOF"),
            ("@\nOr rather: {\"a\": [", "EOF"),
            ("{\"steps\": [@,]}", "trailing comma"),
            ("{steps: [\n@\n]}", "key must be a string"),
            ("{'a': '}', 'b': @}", "key must be a string"),
            ("{\"a\": oops, \"b\": \"</think>\", \"c\": @}", "expected value"),
            ("{\"say\": \"a \"b\" c\", \"with\": @}", "expected `,`"),
            ("{ // note\n\"a\": @}", "key must be a string"),
            ("\"steps\": [@]", "brackets"),
            ("@, \"c\": 2}", "brackets"),
            ("@\n\"c\": 2}", "brackets"),
            ("@]", "brackets"),
        ] {
            let problem = extract(&text.replace('@', VALUE)).expect_err(text);
            assert!(problem.contains(why), "{text}: {problem}");
        }
    }

    #[test]
    fn no_beginning_of_a_value_is_taken_for_it() {
        let text = format!("Voilà: [[1], [\"é\"], {VALUE}, {VALUE}]");
        for (end, _) in text.char_indices() {
            assert!(extract(&text[..end]).is_err(), "{}", &text[..end]);
        }
    }

    #[test]
    fn a_long_run_of_blank_lines_is_read_once() {
        assert_eq!(extract(&format!("{{a,{}", "\n".repeat(2_000_000))), Err("the reply holds no JSON".to_owned()));
    }

    #[test]
    fn long_runs_of_openers_are_refused() {
        for unit in ["[", "{\"a\":", "{a\n", "```a ", "<think>", "</think>", "[1] ", "\"{\""] {
            assert!(extract(&unit.repeat(100_000)).is_err(), "{unit}");
        }
    }
}

mod data_file;
mod problems;
mod settings;
mod syntax;

use std::{fmt::Write, fs};

use insta::assert_snapshot;
use planwright_adapters::{CaseFile, Diagnostic, LoadError};
use planwright_engine_api::{Definition, ProblemCode};
use serde_json::{Value, json};

/// Does something with a file of this name and content.
fn with_file<T>(name: &str, content: impl AsRef<[u8]>, act: impl FnOnce(&str) -> T) -> T {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    fs::write(&path, content).unwrap();
    act(path.to_str().unwrap())
}

fn load(content: impl AsRef<[u8]>) -> Result<Definition, LoadError> {
    with_file("case.yaml", content, |path| CaseFile::load(path))
}

/// The definition as JSON, without the folder that differs each time.
fn loaded(content: impl AsRef<[u8]>) -> Value {
    let mut definition = load(content).unwrap();
    definition.folder = None;
    serde_json::to_value(definition).unwrap()
}

fn rendered(content: impl AsRef<[u8]>) -> String {
    let error = load(content).unwrap_err();
    error.to_string().replace(&error.diagnostics()[0].file, "case.yaml")
}

/// One line for each problem. A hint's list of keys is cut short, so that a new key changes no snapshot.
fn listed(error: LoadError) -> String {
    let line = |it: &Diagnostic| {
        let hint =
            it.hint.match_indices("`, `").nth(2).map_or(it.hint.clone(), |(at, _)| format!("{}…", &it.hint[..=at]));
        format!("{}:{} {:?}: {} | {hint}", it.line, it.column, it.code, it.message)
    };
    error.diagnostics().iter().map(line).collect::<Vec<_>>().join("\n")
}

fn problems(content: impl AsRef<[u8]>) -> String {
    listed(load(content).unwrap_err())
}

const TIDES: &str = "\
name: marées 🌊
capabilities:
  gather:
    description: |
      Two
      lines.
    worker: { value: 42 }
goals:
  report: { steps: [{ do: gather }] }
";

#[test]
fn every_encoding_and_json_read_the_same() {
    let clean = loaded(TIDES);
    assert_eq!(clean["capabilities"]["gather"]["description"], "Two\nlines.\n");
    let windows = format!("\u{feff}{}", TIDES.replace('\n', "\r\n"));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    let pretty = serde_json::to_string_pretty(&clean).unwrap();
    let framed = format!("$schema: ./case.schema.json\n{TIDES}---\n");
    let texts = [&windows, &clean.to_string(), &pretty, &pretty.replace(": ", ":\t").replace("  ", "\t"), &framed];
    for variant in
        texts.map(|text| text.as_bytes().to_vec()).into_iter().chain([u16::to_le_bytes, u16::to_be_bytes].map(utf16))
    {
        assert_eq!(loaded(variant), clean);
    }
}

#[test]
fn the_folder_is_absolute() {
    for (key, below) in [("", ""), ("folder: .", ""), ("folder: ./work", "work"), ("folder: /srv", "/srv")] {
        with_file("case.yaml", format!("name: x\n{key}"), |path| {
            let beside = fs::canonicalize(path).unwrap().parent().unwrap().to_owned();
            assert_eq!(CaseFile::load(path).unwrap().folder, Some(beside.join(below)));
        });
    }
}

#[test]
fn values_mean_what_they_look_like() {
    let context = r#"
        text: [NO, yes, True, 007, 1_000, 1.2.3, inf, nan, 2024-01-01, 12:30, "1", !!str 2, 0x, +, ., "\ud83c\udf0a\/"]
        numbers: [0, -1, +2, 0x1F, 0o17, 1.10, .5, 1e3, 18446744073709551615, -9223372036854775808]
        rest: [true, false, null, ~]
        omitted:
        keys: { 1: a, true: b, null: c, 1.10: d, "<<": e }"#;
    let text = json!([
        "NO",
        "yes",
        "True",
        "007",
        "1_000",
        "1.2.3",
        "inf",
        "nan",
        "2024-01-01",
        "12:30",
        "1",
        "2",
        "0x",
        "+",
        ".",
        "🌊/"
    ]);
    let expected = json!({
        "text": text,
        "numbers": [0, -1, 2, 31, 15, 1.1, 0.5, 1000.0, u64::MAX, i64::MIN],
        "rest": [true, false, null, null],
        "omitted": null,
        "keys": { "1": "a", "true": "b", "null": "c", "1.10": "d", "<<": "e" },
    });
    assert_eq!(loaded(format!("name: x\ncontext:{context}"))["context"], expected);
}

#[test]
fn text_and_what_goes_to_a_program_stay_as_written() {
    let definition = loaded(
        "
        name: 2024
        capabilities:
          run:
            with: { command: [1.10], env: { n: 1.10 } }
            worker: { command: [echo, 1.10, 007, true, ~, 0x1F, .inf, 123456789012345678901], env: { V: 1.10, E: } }
        goals:
          g: { steps: [{ id: 1.0, do: run }, { do: run, after: [1.0] }] }",
    );
    let run = &definition["capabilities"]["run"];
    assert_eq!(definition["name"], "2024");
    assert_eq!(definition["goals"]["g"]["steps"][1]["after"], json!(["1.0"]));
    assert_eq!(
        run["worker"]["command"],
        json!(["echo", "1.10", "007", "true", "~", "0x1F", ".inf", "123456789012345678901"])
    );
    assert_eq!(run["worker"]["env"], json!({ "V": "1.10", "E": "" }));
    assert_eq!(run["with"], json!({ "command": [1.1], "env": { "n": 1.1 } }));
}

#[test]
fn an_empty_section_is_absent_but_a_null_value_is_a_value() {
    assert_eq!(loaded("name: x\ncontext:\ntasks:\npolicy: ~\nlimits:\nstrategy:\n"), loaded("name: x"));
    let definition = loaded("name: x\ncapabilities:\n  a:\n  b: { with: { n: null }, worker: { value: null } }");
    assert_eq!(
        definition["capabilities"],
        json!({ "a": {}, "b": { "with": { "n": null }, "worker": { "value": null } } })
    );
}

#[test]
fn anchors_and_merge_keys_work() {
    let definition = loaded(
        "
        name: x
        context:
          one: &one { a: 1, b: 1, c: 1 }
          two: &two { c: 2, d: &two-d [2] }
          merged: { a: own, <<: [*one, *two], b: own, e: *two-d }",
    );
    assert_snapshot!(definition["context"]["merged"], @r#"{"a":"own","b":"own","c":1,"d":[2],"e":[2]}"#);
}

#[test]
fn input_replaces_the_context_before_the_check() {
    let file = "
        name: x
        context: { n: words, kept: 1 }
        capabilities: { add: { input: { properties: { n: { type: integer } } } } }
        goals: { g: { steps: [{ do: add, with: { n: '${context.n}' } }] } }";
    assert_eq!(load(file).unwrap_err().diagnostics()[0].code, ProblemCode::InvalidInput);

    let input = CaseFile::read_input(r#"{"n": 2}"#).unwrap();
    let file = with_file("case.yaml", file, |path| CaseFile::open(path)).unwrap();
    assert_eq!(
        Value::from(file.with_input(input).check(Definition::check).unwrap().context),
        json!({ "n": 2, "kept": 1 })
    );
}

#[test]
fn input_is_read_as_json_is() {
    let long_key = format!(r#"{{"{}": {{"a": 1}}}}"#, "k".repeat(2000));
    let awkward = [
        "{\"a\": \"\u{7f}\u{85}\u{2028}\u{feff}\u{ffff}\"}",
        r#"{"a":[-0.0,1E+2,"\u0000\b\ud83c\udf0a",{},[]],"$schema":-1,"<<":{"":null}}"#,
        "\t{\"a\"\n:\ttrue,\n\"b\":\n1}\t",
        &long_key,
    ];
    for json in awkward {
        assert_eq!(Value::from(CaseFile::read_input(json).unwrap()), serde_json::from_str::<Value>(json).unwrap());
    }
    let from_file = with_file("input.yaml", "country: NO", |path| CaseFile::read_input(&format!("@{path}")));
    assert_eq!(Value::from(from_file.unwrap()), json!({ "country": "NO" }));
}

#[test]
fn faulty_input_is_placed() {
    let inputs = [
        "[1]",
        "null",
        "",
        "{n: 1}",
        r#"{"é": tru}"#,
        r#"{"a": 1"#,
        r#"{"a": 1, "a": 1e999, "b": 1e999}"#,
        r#"{"a": "\ud83c"}"#,
        "@/no/file",
    ];
    assert_snapshot!(inputs.map(|input| listed(CaseFile::read_input(input).unwrap_err())).join("\n"), @r#"
    1:1 InvalidValue: the input must be an object, but this is a list | name each fact, as in `{"topic": "tides"}`
    1:1 InvalidValue: the input must be an object, but this is empty | name each fact, as in `{"topic": "tides"}`
    1:1 Syntax: there is nothing to read: it is empty | write a map of keys and values, such as `{"name": "hello"}`
    1:2 Syntax: this is not valid JSON: key must be a string | JSON needs double quotes around keys and text, and allows no comments or trailing commas
    1:10 Syntax: this is not valid JSON: expected `true`, `false` or `null` | JSON needs double quotes around keys and text, and allows no comments or trailing commas
    1:7 Syntax: this is not valid JSON: it ends inside an object | JSON needs double quotes around keys and text, and allows no comments or trailing commas
    1:10 DuplicateName: the key `a` is given twice | rename or remove one
    1:27 InvalidValue: `1e999` is too large for a number | put it in quotes to keep it as text
    1:14 Syntax: this is not valid JSON: unexpected end of hex escape | write `\\` for a backslash, and both halves of a surrogate pair
    1:1 Syntax: there is no file `/no/file` | check the path
    "#);
}

#[test]
fn a_file_of_a_hundred_thousand_steps_is_admitted() {
    let mut file = "name: x\ncapabilities: { a: { worker: { value: 1 } } }\ngoals:\n  g:\n    steps:\n".to_owned();
    for n in 0..100_000 {
        writeln!(file, "    - {{ id: s{n}, do: a, with: {{ n: {n}, list: [1, 2] }}, after: [] }}").unwrap();
    }
    let definition = with_file("case.yaml", file, |path| CaseFile::open(path)?.check(|_| Vec::new())).unwrap();
    assert_eq!(definition.goals.get("g").unwrap().steps.as_ref().unwrap().len(), 100_000);
}

//! Files that cannot be read, are not well-formed, or are beyond a limit.

use std::fs::File;

use insta::assert_snapshot;
use planwright_adapters::CaseFile;

use super::{TIDES, listed, load, problems, rendered, with_file};

#[test]
fn what_cannot_be_read_is_a_diagnostic_too() {
    let folder = tempfile::tempdir().unwrap();
    File::create(folder.path().join("huge.yaml")).unwrap().set_len(65 << 20).unwrap();
    let errors = ["gone.yaml", ".", "huge.yaml"].map(|name| CaseFile::load(folder.path().join(name)).unwrap_err());
    let text = errors.map(|error| error.to_string()).join("\n\n");
    assert_snapshot!(text.replace(folder.path().to_str().unwrap(), "FOLDER"), @r"
    error: there is no file `FOLDER/gone.yaml`
    --> FOLDER/gone.yaml
     = help: check the path

    error: `FOLDER/.` is a folder
    --> FOLDER/.
     = help: name a file inside it

    error: `FOLDER/huge.yaml` is larger than the limit of 64 MiB
    --> FOLDER/huge.yaml
     = help: keep large data in a file of its own, for a worker to read
    ");
}

#[test]
fn bad_bytes_are_placed() {
    let files: [&[u8]; 4] =
        [b"name: x\ndescription: caf\xe9\n", b"\xff\xfea\0\x00\xd8b\0", b"\xfe\xff\0a\0", b"n\0a\0"];
    assert_snapshot!(files.map(problems).join("\n"), @r"
    2:17 Syntax: this is not valid UTF-8 text | save the file as UTF-8
    1:2 Syntax: this is not valid UTF-16 text | save the file as UTF-8
    1:2 Syntax: this is not valid UTF-16 text | save the file as UTF-8
    1:2 Syntax: text cannot have a NUL character in it | save the file as UTF-8
    ");
}

#[test]
fn common_slips_get_their_own_words() {
    let files = [
        "",
        "# only a comment\n---\n",
        "name: x\ngoals:\n\tg: {}\n",
        "name: x\n---\nname: y\n",
        "name: \"x\n",
        "name: x\ncontext: { a: [1, 2 }\n",
        "name: x\ncontext: { a: 1\n",
        "name: x\ndescription: note: this\n",
        "name: x\ngoals:\n    a: {}\n  b: {}\n",
        "name: x\ndispatch:parallel\nlimits: {}\n",
        "name: 'a' b\n",
        "name: \"C:\\dir\"\n",
        "name: \"\\ud83c\"\n",
        "name: *.csv\n",
        "name: x\ncontext: &a { b: *a }\n",
        "name: x\ncontext: { <<: 5 }\n",
        "name: x\ngoals:\n  g:\n    achieved: !has(context.a)\n    description: d\n",
    ];
    assert_snapshot!(files.map(problems).join("\n"), @r#"
    1:1 Syntax: there is nothing to read: it is empty | write a map of keys and values, such as `{"name": "hello"}`
    1:1 Syntax: there is nothing to read: it is empty | write a map of keys and values, such as `{"name": "hello"}`
    3:2 Syntax: YAML does not allow a tab here | indent with spaces
    3:1 Syntax: a second document starts here | a file holds one document; remove the `---` above, or move this to a file of its own
    1:7 Syntax: a quote is never closed | add the closing quote
    2:15 Syntax: a `[` is closed by a `}` | make the brackets match
    2:10 Syntax: this `{` is never closed | add the closing bracket
    2:18 Syntax: a `:` cannot start a value here | put quotes around text that has `: ` in it; if this is a key, check its indentation, and the `: ` above it
    4:3 Syntax: this does not fit with the lines above it | line up the keys of one map, and the `-` of one list, in one column
    2:1 Syntax: expected a key and a `:` | write `key: value`, with a space after the `:`
    1:11 Syntax: the value goes on after its closing quote | put the other kind of quotes around all of it
    1:7 Syntax: this text has a `\` that starts no known escape | write `\\`, or use single quotes
    1:7 Syntax: this text has half of a surrogate pair | write both `\u` escapes, or the character itself
    1:7 Syntax: this alias names no anchor above it | mark a value with `&name` first, or put quotes around text that starts with `*`
    2:18 Syntax: this alias is inside the value that it names | a value cannot contain itself
    2:16 InvalidValue: `<<` merges maps, but this is `5` | name a map with `&name`, and merge it with `<<: *name`
    4:15 Syntax: YAML reads `!has(context.a)` as a tag, and tags are not supported | put quotes around a value that starts with `!`
    "#);
}

#[test]
fn an_unquoted_expression_in_brackets_is_recognised() {
    assert_snapshot!(rendered("name: x\ncontext: { a: ${context.n} }\n"), @r"
    error: inside `{ … }` or `[ … ]`, YAML takes the `{` of `${…}` for its own
     --> case.yaml:2:15
      |
    2 | context: { a: ${context.n} }
      |               ^^^^^^^^^^^^
      |
      = help: put the whole value in quotes, as in `'${context.n}'`
    ");
    for context in ["[echo, n=${input.n}]", "{\n  a: ${a ? b : c},\n }", r#"{ a: "${x}", b: ${steps["a-b"]} }"#] {
        let found = problems(format!("name: x\ncontext: {context}\n"));
        assert!(found.contains("put the whole value in quotes"), "{found}");
    }
    assert!(!problems("name: x\ncontext: { a: \"${x}\" b }\n").contains("${"));
}

#[test]
fn a_json_file_is_held_to_json() {
    let error = with_file("case.json", "{\n  \"name\": \"x\",\n}", |path| CaseFile::load(path)).unwrap_err();
    assert_snapshot!(listed(error), @"3:1 Syntax: this is not valid JSON: key must be a string | JSON needs double quotes around keys and text, and allows no comments or trailing commas");
}

#[test]
fn bombs_are_refused_by_the_name_of_a_limit() {
    let chain = |first: &str, links: usize, link: fn(String) -> String| {
        let links: String = (0..links).map(|n| format!("  a{}: &a{0} {}\n", n + 1, link(format!("*a{n}")))).collect();
        problems(format!("name: x\ncontext:\n  a0: &a0 {first}\n{links}"))
    };
    let tenfold = |alias: String| format!("[{}]", [&*alias; 10].join(", "));
    let found = [
        chain("x", 30, tenfold),
        chain(&"x".repeat(100_000), 4, tenfold),
        chain("x", 200, |alias| format!("[{alias}]")),
        problems("[".repeat(1_000_000)),
        problems("- ".repeat(1_000_000)),
    ];
    assert_snapshot!(found.join("\n"), @r"
    10:12 Syntax: with its aliases written out, the file is larger than the limit of 2000000 values | repeat less, or keep large data in a file of its own
    6:37 Syntax: with its aliases written out, the file is larger than the limit of 64 MiB | repeat less, or keep large data in a file of its own
    102:14 Syntax: lists and maps nest deeper than the limit of 100 levels | flatten the value, or give it as text
    1:256 Syntax: lists and maps nest deeper than the limit of 100 levels | flatten the value, or give it as text
    1:201 Syntax: lists and maps nest deeper than the limit of 100 levels | flatten the value, or give it as text
    ");
}

#[test]
fn the_deepest_file_that_is_admitted_can_be_stored_and_read_back() {
    let nested = |levels| load(format!("name: x\ncontext:\n  a: {}{}", "[".repeat(levels), "]".repeat(levels)));
    let definition = nested(98).unwrap();
    assert_eq!(definition, serde_json::from_str(&serde_json::to_string(&definition).unwrap()).unwrap());
    assert!(nested(99).is_err());
}

#[test]
fn no_slip_of_one_character_breaks_the_loader() {
    for (at, character) in TIDES.char_indices() {
        let (before, after) = (&TIDES[..at], &TIDES[at + character.len_utf8()..]);
        let slips = ["", "é", "\n", "\t", "!", "&", "*", "[", "}", ":", "\"", "? ", "${", "!é "];
        for file in slips.map(|slip| format!("{before}{slip}{after}")).into_iter().chain([before.to_owned()]) {
            let Err(error) = load(&file) else { continue };
            assert_eq!(error.to_string().matches("= help: ").count(), error.diagnostics().len(), "{file}\n{error}");
            assert!(error.diagnostics().iter().all(|it| it.line <= file.split('\n').count()), "{file}\n{error}");
        }
    }
}

#[test]
fn what_was_pasted_from_a_page_is_named() {
    let files = [
        "\n```yaml\nname: x\n```\n",
        "name:\u{a0}x\ncontext: {}\n",
        "name: x\ncontext:\n  a:\n  \u{a0}\u{a0}b: 1\n",
        "name: x\ncontext: { a:\u{202f}1 }\n",
        "name: x\ncontext:\n  a:\n    -\u{a0}1\n",
        "name: x\ncontext:\n  to: bob\u{a0}\n",
        "name: x\ncontext:\n  to: Dover\u{a0}# where\n",
        "name: x\ncontext:\n  a: 1\n  to:\u{a0}Dover\n  b: 2\n",
        "name: x\ncontext:\n  to\u{200b}wn: Dover\n",
        "name: x\ngoals: { g: { achieved: context.a == “b” } }\n",
    ];
    assert_snapshot!(files.map(problems).join("\n"), @"
    2:1 Syntax: this is a Markdown code fence | remove the lines of backticks above and below the text
    1:6 Syntax: this only looks like a space: it is U+00A0, which YAML takes for text | type a plain space here, or put quotes around the text
    4:3 Syntax: this only looks like a space: it is U+00A0, which YAML takes for text | type a plain space here, or put quotes around the text
    2:14 Syntax: this only looks like a space: it is U+202F, which YAML takes for text | type a plain space here, or put quotes around the text
    4:6 Syntax: this only looks like a space: it is U+00A0, which YAML takes for text | type a plain space here, or put quotes around the text
    3:10 Syntax: this only looks like a space: it is U+00A0, which YAML takes for text | type a plain space here, or put quotes around the text
    3:12 Syntax: this only looks like a space: it is U+00A0, which YAML takes for text | type a plain space here, or put quotes around the text
    4:6 Syntax: this only looks like a space: it is U+00A0, which YAML takes for text | type a plain space here, or put quotes around the text
    3:5 Syntax: there is an invisible character here: it is U+200B, which YAML takes for text | delete it
    2:25 InvalidExpression: `context.a == “b”` is not a valid expression | unexpected character; text needs straight quotes, not curly ones
    ");
    let french = load("name: x\ndescription: 10\u{a0}km\ncontext: { a: 'note:\u{a0}b' }\n").unwrap();
    assert_eq!((&*french.description, &french.context["a"]), ("10\u{a0}km", &"note:\u{a0}b".into()));
}

#[test]
fn a_setting_may_be_true_in_any_case_and_a_fact_may_not() {
    let read = load("name: x\ncontext: { a: True }\ncapabilities: { c: { repeatable: TRUE } }\n").unwrap();
    assert_eq!((read.capabilities.get("c").unwrap().repeatable, &read.context["a"]), (Some(true), &"True".into()));
}

#[test]
fn a_comma_or_a_missing_space_inside_braces_changes_no_value_in_silence() {
    let facts = ["{ amount: 1,500 }", "{ amount:10 }", "{ to: Smith, John, by: van }"];
    assert_snapshot!(facts.map(|facts| problems(format!("name: x\ncontext: {facts}\n"))).join("\n"), @"
    2:22 Syntax: `500` is read as a key with no value | put a space after each `:`, and quotes around a value that has a `,` in it
    2:12 Syntax: `amount:10` is read as a key with no value | put a space after each `:`, and quotes around a value that has a `,` in it
    2:23 Syntax: `John` is read as a key with no value | put a space after each `:`, and quotes around a value that has a `,` in it
    ");
    let read = load("name: x\ncontext: { none: , phone: +441234, plus: +5 }\n").unwrap();
    assert_eq!(serde_json::json!(read.context), serde_json::json!({ "none": null, "phone": "+441234", "plus": 5 }));
}

//! Every command and every key is one that the product has, even in a block that is not run.

use std::fs;

use clap::Parser;
use planwright_adapters::CaseFile;

use super::Page;
use crate::{Chore, workspace};

#[test]
fn every_command_is_understood() {
    let mut count = 0;
    for page in Page::all().unwrap() {
        let script = String::from_iter(page.blocks().filter(|block| block.language == "sh").map(|block| block.text));
        for line in script.replace("\\\n", " ").lines() {
            let words = shlex::split(line).unwrap_or_default();
            for command in words.split(|word| ["|", "&", "&&", ">"].contains(&word.as_str())) {
                let understood = match command {
                    [program, ..] if program == "planwright" => {
                        planwright::command().try_get_matches_from(command).map(drop)
                    }
                    [cargo, chore, ..] if cargo == "cargo" && chore == "xtask" => {
                        Chore::try_parse_from(&command[1..]).map(drop)
                    }
                    _ => continue,
                };
                understood.unwrap_or_else(|error| panic!("{}: {line}\n{error}", page.name));
                count += 1;
            }
        }
    }
    assert!(count > 30, "only {count} were found");
}

/// A part of a case file is some of its keys, a capability, or steps.
#[test]
fn every_block_of_yaml_has_the_form_of_a_case_file_or_a_part_of_one() {
    let folder = workspace::scratch().unwrap();
    let file = folder.path().join("case.yaml");
    for page in Page::all().unwrap().iter().filter(|page| page.name != "docs/manor.md") {
        for block in page.blocks().filter(|block| block.language == "yaml") {
            let inside = |keys| format!("name: part\n{keys}\n    {}", block.text.replace('\n', "\n    "));
            let mut forms = vec![block.text.to_owned(), format!("name: part\n{}", block.text)];
            forms.extend(["capabilities:", "goals:\n  goal:", "goals:\n goal:\n  steps:"].map(inside));
            let is_sound = |text: &String| {
                fs::write(&file, text).unwrap();
                CaseFile::open(&file).and_then(|file| file.check(|_| Vec::new())).is_ok()
            };
            assert!(forms.iter().any(is_sound), "{}:\n{}", page.name, block.text);
        }
    }
}

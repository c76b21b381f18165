//! The examples at the end of each command's help.

use clap::Command;

const EXAMPLES: &str = include_str!("examples.txt");

/// Gives each command the lines that begin with its name.
pub(crate) fn with_examples(root: Command) -> Command {
    let name = root.get_name().to_owned();
    below(root, &name)
}

fn below(parent: Command, path: &str) -> Command {
    parent.mut_subcommands(|command| {
        let path = format!("{path} {}", command.get_name());
        let own = EXAMPLES.lines().filter(|line| line.starts_with(&format!("{path} ")));
        below(command, &path).after_help(own.fold("Examples:".to_owned(), |text, line| format!("{text}\n  {line}")))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_example_is_understood() {
        for line in EXAMPLES.lines() {
            let words = shlex::split(line).unwrap().into_iter().take_while(|word| word != ">");
            crate::command().try_get_matches_from(words).unwrap_or_else(|error| panic!("{line}: {error}"));
        }
    }

    #[test]
    fn every_command_has_one() {
        let root = crate::command();
        for command in root.get_subcommands().flat_map(|command| command.get_subcommands().chain([command])) {
            assert!(command.get_after_help().unwrap().to_string().contains("planwright"), "{command}");
        }
    }
}

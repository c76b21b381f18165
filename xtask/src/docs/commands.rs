//! The reference of the command line, from clap's tree of commands.

use clap::{Arg, ArgAction, Command, builder::StyledStr};

use super::page::{Page, link};

pub(super) fn page(root: Command) -> Page {
    let mut root = root.disable_help_subcommand(true);
    // Building gives each command its full name, and the global flags of those above it.
    root.build();
    let mut page = Page::new("Commands", "the doc comments of the commands in `cli/src`");
    describe(&mut page, &mut root);
    page
}

fn describe(page: &mut Page, command: &mut Command) {
    page.text(&sentence(command.get_long_about().or(command.get_about())));
    let usage = command.render_usage().to_string();
    page.code(&usage.trim_start_matches("Usage:").lines().map(str::trim).collect::<Vec<_>>().join("\n"));

    let subcommands = command.get_subcommands().filter(|subcommand| !subcommand.is_hide_set());
    page.table(["command", "what it does"], subcommands.map(summary));

    let mut arguments: Vec<_> = command.get_arguments().filter(|argument| is_worth_a_row(argument)).collect();
    arguments.sort_by_key(|argument| (!argument.is_positional(), argument.is_global_set()));
    page.table(["argument", "meaning"], arguments.into_iter().map(|argument| [spelling(argument), meaning(argument)]));
    let afterword = command.get_after_help().map(StyledStr::to_string).unwrap_or_default();
    match afterword.strip_prefix("Examples:\n  ") {
        Some(_) if command.has_subcommands() => {}
        Some(examples) => page.code(&examples.replace("\n  ", "\n")),
        None => page.text(&afterword),
    }

    for subcommand in command.get_subcommands_mut().filter(|subcommand| !subcommand.is_hide_set()) {
        page.heading(full_name(subcommand));
        describe(page, subcommand);
    }
}

fn summary(command: &Command) -> [String; 2] {
    [link(&format!("`{}`", command.get_name()), full_name(command)), sentence(command.get_about())]
}

fn full_name(command: &Command) -> &str {
    command.get_bin_name().unwrap_or(command.get_name())
}

fn is_worth_a_row(argument: &Arg) -> bool {
    !argument.is_hide_set() && !matches!(argument.get_action(), ArgAction::Help)
}

fn spelling(argument: &Arg) -> String {
    let short = argument.get_short().filter(|_| argument.get_long().is_some());
    short.map_or_else(|| format!("`{argument}`"), |short| format!("`-{short}`, `{argument}`"))
}

fn meaning(argument: &Arg) -> String {
    let mut parts = vec![sentence(argument.get_long_help().or(argument.get_help()))];
    // To clap, a plain switch has the values `true` and `false`, which nobody types.
    if argument.get_action().takes_values() {
        let values = argument.get_possible_values().into_iter().filter(|value| !value.is_hide_set());
        parts.extend(values.map(|value| {
            let meaning = value.get_help().map(|help| format!(": {}", sentence(Some(help)))).unwrap_or_default();
            format!("<br>`{}`{meaning}", value.get_name())
        }));
        parts.extend(default(argument).map(|default| format!("<br>By default {default}.")));
    }
    parts.concat()
}

fn default(argument: &Arg) -> Option<String> {
    let variable = argument.get_env().map(|name| format!("`${}`", name.display()));
    let value = argument.get_default_values().first().map(|value| format!("`{}`", value.display()));
    variable.into_iter().chain(value).reduce(|variable, value| format!("{variable}, or else {value}"))
}

/// Puts back the full stop that clap takes from a doc comment.
fn sentence(help: Option<&StyledStr>) -> String {
    help.map(|help| format!("{}.", help.to_string().trim_end_matches('.'))).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use clap::{Command, arg};

    #[test]
    fn a_nested_command_gets_a_section_and_a_hidden_one_does_not() {
        let solve = Command::new("solve").about("Find a plan").arg(arg!(--timeout <D> "A bound").default_value("5s"));
        let root =
            Command::new("tool").subcommands([Command::new("hddl").subcommand(solve), Command::new("x").hide(true)]);
        let page = super::page(root).to_string();
        assert!(page.contains("| [`solve`](#tool-hddl-solve) | Find a plan. |\n\n## tool hddl solve\n"), "{page}");
        assert!(page.contains("| `--timeout <D>` | A bound.<br>By default `5s`. |"), "{page}");
        assert!(!page.contains("tool x"), "{page}");
    }
}

//! The file that `--tokens` names. No message quotes it, since any word of it may be a secret.

use std::path::Path;

use planwright_adapters::TextFile;

use crate::exit::Failure;

pub(crate) const HINT: &str =
    "`--tokens FILE` reads a line `NAME: SECRET` for each token; `openssl rand -hex 24` makes a secret";

/// Each name, with its secret.
pub(crate) fn read(path: &Path) -> Result<Vec<(String, String)>, Failure> {
    let refuse = |fault| Failure::usage(format!("{}: {fault}", path.display()), HINT);
    let file = TextFile::read(path).map_err(|error| {
        Failure::usage(Vec::from_iter(error.diagnostics().iter().map(|it| it.message.as_str())).join("; "), HINT)
    })?;
    let lines = file
        .text()
        .lines()
        .map(str::trim)
        .zip(1..)
        .filter(|(line, _)| !matches!(*line, "" | "---") && !line.starts_with('#'));
    let tokens = lines.map(|(line, number)| {
        token(line).ok_or_else(|| refuse(format!("line {number} is not `NAME: SECRET`, with the secret itself")))
    });
    let tokens: Vec<_> = tokens.collect::<Result<_, _>>()?;
    // Or else a file that was emptied by mistake would open the server to all.
    if tokens.is_empty() { Err(refuse("it has no token".to_owned())) } else { Ok(tokens) }
}

/// It looks like YAML, so quotes and a comment mean what they would there. A placeholder is no secret.
fn token(line: &str) -> Option<(String, String)> {
    let (name, rest) = line.split_once(':').filter(|_| !line.starts_with(['{', '-']))?;
    let rest = rest.trim_start();
    let (secret, after) = match rest.chars().next()? {
        quote @ ('"' | '\'') => rest[1..].split_once(quote)?,
        '#' => return None,
        _ => rest.split_once(char::is_whitespace).unwrap_or((rest, "")),
    };
    let is_whole = after.trim_start().is_empty() || after.trim_start().starts_with('#');
    (is_whole && !secret.starts_with(['$', '<']))
        .then(|| (name.trim().trim_matches(['"', '\'']).to_owned(), secret.to_owned()))
}

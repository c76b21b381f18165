//! Tells the manor's story in a terminal, and in a browser: `cargo run -p manor-example`.

mod flags;
mod terminal;

use std::{
    io::{self, Write},
    process::ExitCode,
};

use clap::Parser;
use manor_example::{Play, PlayError, serve::Theatre};
use planwright_adapters::LoadError;

use flags::Flags;
use terminal::Terminal;

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let (code, message) = match perform(&Flags::parse()).await {
        Ok(()) => return ExitCode::SUCCESS,
        // Whoever was reading has heard enough.
        Err(Failure::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => return ExitCode::SUCCESS,
        Err(Failure::World(error)) => (2, error.render(console::colors_enabled_stderr())),
        Err(failure @ Failure::Usage(_)) => (2, format!("error: {failure}")),
        Err(failure) => (1, format!("error: {failure}")),
    };
    note(&message);
    ExitCode::from(code)
}

async fn perform(flags: &Flags) -> Result<(), Failure> {
    let mut play = Play::open(flags.options()?).await.map_err(|error| Failure::Usage(error.to_string()))?;
    let theatre = match flags.serve {
        Some(port) => Some(open_theatre(port, &play).await?),
        None => None,
    };
    let mut terminal = (!flags.json).then(|| Terminal::open(play.setting(), flags.minds)).transpose()?;
    while let Some(frame) = play.step().await? {
        let goes_on = frame.ending.is_none();
        terminal.iter_mut().try_for_each(|terminal| terminal.show(&frame))?;
        if let Some(theatre) = &theatre {
            theatre.show(frame);
        }
        if goes_on {
            interval(flags, theatre.as_ref()).await;
        }
    }
    if flags.json {
        writeln!(io::stdout(), "{:#}", serde_json::json!(play.finish().await?))?;
    }
    if let Some(theatre) = theatre {
        note(&format!("The story stays at {} until Ctrl-C.", theatre.url()));
        theatre.linger().await;
    }
    Ok(())
}

async fn open_theatre(port: u16, play: &Play) -> Result<Theatre, Failure> {
    let refuse = |error| Failure::Usage(format!("cannot serve on port {port}: {error}; try `--serve` with no port"));
    let theatre = Theatre::open(port, play.setting()).await.map_err(refuse)?;
    note(&format!("Open this page, and press Begin: {}", theatre.url()));
    Ok(theatre)
}

async fn interval(flags: &Flags, theatre: Option<&Theatre>) {
    if let Some(pace) = flags.pace {
        tokio::time::sleep(pace).await;
    }
    if let Some(theatre) = theatre {
        theatre.cue().await;
    }
}

/// Unlike `eprintln!`, this does not panic on a closed pipe.
fn note(message: &str) {
    _ = writeln!(io::stderr(), "{message}");
}

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    World(#[from] LoadError),
    #[error("{0}")]
    Usage(String),
    #[error(transparent)]
    Play(#[from] PlayError),
    #[error("cannot write the story: {0}")]
    Output(#[from] io::Error),
}

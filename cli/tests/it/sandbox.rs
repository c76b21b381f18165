//! A scratch folder in which to run the binary.

use std::{
    cell::RefCell,
    fs,
    path::Path,
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use tempfile::{NamedTempFile, TempDir};

use crate::transcript::{Outcome, redact};

/// A read, then a write, then another write that uses the first one's output.
pub(crate) const ORDER: &str = r#"
name: order
capabilities:
  quote: { risk: read, worker: { command: [sh, work.sh, quote] } }
  pay: { output: { type: string }, save: receipt, worker: { command: [sh, work.sh, pay] } }
  ship: { worker: { command: [sh, work.sh, ship] } }
goals:
  deliver:
    steps: [{ do: quote }, { do: pay, with: { amount: 40 } }, { do: ship, with: { receipt: "${steps.pay}" } }]
"#;

/// A folder with `case.yaml` and `work.sh`, and a transcript of the commands that have ended in it.
pub(crate) struct Sandbox {
    folder: TempDir,
    transcript: RefCell<Vec<String>>,
}

impl Sandbox {
    pub(crate) fn new(case: &str) -> Self {
        let sandbox = Sandbox { folder: TempDir::new().unwrap(), transcript: RefCell::default() };
        sandbox.write("case.yaml", case.trim_start());
        sandbox.write("work.sh", include_str!("work.sh"));
        sandbox
    }

    /// Runs `planwright` to its end, with arguments as a shell would split them.
    pub(crate) fn run(&self, arguments: &str) -> Outcome {
        self.start(arguments).finish()
    }

    /// Runs `planwright` to its end, with these lines on its stdin.
    pub(crate) fn run_typing(&self, arguments: &str, lines: &[&str]) -> Outcome {
        self.write("typed", &lines.iter().map(|line| format!("{line}\n")).collect::<String>());
        let typed = fs::File::open(self.path().join("typed")).unwrap();
        self.start_with(arguments, |command| command.stdin(typed)).finish()
    }

    pub(crate) fn start(&self, arguments: &str) -> Process<'_> {
        self.start_with(arguments, |command| command)
    }

    /// Starts `planwright`, once `adjust` has had its say on the environment and the streams.
    pub(crate) fn start_with(&self, arguments: &str, adjust: impl FnOnce(&mut Command) -> &mut Command) -> Process<'_> {
        // Unlike pipes, files never fill up, and can be read while the process runs.
        let [stdout, stderr] = [(); 2].map(|()| NamedTempFile::new().unwrap());
        let mut command = self.command(env!("CARGO_BIN_EXE_planwright"));
        command.args(shlex::split(arguments).unwrap());
        command.stdout(stdout.reopen().unwrap()).stderr(stderr.reopen().unwrap());
        let child = adjust(&mut command).spawn().unwrap();
        Process { sandbox: self, arguments: arguments.to_owned(), child, stdout, stderr }
    }

    /// Starts `planwright`, and returns once `worker` is at work, where it stays until it is [released](Self::release).
    pub(crate) fn start_until(&self, worker: &str, arguments: &str) -> Process<'_> {
        self.write(&format!("{worker}.gate"), "");
        let process = self.start(arguments);
        eventually(&format!("{worker} starts"), || self.lines("started").iter().any(|name| name == worker));
        process
    }

    pub(crate) fn release(&self, worker: &str) {
        fs::remove_file(self.path().join(format!("{worker}.gate"))).unwrap();
    }

    /// A command in this folder that none of the developer's own settings reach.
    pub(crate) fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.path()).stdin(Stdio::null());
        command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command
    }

    pub(crate) fn path(&self) -> &Path {
        self.folder.path()
    }

    pub(crate) fn write(&self, file: &str, text: &str) {
        fs::write(self.path().join(file), text).unwrap();
    }

    pub(crate) fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path().join(file)).unwrap()
    }

    /// The lines of a file; none if it does not exist.
    pub(crate) fn lines(&self, file: &str) -> Vec<String> {
        fs::read_to_string(self.path().join(file)).unwrap_or_default().lines().map(str::to_owned).collect()
    }

    /// The commands that have ended since the last call, with what they printed.
    pub(crate) fn transcript(&self) -> String {
        self.transcript.take().iter().map(|command| redact(command, self.path())).collect::<Vec<_>>().join("\n")
    }
}

/// A running `planwright`, which is killed if its test ends first.
pub(crate) struct Process<'a> {
    sandbox: &'a Sandbox,
    arguments: String,
    child: Child,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
}

impl Process<'_> {
    /// Sends a signal, such as `INT` or `KILL`.
    pub(crate) fn signal(&self, name: &str) {
        let kill = format!("kill -s {name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    pub(crate) fn wait_until_it_says(&self, words: &str) {
        eventually(&format!("stderr has `{words}`"), || text(&self.stderr).contains(words));
    }

    /// Where a `serve` listens, once it does.
    pub(crate) fn url(&self) -> String {
        let url = || Some(text(&self.stdout).strip_prefix("listening on ")?.strip_suffix("/\n")?.to_owned());
        eventually("the server listens", || url().is_some() || text(&self.stderr).contains("error"));
        url().unwrap_or_else(|| panic!("{}", text(&self.stderr)))
    }

    pub(crate) fn finish(mut self) -> Outcome {
        eventually(&format!("`{}` ends", self.arguments), || self.child.try_wait().unwrap().is_some());
        let outcome =
            Outcome { status: self.child.wait().unwrap(), stdout: text(&self.stdout), stderr: text(&self.stderr) };
        self.sandbox.transcript.borrow_mut().push(format!("$ planwright {}\n{outcome}", self.arguments));
        outcome
    }
}

impl Drop for Process<'_> {
    fn drop(&mut self) {
        _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn text(file: &NamedTempFile) -> String {
    String::from_utf8_lossy(&fs::read(file).unwrap()).into_owned()
}

/// The bound is there to end a test that hangs, and is far more than a busy machine needs.
pub(crate) fn eventually(what: &str, holds: impl FnMut() -> bool) {
    within(Duration::from_secs(45), what, holds);
}

pub(crate) fn within(bound: Duration, what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + bound;
    while !holds() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(10));
    }
}

use std::{
    fs::{self, Permissions},
    os::unix::fs::PermissionsExt,
    path::Path,
    process::Command,
    sync::Arc,
};

use insta::assert_snapshot;
use planwright_adapters::StandardWorkers;
use planwright_common_spi::{Job, WorkError, WorkerFactory, testing::ScriptedModel};
use planwright_engine_api::{Capability, Definition};
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::peer::{Peer, eventually};

async fn work(folder: &Path, spec: Value, input: Value) -> Result<Value, WorkError> {
    let mut definition = Definition::new("test");
    definition.folder = Some(folder.to_owned());
    let mut job = Job::new("test", input);
    job.idempotency_key = "key-1".to_owned();
    job.instance = "instance-1".to_owned();
    job.context.insert("topic", json!("tides"));
    StandardWorkers::new()
        .build(&serde_json::from_value(spec).unwrap(), &Default::default(), &definition)
        .unwrap()
        .work(job)
        .await
}

fn shell(script: &str) -> Value {
    json!({ "command": ["sh", "-c", script] })
}

async fn run(script: &str) -> Result<Value, WorkError> {
    work(tempdir().unwrap().path(), shell(script), json!({})).await
}

fn write(path: impl AsRef<Path>, text: &str, mode: u32) {
    // Through a process of its own: a sibling test that forks could inherit the open file, and make it "busy".
    assert!(
        Command::new("sh")
            .args(["-c", r#"printf %s "$0" > "$1""#, text])
            .arg(path.as_ref())
            .status()
            .unwrap()
            .success()
    );
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

/// The first letter of a process's state, if it exists.
fn state(id: &str) -> Option<char> {
    let listed = Command::new("ps").args(["-o", "stat=", "-p", id]).output().unwrap();
    String::from_utf8(listed.stdout).unwrap().trim().chars().next()
}

/// An orphan may stay a zombie, where the first process of a container does not reap.
pub(crate) fn is_dead(id: &str) -> bool {
    matches!(state(id), None | Some('Z'))
}

/// Notes the ids of its group's leader, of itself and of a grandchild, and waits.
const FAMILY: &str = "sleep 600 & echo $(ps -o pgid= -p $$) $$ $! > ids.new; mv ids.new ids; wait";

async fn family(folder: &Path) -> Vec<String> {
    eventually("the command has started", || folder.join("ids").exists()).await;
    let ids: Vec<_> = fs::read_to_string(folder.join("ids")).unwrap().split_whitespace().map(String::from).collect();
    assert!(ids.len() == 3 && !ids.iter().any(|id| is_dead(id)), "{ids:?}");
    ids
}

#[tokio::test]
async fn a_value_is_rendered_and_a_missing_reference_is_named() {
    let spec = json!({ "value": { "next": "${input.n + 1}", "about": "${context.topic}", "echo": "${input.text}" } });
    let output = work("/".as_ref(), spec.clone(), json!({ "n": 1, "text": "${context.topic}" })).await;
    assert_eq!(output, Ok(json!({ "next": 2, "about": "tides", "echo": "${context.topic}" })));

    for spec in [spec, json!({ "command": ["echo", "${input.n}"] })] {
        assert_eq!(work("/".as_ref(), spec, json!({})).await, Err(WorkError::failed("`input.n` is missing")));
    }
}

#[tokio::test]
async fn a_command_gets_its_arguments_environment_folder_and_input() {
    let folder = tempdir().unwrap();
    let script = r#"#!/bin/sh
        read -r input && printf '%s|' "$@" "$TOPIC" "$PLANWRIGHT_IDEMPOTENCY_KEY" "$CARGO_PKG_NAME" "$input" *.sh"#;
    write(folder.path().join("show.sh"), script, 0o755);
    let env = json!({ "TOPIC": "${context.topic}", "PLANWRIGHT_IDEMPOTENCY_KEY": "forged" });
    let spec = json!({ "command": ["./show.sh", "${input.text}", "${input.list}", ""], "env": env });
    let output = work(folder.path(), spec, json!({ "text": "a; $(b) *", "list": [1] })).await.unwrap();
    assert_snapshot!(output.as_str().unwrap(), @r#"a; $(b) *|[1]||tides|key-1|planwright-adapters|{"text":"a; $(b) *","list":[1]}|show.sh|"#);
}

#[tokio::test]
async fn a_command_is_told_its_instance() {
    assert_eq!(run("echo $PLANWRIGHT_INSTANCE").await, Ok(json!("instance-1")));
}

#[tokio::test]
async fn stdout_is_json_if_it_parses_and_otherwise_text() {
    assert_eq!(run(r#"echo ' {"n": [1, 2.5]}'"#).await, Ok(json!({ "n": [1, 2.5] })));
    assert_eq!(run("echo 42; echo noise >&2").await, Ok(json!(42)));
    assert_eq!(run(r"printf ' a\nb\n\n'").await, Ok(json!(" a\nb\n")));
    assert_eq!(run("echo '{} {}'").await, Ok(json!("{} {}")));
    assert_eq!(run("true").await, Ok(json!("")));
}

#[tokio::test]
async fn how_a_command_ends_decides_the_remedy() {
    let mut ends = Vec::new();
    for script in ["echo busy >&2; exit 75", "echo 1; echo no >&2; exit 3", "exit 1", "kill -9 $$", r"printf 'a\377'"] {
        ends.push(format!("{:?}", run(script).await.unwrap_err()));
    }
    assert_snapshot!(ends.join("\n"), @r#"
    TryAgain { reason: "`sh` exited with code 75 (try again): busy", after: None }
    Failed("`sh` exited with code 3: no")
    Failed("`sh` exited with code 1")
    Unknown("`sh` was killed by signal 9 (SIGKILL)")
    Unknown("the output of `sh` is not UTF-8 at byte 1; encode binary data as text")
    "#);
}

#[tokio::test]
async fn a_command_that_cannot_start_says_why() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    write(folder.join("plain.sh"), "#!/bin/sh\n", 0o644);
    write(folder.join("orphan.sh"), "#!/no/such/shell\n", 0o755);
    write(folder.join("bare.sh"), "echo\n", 0o755);
    let mut reasons = Vec::new();
    for program in
        ["no-such-program", "echo hi", "plain.sh", "./gone.sh", "./plain.sh", "./orphan.sh", "./bare.sh", "./"]
    {
        reasons.push(work(folder, json!({ "command": [program] }), json!({})).await);
    }
    reasons.push(work(&folder.join("gone"), json!({ "command": ["true"] }), json!({})).await);
    for argument in ["a\0b".to_owned(), "a".repeat(4 << 20)] {
        reasons.push(work(folder, json!({ "command": ["true", argument] }), json!({})).await);
    }
    let reasons: Vec<_> = reasons.into_iter().map(|reason| format!("{:?}", reason.unwrap_err())).collect();
    assert_snapshot!(reasons.join("\n").replace(folder.to_str().unwrap(), "FOLDER"), @r#"
    Failed("cannot start `no-such-program`: it was not found on the PATH")
    Failed("cannot start `echo hi`: it was not found on the PATH; there is no shell, so give each argument as an item")
    Failed("cannot start `plain.sh`: it was not found on the PATH; write `./plain.sh` for the file of that name")
    Failed("cannot start `./gone.sh`: there is no file `FOLDER/gone.sh`")
    Failed("cannot start `./plain.sh`: permission denied; make it executable with `chmod +x`")
    Failed("cannot start `./orphan.sh`: the interpreter that its `#!` line names was not found")
    Failed("cannot start `./bare.sh`: it is not a program; a script needs a first line such as `#!/bin/sh`")
    Failed("cannot start `./`: it is a folder")
    Failed("cannot start `true`: there is no folder `FOLDER/gone` to run it in")
    Failed("cannot start `true`: nul byte found in provided data")
    Failed("cannot start `true`: its arguments are too long; read large values from stdin")
    "#);
}

/// A test cannot set a variable, so one that cargo sets stands for a secret.
#[tokio::test]
async fn no_error_repeats_what_settings_read_from_env() {
    let echoing = |script| json!({ "command": ["sh", "-c", script], "env": { "KEY": "${env.CARGO_PKG_NAME}" } });
    let mut reasons = Vec::new();
    for spec in [
        echoing("echo bad key $KEY >&2; exit 1"),
        echoing("printf '%s%4090s' $KEY '' >&2; exit 75"),
        json!({ "command": ["./${env.CARGO_PKG_NAME}"] }),
        json!({ "command": ["${env.CARGO_PKG_NAME.upperAscii()}"] }),
        json!({ "value": "${{'a': 1}[env.CARGO_PKG_NAME]}" }),
        json!({ "value": "${env.PLANWRIGHT_TEST_NO_SUCH_KEY}" }),
    ] {
        reasons.push(format!("{:?}", work("/".as_ref(), spec, json!({})).await.unwrap_err()));
    }
    assert_snapshot!(reasons.join("\n"), @r#"
    Failed("`sh` exited with code 1: bad key [redacted]")
    TryAgain { reason: "`sh` exited with code 75 (try again): …[redacted]", after: None }
    Failed("cannot start `./[redacted]`: there is no file `/[redacted]`")
    Failed("cannot start `[redacted]`: it was not found on the PATH")
    Failed("`{'a': 1}[env.CARGO_PKG_NAME]`: `[redacted]` is missing")
    Failed("`env.PLANWRIGHT_TEST_NO_SUCH_KEY` is missing")
    "#);
}

#[tokio::test]
async fn a_model_that_echoes_its_prompt_gives_no_secret_away() {
    let model = ScriptedModel::new().json(json!({ "key": env!("CARGO_PKG_NAME") }));
    let mut definition = Definition::new("test");
    definition.limits.repairs = 0;
    let spec = serde_json::from_value(json!({ "prompt": "Use ${env.CARGO_PKG_NAME}." })).unwrap();
    let capability = Capability::new("ask", "").output(json!({ "properties": { "key": { "type": "integer" } } }));
    let mut job = Job::new("ask", json!({}));
    job.model = Some(Arc::new(model));
    let worker = StandardWorkers::new().build(&spec, &capability, &definition).unwrap();
    let reason = worker.work(job).await.unwrap_err().to_string();
    assert!(reason.contains(r#""[redacted]" is not of type"#), "{reason}");
}

#[test]
fn a_command_that_could_never_run_is_not_built() {
    let refusal = |spec| {
        StandardWorkers::new()
            .build(&serde_json::from_value(spec).unwrap(), &Default::default(), &Definition::new(""))
            .err()
            .map(|it| it.to_string())
    };
    assert_eq!(refusal(json!({ "command": [] })).unwrap(), "the command is empty");
    assert!(refusal(json!({ "command": ["env"], "env": { "A=B": "c" } })).unwrap().contains("A=B"));
}

#[tokio::test]
async fn no_pipe_can_hold_a_command_up() {
    let input = json!({ "text": "x".repeat(2 << 20) });
    let with_input = async |script| work("/".as_ref(), shell(script), input.clone()).await;
    assert!(with_input("cat").await == Ok(input.clone()));
    assert!(with_input("head -c 3000000 /dev/zero >&2; cat").await == Ok(input.clone()));
    assert_eq!(with_input("echo unread").await, Ok(json!("unread")));
    assert_eq!(with_input("exec <&- >&- 2>&-; sleep 0.1").await, Ok(json!("")));
}

#[tokio::test]
async fn only_the_end_of_stderr_is_kept() {
    let reason = run("yes é | head -n 1000000 >&2; echo the cause >&2; exit 1").await.unwrap_err().to_string();
    assert!(reason.starts_with("`sh` exited with code 1: …") && reason.ends_with("é\nthe cause"), "{reason}");
    assert!(reason.len() < 4200 && !reason.contains(char::REPLACEMENT_CHARACTER));
}

#[tokio::test]
async fn stdout_is_capped() {
    let full = run("yes a | tr -d '\\n' | head -c 16777216").await.unwrap();
    assert_eq!(full.as_str().unwrap().len(), 16 << 20);
    assert_snapshot!(format!("{:?}", run("trap '' PIPE; yes; sleep 600").await.unwrap_err()), @r#"Unknown("`sh` wrote more than the limit of 16 MiB to stdout; write large results to a file")"#);
}

/// With the clock paused the grace is over at once, so the output cannot depend on it.
#[tokio::test(start_paused = true)]
async fn a_background_child_neither_holds_up_the_step_nor_is_killed() {
    let child = run("sleep 600 & echo $!").await.unwrap().to_string();
    assert!(!is_dead(&child));
    assert!(Command::new("sh").args(["-c", "kill $0", &child]).status().unwrap().success());
}

#[tokio::test]
async fn a_command_has_a_group_of_its_own_and_leaves_no_zombie() {
    let ids = run("echo $(ps -o pgid= -p $$) $$ $(ps -o pgid= -p $PPID)").await.unwrap();
    let [group, command, ours] = ids.as_str().unwrap().split(' ').collect::<Vec<_>>()[..] else { panic!("{ids}") };
    assert_ne!(group, ours);
    assert_eq!((state(group), state(command)), (None, None));
}

#[tokio::test]
async fn dropping_an_attempt_kills_its_whole_group() {
    let leaves_the_group = json!({ "command": ["timeout", "600", "sh", "-c", FAMILY] });
    let signals_the_group = shell(&format!("trap '' TERM; sleep 0.5; kill 0; {FAMILY}"));
    for spec in [shell(FAMILY), leaves_the_group, signals_the_group] {
        let folder = tempdir().unwrap();
        let ids = tokio::select! {
            ended = work(folder.path(), spec, json!({})) => panic!("{ended:?}"),
            ids = family(folder.path()) => ids,
        };
        eventually("all are dead", || ids.iter().all(|id| is_dead(id))).await;
        eventually("the leader is reaped", || state(&ids[0]).is_none()).await;
    }
}

#[tokio::test]
async fn a_command_that_is_killed_takes_its_children_with_it() {
    let folder = tempdir().unwrap();
    let ended = work(folder.path(), shell("sleep 600 & printf $! > child; kill -9 $$"), json!({})).await;
    assert!(matches!(ended, Err(WorkError::Unknown(_))), "{ended:?}");
    let child = fs::read_to_string(folder.path().join("child")).unwrap();
    eventually("the child is dead", || is_dead(&child)).await;
}

#[tokio::test]
async fn a_command_dies_with_a_driver_that_is_killed() {
    if let Some(folder) = Peer::role() {
        panic!("{:?}", work(&folder, shell(FAMILY), json!({})).await);
    }
    let folder = tempdir().unwrap();
    let driver = Peer::start(folder.path());
    let ids = family(folder.path()).await;
    drop(driver);
    eventually("all are dead", || ids.iter().all(|id| is_dead(id))).await;
}

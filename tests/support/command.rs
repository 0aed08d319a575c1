use std::process::Stdio;

use hub_mcp::testing::Setup;
use serde_json::Value;
use tokio::process::Command;

/// The binary, with these settings and no others, away from any `.env`.
pub fn hub_mcp(setup: &Setup, args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_hub-mcp"));
    command.args(args).env_clear().env("PUBLIC_URL", "http://127.0.0.1:9").envs(&setup.settings);
    command.current_dir(env!("CARGO_TARGET_TMPDIR")).stdin(Stdio::null()).kill_on_drop(true);
    command
}

pub async fn run(setup: &Setup, args: &[&str]) -> Run {
    Run::of(&mut hub_mcp(setup, args)).await
}

#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub async fn of(command: &mut Command) -> Self {
        let output = command.output().await.unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code(), stdout, stderr }
    }

    #[track_caller]
    pub fn assert_done(&self) -> &Self {
        assert_eq!(self.code, Some(0), "{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn assert_failed(&self, words: &str) {
        assert!(
            self.code == Some(1) && self.stderr.contains(words),
            "expected a failure that says {words:?}: {self:?}"
        );
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("expected JSON: {self:?}"))
    }
}

use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{env, fs};

use hub_mcp::testing::Setup;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncRead, BufReader, Lines};
use tokio::process::{Child, Command};

use super::in_time;
use crate::support::{Run, Site};

/// Only a name: each process is reached at its own address.
const PUBLIC_URL: &str = "http://localhost";

/// The binary with these settings and no others, after `prelude` has run in the shell that it replaces.
pub fn command(setup: &Setup, prelude: &str, args: &[&str]) -> Command {
    let binary = env::var("HUB_MCP_BINARY").unwrap_or(env!("CARGO_BIN_EXE_hub-mcp").into());
    let mut command = Command::new("/bin/sh");
    command.args(["-c", &format!("{prelude}\nexec \"$0\" \"$@\"")]).arg(fs::canonicalize(binary).unwrap()).args(args);
    command.env_clear().envs(&setup.settings).envs([("PUBLIC_URL", PUBLIC_URL), ("PORT", "0")]);
    command.current_dir(env!("CARGO_TARGET_TMPDIR")).stdin(Stdio::null()).kill_on_drop(true);
    command
}

/// Runs an operator's command, which must succeed.
pub async fn operate(setup: &Setup, args: &[&str]) -> Run {
    let run = Run::of(&mut command(setup, "", args)).await;
    run.assert_done();
    run
}

/// `hub-mcp serve`. Dropping it kills it.
pub struct Process {
    pub site: Site,
    pub child: Child,
    /// What it has logged since it began to serve, and when.
    pub log: Arc<Mutex<Vec<(Instant, String)>>>,
    pub pid: u32,
}

impl Process {
    pub async fn start(setup: &Setup) -> Self {
        Self::spawn(command(setup, "", &["serve"]).stdout(Stdio::null())).await
    }

    pub async fn spawn(command: &mut Command) -> Self {
        let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
        let process = Self::once_serving(child, &mut lines).await;
        let log = process.log.clone();
        tokio::spawn(async move {
            while let Ok(Some(line)) = lines.next_line().await {
                log.lock().unwrap().push((Instant::now(), line));
            }
        });
        process
    }

    /// Reads its log as far as the line that gives its address.
    pub async fn once_serving(child: Child, log: &mut Lines<BufReader<impl AsyncRead + Unpin>>) -> Self {
        let mut said = String::new();
        let address = loop {
            let line = in_time("the server starts", log.next_line()).await.unwrap();
            let line = line.unwrap_or_else(|| panic!("the server did not start: {said}"));
            match serde_json::from_str::<Value>(&line).unwrap_or_default()["address"].as_str() {
                Some(address) => break address.parse().unwrap(),
                None => said += &line,
            }
        };
        let http = reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none()).tls_certs_only([]);
        let http = http.pool_idle_timeout(Duration::from_secs(1)).timeout(Duration::from_secs(90)).build().unwrap();
        let site = Site { address, url: PUBLIC_URL.into(), http };
        Self { site, pid: child.id().unwrap(), child, log: Arc::default() }
    }

    pub async fn signal(&self, name: &str) {
        let kill = Command::new("/bin/sh").args(["-c", &format!("kill -{name} {}", self.pid)]).status().await;
        assert!(kill.unwrap().success());
    }

    /// SIGTERM, which must end it cleanly.
    pub async fn stop(&mut self) {
        self.signal("TERM").await;
        let status = in_time("the server exits", self.child.wait()).await.unwrap();
        assert!(status.success(), "{status}: {:?}", self.log.lock().unwrap().last());
    }

    /// SIGKILL, which must be what ends it.
    pub async fn kill(&mut self) {
        assert_eq!(self.child.try_wait().unwrap(), None, "it had died: {:?}", self.log.lock().unwrap().last());
        self.child.kill().await.unwrap();
    }

    pub fn resident_mib(&self) -> u64 {
        self.status_kib("VmRSS:") / 1024
    }

    pub fn peak_resident_mib(&self) -> u64 {
        self.status_kib("VmHWM:") / 1024
    }

    pub fn open_files(&self) -> usize {
        fs::read_dir(format!("/proc/{}/fd", self.pid)).unwrap().count()
    }

    fn status_kib(&self, field: &str) -> u64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.pid)).unwrap();
        let (_, rest) = status.split_once(field).expect("the server is alive");
        rest.split_whitespace().next().unwrap().parse().unwrap()
    }
}

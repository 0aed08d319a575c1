//! The faults. They are paced by the clients' progress, so a slow machine sees the same run.

use std::env;
use std::time::{Duration, Instant};

use hub_mcp::sandbox::{Fault, Odds};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use sqlx::{Connection, Executor};
use tokio::process::Command;
use tokio::time::sleep;

use super::state::Soak;
use crate::faults::rig::{Link, Process, open_database};
use crate::support::eventually;

const SPOILED_ROUTES: [&str; 9] = [
    "POST /transactions",
    "POST /mandala/send",
    "POST /messages/thread",
    "POST /event/{id}/invite/{user}",
    "POST /mandala/key/token",
    "GET /mandala/v1/me",
    "GET /user",
    "GET /event/{id}",
    "GET /v2/transactions",
];

pub struct Chaos<'a> {
    soak: &'a Soak,
    rng: StdRng,
    pub link: Option<Link>,
    pub processes: Vec<Process>,
    /// What the processes that are gone had logged.
    log: Vec<(Instant, String)>,
    pub sigkills: Vec<Instant>,
    /// Taken after the last kill, while the same processes live on.
    pub samples: Vec<Sample>,
}

/// The most that any one replica holds, and all their connections to PostgreSQL.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sample {
    pub resident_mib: u64,
    pub open_files: usize,
    pub database_connections: usize,
}

impl<'a> Chaos<'a> {
    pub async fn start(soak: &'a Soak, link: Option<Link>) -> Self {
        let count = soak.replicas.borrow().len();
        let processes = futures_util::future::join_all((0..count).map(|_| Process::start(&soak.setup))).await;
        soak.replicas.replace(processes.iter().map(|process| Some(process.site.clone())).collect());
        let harmless =
            Odds { slow: 0.03, longest_delay: Duration::from_millis(300), dropped_before: 0.005, ..Odds::default() };
        let odds = Odds { dropped_after: 0.005, error_after: 0.005, rubbish: 0.005, contradictory: 0.005, ..harmless };
        for (number, route) in (0..).zip(SPOILED_ROUTES) {
            soak.setup.sandbox.fault(route, Fault::random(soak.seed + number, odds));
        }
        // A visit drops a renewal's reply itself, so that it knows whose connection may end.
        soak.setup.sandbox.fault("PUT /token", Fault::random(soak.seed, Odds { slow: 0.5, ..harmless }));
        let rng = StdRng::seed_from_u64(soak.seed);
        Self { soak, rng, link, processes, log: Vec::new(), sigkills: Vec::new(), samples: Vec::new() }
    }

    pub async fn run(&mut self, sends: u64, kills: u64, deadline: Instant) {
        let steps = kills + kills.div_ceil(2).max(1);
        for step in 0..steps {
            let due = self.soak.noted("sends") + sends.div_ceil(steps);
            while self.soak.noted("sends") < due && Instant::now() < deadline {
                sleep(Duration::from_millis(20)).await;
                if step >= kills {
                    self.samples.push(self.sample());
                }
            }
            if Instant::now() >= deadline {
                break;
            }
            if step < kills {
                self.replace_a_replica(step % 4 == 3).await;
            }
            if step % 4 == 1 {
                self.upset_the_database(step / 4).await;
            }
        }
        self.soak.over.set(true);
        self.soak.setup.sandbox.clear_faults();
    }

    async fn replace_a_replica(&mut self, gently: bool) {
        let which = self.rng.random_range(0..self.processes.len());
        let process = &mut self.processes[which];
        self.soak.replicas.borrow_mut()[which] = None;
        if gently {
            process.stop().await;
        } else {
            process.kill().await;
            self.sigkills.push(Instant::now());
        }
        self.soak.note(if gently { "SIGTERM" } else { "SIGKILL" });
        let old = std::mem::replace(process, Process::start(&self.soak.setup).await);
        self.log.append(&mut old.log.lock().unwrap());
        self.soak.replicas.borrow_mut()[which] = Some(process.site.clone());
    }

    async fn upset_the_database(&mut self, turn: u64) {
        let outage = Duration::from_millis(self.rng.random_range(100..1500));
        match (&self.link, env::var("SOAK_RESTART_DATABASE")) {
            (None, _) => {
                let mut database = open_database(self.soak.setup.database_url()).await;
                eventually(async || database.execute("BEGIN IMMEDIATE").await.is_ok()).await;
                sleep(outage).await;
                database.close().await.unwrap();
                self.soak.note("database locked");
            }
            (Some(_), Ok(restart)) if turn % 2 == 1 => {
                assert!(Command::new("/bin/sh").args(["-c", &restart]).status().await.unwrap().success());
                self.soak.note("database restarted");
            }
            (Some(link), _) => {
                // Seldom, since only a time-out ends it.
                let silently = turn % 16 == 6;
                if silently {
                    link.silence()
                } else {
                    link.cut()
                }
                sleep(outage).await;
                link.restore();
                self.soak.note(if silently { "database silenced" } else { "database cut off" });
            }
        }
    }

    pub fn sample(&self) -> Sample {
        Sample {
            resident_mib: self.processes.iter().map(Process::resident_mib).max().unwrap(),
            open_files: self.processes.iter().map(Process::open_files).max().unwrap(),
            database_connections: self.link.as_ref().map_or(0, Link::connections),
        }
    }

    /// The lines that any process has logged with these words.
    pub fn logged(&self, words: &str) -> Vec<(Instant, String)> {
        let matching = |log: &[(Instant, String)]| -> Vec<_> {
            log.iter().filter(|(_, line)| line.contains(words)).cloned().collect()
        };
        let living = self.processes.iter().flat_map(|process| matching(&process.log.lock().unwrap()));
        living.chain(matching(&self.log)).collect()
    }
}

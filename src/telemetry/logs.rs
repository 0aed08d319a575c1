//! Logs go to standard error, through a queue, so that a blocked pipe holds up no request.

use std::io::{self, IsTerminal, Write};
use std::str::FromStr;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use tracing::level_filters::LevelFilter;
use tracing_appender::non_blocking::{NonBlocking, NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use super::json::JsonLines;
use super::request_id;
use crate::config::{LogFormat, Settings};

const QUEUED_LINES: usize = 16_384;

/// Writes on a thread of its own, and drops lines when the queue is full. Dropping the guard flushes it.
pub fn queued(output: impl Write + Send + 'static) -> (NonBlocking, WorkerGuard) {
    NonBlockingBuilder::default().buffered_lines_limit(QUEUED_LINES).finish(output)
}

/// Dropping it flushes a queue, or gives up. With a full queue, [`WorkerGuard`] prints to an output that may be stuck.
pub struct Flush(Option<WorkerGuard>);

impl From<WorkerGuard> for Flush {
    fn from(guard: WorkerGuard) -> Self {
        Self(Some(guard))
    }
}

impl Drop for Flush {
    fn drop(&mut self) {
        let guard = self.0.take();
        // Dropping `done`, after the guard, is what ends the wait.
        let (done, wait) = mpsc::channel::<()>();
        let _ = thread::Builder::new().spawn(move || drop((guard, done)));
        let _ = wait.recv_timeout(Duration::from_secs(2));
    }
}

pub fn start(settings: &Settings) -> Flush {
    let terminal = io::stderr().is_terminal();
    let (writer, guard) = queued(io::stderr());
    let format = settings.log_format.unwrap_or(if terminal { LogFormat::Text } else { LogFormat::Json });
    let layer = match format {
        LogFormat::Text => {
            tracing_subscriber::fmt::layer().with_writer(writer).with_ansi(terminal).with_target(false).boxed()
        }
        LogFormat::Json => JsonLines(writer).boxed(),
    };
    // Whatever RUST_LOG says, a library logs only its warnings: its finer lines hold URLs and headers.
    let ours = Targets::new().with_default(LevelFilter::WARN).with_target("hub_mcp", LevelFilter::TRACE);
    let asked = Targets::from_str(&settings.log_filter).unwrap_or_default();
    // A misspelt level is read as a module's name, which must not silence the errors.
    let asked = if asked.default_level().is_some() { asked } else { asked.with_default(LevelFilter::WARN) };
    let asked = asked.with_target(request_id::TARGET, LevelFilter::ERROR);
    let _ = tracing_subscriber::registry().with(layer).with(ours).with(asked).try_init();
    guard.into()
}

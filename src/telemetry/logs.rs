//! Logs go to standard error, through a queue, so that a blocked pipe holds up no request.

use std::io::{self, IsTerminal, Write};
use std::str::FromStr;
use std::sync::mpsc;
use std::time::Duration;
use std::{fmt, thread};

use tracing::level_filters::LevelFilter;
use tracing::{Event, Subscriber};
use tracing_appender::non_blocking::{NonBlocking, NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::{JsonFields, Writer};
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::prelude::*;
use tracing_subscriber::registry::LookupSpan;

use crate::config::{LogFormat, Settings};

const QUEUED_LINES: usize = 16_384;

tokio::task_local! {
    /// A task-local, because a tracing span for each request would cost a twentieth of a tool call.
    pub static REQUEST_ID: RequestId;
}

/// Names one request, in its reply and in its log lines.
#[derive(Clone, Copy)]
pub struct RequestId([u8; 16]);

impl RequestId {
    pub fn generate() -> Self {
        let mut text = [0; 16];
        let _ = hex::encode_to_slice(rand::random::<[u8; 8]>(), &mut text);
        Self(text)
    }

    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.0).unwrap_or_default()
    }
}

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
    let layer = tracing_subscriber::fmt::layer().with_writer(writer).with_ansi(terminal);
    let format = settings.log_format.unwrap_or(if terminal { LogFormat::Text } else { LogFormat::Json });
    let line = tracing_subscriber::fmt::format();
    let layer = match format {
        LogFormat::Text => layer.event_format(WithRequestId(line.with_target(false), format)).boxed(),
        LogFormat::Json => layer
            .fmt_fields(JsonFields::new())
            .event_format(WithRequestId(line.json().flatten_event(true), format))
            .boxed(),
    };
    // Whatever RUST_LOG says, a library logs only its warnings: its finer lines hold URLs and headers.
    let ours = Targets::new().with_default(LevelFilter::WARN).with_target("hub_mcp", LevelFilter::TRACE);
    let asked = Targets::from_str(&settings.log_filter).unwrap_or_default();
    // A misspelt level is read as a module's name, which must not silence the errors.
    let asked = if asked.default_level().is_some() { asked } else { asked.with_default(LevelFilter::WARN) };
    let _ = tracing_subscriber::registry().with(layer).with(ours).with(asked).try_init();
    guard.into()
}

struct WithRequestId<F>(F, LogFormat);

impl<S, N, F> FormatEvent<S, N> for WithRequestId<F>
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
    F: FormatEvent<S, N>,
{
    fn format_event(&self, cx: &FmtContext<'_, S, N>, mut writer: Writer<'_>, event: &Event<'_>) -> fmt::Result {
        let Ok(id) = REQUEST_ID.try_get() else { return self.0.format_event(cx, writer, event) };
        let mut line = String::new();
        self.0.format_event(cx, Writer::new(&mut line), event)?;
        let (line, id) = (line.trim_end(), id.as_str());
        match self.1 {
            LogFormat::Text => writeln!(writer, "{line} request_id={id}"),
            LogFormat::Json => writeln!(writer, r#"{},"request_id":"{id}"}}"#, line.strip_suffix('}').unwrap_or(line)),
        }
    }
}

/// For work that goes on outside its request's own future.
pub fn keeping_request_id<F: Future>(work: F) -> impl Future<Output = F::Output> {
    REQUEST_ID.scope(REQUEST_ID.try_get().unwrap_or_else(|_| RequestId::generate()), work)
}

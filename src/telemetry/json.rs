//! Writes each event as one flat JSON object, with the fields of its spans beside its own.
//!
//! The stock formatter nests a span's fields, and serialises them as each span begins, whether or not anything is
//! logged in it.

use std::fmt::Debug;
use std::io::Write;

use serde::Serializer;
use serde_json::Value;
use tracing::field::{Field, Visit};
use tracing::span::{Attributes, Id};
use tracing::{Event, Subscriber};
use tracing_appender::non_blocking::NonBlocking;
use tracing_subscriber::Layer;
use tracing_subscriber::layer::Context;
use tracing_subscriber::registry::LookupSpan;

pub struct JsonLines(pub NonBlocking);

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for JsonLines {
    fn on_new_span(&self, attributes: &Attributes<'_>, id: &Id, cx: Context<'_, S>) {
        if let Some(span) = cx.span(id) {
            let mut fields = Fields::default();
            attributes.record(&mut fields);
            span.extensions_mut().insert(fields);
        }
    }

    fn on_event(&self, event: &Event<'_>, cx: Context<'_, S>) {
        let mut fields = Fields::default();
        fields.add("timestamp", format!("{:.6}", jiff::Timestamp::now()));
        fields.add("level", event.metadata().level().as_str());
        event.record(&mut fields);
        fields.add("target", event.metadata().target());
        for span in cx.event_scope(event).into_iter().flatten() {
            for (name, value) in span.extensions().get::<Fields>().into_iter().flat_map(|fields| &fields.0) {
                fields.add(name, value.clone());
            }
        }
        let mut line = Vec::new();
        if serde_json::Serializer::new(&mut line).collect_map(fields.0).is_ok() {
            line.push(b'\n');
            let _ = self.0.clone().write_all(&line);
        }
    }
}

#[derive(Default)]
struct Fields(Vec<(&'static str, Value)>);

impl Fields {
    /// The first value for a name stands.
    fn add(&mut self, name: &'static str, value: impl Into<Value>) {
        // An event from the `log` crate carries its target as a field.
        let name = if name == "log.target" { "target" } else { name };
        if self.0.iter().all(|(known, _)| *known != name) {
            self.0.push((name, value.into()));
        }
    }
}

impl Visit for Fields {
    fn record_debug(&mut self, field: &Field, value: &dyn Debug) {
        self.add(field.name(), format!("{value:?}"));
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.add(field.name(), value);
    }

    fn record_bool(&mut self, field: &Field, value: bool) {
        self.add(field.name(), value);
    }

    fn record_i64(&mut self, field: &Field, value: i64) {
        self.add(field.name(), value);
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.add(field.name(), value);
    }

    fn record_f64(&mut self, field: &Field, value: f64) {
        self.add(field.name(), value);
    }
}

//! Lets the network outlive its process: each write is appended to a file, and made again at the next start.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::call::{Call, Request};
use super::large::Large;
use super::network::Network;
use super::seed;
use super::service::Service;
use crate::domain::Time;

pub struct Diary(File);

/// The first line: what the writes were made on.
#[derive(Deserialize, Serialize)]
struct Beginning {
    millis: i64,
    large: Option<Large>,
}

#[derive(Deserialize, Serialize)]
struct Entry {
    millis: i64,
    caller: Option<u64>,
    route: String,
    path: String,
    body: Value,
}

impl Diary {
    /// Gives the network as the file left it, or a new one if there is no file.
    pub fn open(path: &Path, large: Option<Large>, now: Time) -> io::Result<(Self, Network)> {
        let mut diary = Self(File::options().read(true).append(true).create(true).open(path)?);
        let lines = diary.whole_lines()?;
        let mut lines = lines.lines();
        let mut beginning = Beginning { millis: now.millis(), large };
        match lines.next() {
            Some(line) => beginning = serde_json::from_str(line)?,
            None => diary.append(&beginning)?,
        }
        if beginning.large != large {
            return Err(io::Error::other("it holds a network of another size or seed"));
        }
        let began = Time::from_millis(beginning.millis);
        let mut network = seed::network(began);
        if let Some(large) = large {
            large.grow(&mut network, began);
        }
        for line in lines {
            repeat(&mut network, serde_json::from_str(line)?);
        }
        Ok((diary, network))
    }

    /// Keeps a call, if it is one that can change the network.
    pub fn note(&mut self, call: &Call) -> io::Result<()> {
        if Service::write_route(call.route).is_none() {
            return Ok(());
        }
        let Request { caller, path, json, .. } = call.request.clone();
        self.append(&Entry { millis: call.now.millis(), caller, route: call.route.into(), path, body: json })
    }

    /// Drops a last line that a crash or a full disk cut short. Its write was never made.
    fn whole_lines(&mut self) -> io::Result<String> {
        let mut bytes = Vec::new();
        self.0.read_to_end(&mut bytes)?;
        bytes.truncate(bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1));
        self.0.set_len(bytes.len() as u64)?;
        String::from_utf8(bytes).map_err(io::Error::other)
    }

    fn append(&mut self, line: &impl Serialize) -> io::Result<()> {
        self.0.write_all((serde_json::to_string(line)? + "\n").as_bytes())
    }
}

fn repeat(network: &mut Network, entry: Entry) {
    let Some(&(route, _, handler)) = Service::write_route(&entry.route) else { return };
    let method = route.split(' ').next().unwrap_or("").into();
    let request = Request { method, path: entry.path, json: entry.body, caller: entry.caller, ..Request::default() };
    let mut call = Call::of(request, String::new(), Time::from_millis(entry.millis));
    if call.follow(route) {
        // One that was refused is refused again.
        let _ = handler(network, &call);
    }
}

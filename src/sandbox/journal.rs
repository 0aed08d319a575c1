//! What the services saw, for tests to read.

use super::call::Request;

const MAX_VIOLATIONS: usize = 1000;

#[derive(Default)]
pub struct Journal {
    pub recording: bool,
    pub requests: Vec<Request>,
    pub violations: Vec<String>,
}

impl Journal {
    /// Keeps the request if recording, and gives its place.
    pub fn note(&mut self, request: &Request) -> Option<usize> {
        self.recording.then(|| {
            self.requests.push(request.clone());
            self.requests.len() - 1
        })
    }

    pub fn blame(&mut self, request: &Request, broken_rule: Option<String>) {
        if let Some(rule) = broken_rule.filter(|_| self.violations.len() < MAX_VIOLATIONS) {
            self.violations.push(format!("{} {}: {rule}", request.method, request.path));
        }
    }
}

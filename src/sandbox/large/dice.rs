//! Seeded chance, and the filling of blanks in a sentence.

use std::ops::Range;
use std::time::Duration;

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::words;
use crate::domain::{DAY, Time};

pub struct Dice {
    rng: StdRng,
    now: Time,
}

impl Dice {
    pub fn new(seed: u64, now: Time) -> Self {
        Self { rng: StdRng::seed_from_u64(seed), now }
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.rng.random_bool(probability)
    }

    pub fn number(&mut self, range: Range<i64>) -> i64 {
        self.rng.random_range(range)
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.random_range(..choices.len())]
    }

    /// Different ones, in any order.
    pub fn pick_some<T: Copy>(&mut self, choices: &[T], count: Range<usize>) -> Vec<T> {
        let count = self.rng.random_range(count);
        choices.sample(&mut self.rng, count).copied().collect()
    }

    pub fn days_ago(&self, days: u32) -> Time {
        self.now - DAY * days
    }

    /// A moment of the last so many days.
    pub fn within_days(&mut self, days: u32) -> Time {
        self.now - self.up_to(DAY * days)
    }

    /// At least a minute.
    pub fn up_to(&mut self, longest: Duration) -> Duration {
        Duration::from_secs(self.rng.random_range(60..longest.as_secs()))
    }

    /// One of the sentences, about anything.
    pub fn fill_one(&mut self, sentences: &[&str]) -> String {
        let thing = self.pick(words::THINGS);
        let sentence = self.pick(sentences);
        self.fill(sentence, thing)
    }

    /// Some of the sentences, about one thing.
    pub fn fill_some(&mut self, sentences: &[&str], count: Range<usize>, thing: &str) -> String {
        let chosen = self.pick_some(sentences, count);
        chosen.iter().map(|sentence| self.fill(sentence, thing)).collect::<Vec<_>>().join(" ")
    }

    pub fn fill(&mut self, sentence: &str, thing: &str) -> String {
        sentence
            .replace("{thing}", thing)
            .replace("{place}", self.pick(words::PLACES))
            .replace("{day}", self.pick(words::WEEKDAYS))
            .replace("{name}", self.pick(words::FIRST_NAMES))
            .replace("{n}", &self.number(2..30).to_string())
    }
}

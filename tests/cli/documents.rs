//! Keeps the reference and the example file in step with the settings that are read.

use std::collections::BTreeSet;

use regex_lite::Regex;

use crate::cli::process::folder_with;
use crate::support::{Run, hub_mcp, setup};

const SOURCE: &str = include_str!("../../src/config/settings.rs");
const REFERENCE: &str = include_str!("../../docs/configuration.md");
const EXAMPLE: &str = include_str!("../../config/hub-mcp.example.toml");

fn names(pattern: &str, text: &str) -> BTreeSet<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_uppercase()).collect()
}

#[test]
fn the_reference_and_the_example_name_every_setting_and_no_other() {
    let mut settings = names(r#""([A-Z][A-Z_]+)""#, SOURCE);
    assert!(settings.remove("REDIS_URL") && settings.contains("PORT"));
    assert_eq!(names(r"(?m)^\| `([A-Z_]+)` \|", REFERENCE), settings);
    assert_eq!(names(r"(?m)^(?:# )?([a-z_]+) = ", EXAMPLE), settings);
}

#[test]
fn the_reference_gives_the_defaults_that_are_used() {
    let defaults = Regex::new(r#"r\.or\("([A-Z_]+)", "([^"]+)""#).unwrap();
    let rows: Vec<_> = defaults.captures_iter(SOURCE).map(|it| format!("| `{}` | `{}` |", &it[1], &it[2])).collect();
    assert!(rows.len() > 20);
    assert_eq!(rows.iter().find(|row| !REFERENCE.contains(*row)), None);
}

#[tokio::test]
async fn every_line_of_the_example_is_usable() {
    let uncommented = Regex::new(r"(?m)^# ([a-z_]+ = )").unwrap().replace_all(EXAMPLE, "$1");
    let folder = folder_with(&[("hub.toml", uncommented.as_bytes())]);
    let mut list = hub_mcp(&setup(), &["clients", "list", "--config", "hub.toml"]);
    Run::of(list.env("DATABASE_URL", "sqlite://hub.db").current_dir(&folder)).await.assert_done();
}

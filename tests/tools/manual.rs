use std::{env, fs};

use hub_mcp::Registry;

#[test]
fn the_tool_reference_is_current() {
    let (path, manual) = (concat!(env!("CARGO_MANIFEST_DIR"), "/docs/tools.md"), Registry::built_in().manual());
    if env::var("UPDATE_DOCS").is_ok_and(|value| value == "1") {
        fs::write(path, &manual).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap() == manual,
        "docs/tools.md is stale: run UPDATE_DOCS=1 cargo test the_tool_reference"
    );
}

use papaya::HashSet;

/// The tools that an operator has switched off, as this process last heard.
#[derive(Default)]
pub struct KillSwitches(HashSet<String>);

impl KillSwitches {
    pub fn is_off(&self, tool: &str) -> bool {
        self.0.pin().contains(tool)
    }

    /// A tool that stays off is never on meanwhile.
    pub(super) fn replace(&self, disabled: Vec<String>) {
        let switches = self.0.pin();
        switches.retain(|tool| disabled.contains(tool));
        for tool in disabled {
            switches.insert(tool);
        }
    }
}

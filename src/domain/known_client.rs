//! The clients that `ALLOWED_REDIRECT_URIS` can admit by name.

use super::redirect::{RedirectRule, RedirectUri};

const BAD_ENTRY: &str = "must be a client's name (claude, loopback, chatgpt, cursor, vscode or copilot-studio), \
                         a whole redirect URI, or scheme://host:* for every URI on one host";

#[derive(Clone, Copy, Debug, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum KnownClient {
    Claude,
    /// Any program on the member's own computer, such as Claude Code or Codex.
    Loopback,
    Chatgpt,
    Cursor,
    Vscode,
    CopilotStudio,
}

impl KnownClient {
    /// The entries that its name stands for. The first is the one that it cannot do without.
    fn entries(self) -> &'static [&'static str] {
        match self {
            Self::Claude => &["https://claude.ai/api/mcp/auth_callback", "https://claude.com/api/mcp/auth_callback"],
            Self::Loopback => &["http://localhost:*", "http://127.0.0.1:*", "http://[::1]:*"],
            Self::Chatgpt => &["https://chatgpt.com/connector_platform_oauth_redirect"],
            Self::Cursor => &[
                "cursor://anysphere.cursor-mcp/oauth/callback",
                "https://www.cursor.com/agents/mcp/oauth/callback",
                "http://localhost:8787/callback",
            ],
            Self::Vscode => &[
                "https://vscode.dev/redirect",
                "https://insiders.vscode.dev/redirect",
                "http://127.0.0.1:33418/",
                "http://127.0.0.1/",
            ],
            Self::CopilotStudio => &["https://global.consent.azure-apim.net:*"],
        }
    }

    fn rules(self) -> Result<Vec<RedirectRule>, &'static str> {
        let per_connector =
            matches!(self, Self::Chatgpt).then_some(RedirectRule::WithId("https://chatgpt.com/connector/oauth/"));
        self.entries().iter().map(|entry| entry.parse()).chain(per_connector.map(Ok)).collect()
    }

    /// Whether these rules let it in, by its name or by its callback spelt out.
    pub fn is_admitted_by(self, rules: &[RedirectRule]) -> bool {
        let callback = self.entries()[0].replace(":*", ":1/any").parse::<RedirectUri>();
        callback.is_ok_and(|callback| rules.iter().any(|rule| rule.allows(&callback)))
    }
}

/// Reads one entry of `ALLOWED_REDIRECT_URIS`.
pub fn redirect_rules(entry: &str) -> Result<Vec<RedirectRule>, &'static str> {
    match entry.parse::<KnownClient>() {
        Ok(client) => client.rules(),
        Err(_) if entry.contains(':') => entry.parse().map(|rule| vec![rule]),
        Err(_) => Err(BAD_ENTRY),
    }
}

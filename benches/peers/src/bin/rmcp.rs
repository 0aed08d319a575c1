//! The official Rust SDK's stateless service on axum, with JSON replies.

use std::sync::Arc;

use axum::serve::ListenerExt;
use hub_mcp_peers::profile::{Arguments, HubId};
use hub_mcp_peers::settings;
use rmcp::handler::server::common::FromContextPart;
use rmcp::handler::server::router::tool::{ToolRoute, ToolRouter};
use rmcp::handler::server::tool::{IntoCallToolResult, ToolCallContext};
use rmcp::handler::server::wrapper::{Json, Parameters};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
    Tool,
};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler};

struct Server {
    router: ToolRouter<Self>,
}

impl Server {
    fn new(tools: Vec<Tool>, hubid: &Arc<HubId>) -> Self {
        let mut router = ToolRouter::new();
        for tool in tools {
            router.add_route(if tool.name == "hubid_get_profile" {
                profile_route(tool, Arc::clone(hubid))
            } else {
                ToolRoute::new(tool, || Err::<String, _>("This tool is only listed.".to_owned()))
            });
        }
        Self { router }
    }
}

fn profile_route(tool: Tool, hubid: Arc<HubId>) -> ToolRoute<Server> {
    ToolRoute::new_dyn(tool, move |mut call| {
        let hubid = Arc::clone(&hubid);
        Box::pin(async move {
            let Parameters(arguments) = Parameters::<Arguments>::from_context_part(&mut call)?;
            hubid.profile(arguments).await.map(Json).map_err(|error| error.to_string()).into_call_tool_result()
        })
    })
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }

    fn get_tool(&self, name: &str) -> Option<Tool> {
        self.router.get(name).cloned()
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.router.list_all()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        self.router.call(ToolCallContext::new(self, request, context)).await
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    // The service asks for a handler on every request, so the router is built once and shared.
    let server = Arc::new(Server::new(settings::tools()?, &Arc::new(HubId::from_environment()?)));
    let service = StreamableHttpService::new(
        move || Ok(Arc::clone(&server)),
        Arc::new(NeverSessionManager::default()),
        StreamableHttpServerConfig::default().with_legacy_session_mode(false).with_json_response(true),
    );
    let listener = tokio::net::TcpListener::bind(settings::address()?).await?.tap_io(|stream| {
        if let Err(error) = stream.set_nodelay(true) {
            eprintln!("TCP_NODELAY: {error}");
        }
    });
    // As a make-service the routes are prepared once, not for each connection.
    Ok(axum::serve(listener, axum::Router::new().route_service("/mcp", service).into_make_service()).await?)
}

// Runs in the browser: a host around the official AppBridge, which frames one card as a chat client would.

import {
  AppBridge,
  type McpUiHostCapabilities,
  type McpUiHostContext,
  PostMessageTransport,
} from "@modelcontextprotocol/ext-apps/app-bridge";

type Call = Parameters<NonNullable<AppBridge["oncalltool"]>>[0];
export type ToolResult = Parameters<AppBridge["sendToolResult"]>[0];

export interface Scene {
  src: string;
  input: Record<string, unknown>;
  result: ToolResult;
  context: McpUiHostContext;
  capabilities: McpUiHostCapabilities;
}

declare global {
  interface Window {
    bridge: AppBridge;
    frameCard(scene: Scene): Promise<void>;
    callTool(call: Call): Promise<ToolResult>;
    openLink(url: string): Promise<void>;
  }
}

window.frameCard = async ({ src, input, result, context, capabilities }) => {
  const frame = document.createElement("iframe");
  frame.sandbox.add("allow-scripts");
  frame.style.cssText = "display: block; width: 100%; border: 0";
  document.body.style.margin = "0";
  document.body.append(frame);

  const bridge = new AppBridge(null, { name: "test-host", version: "1" }, capabilities, { hostContext: context });
  window.bridge = bridge;
  bridge.onsizechange = ({ height }) => {
    frame.style.height = `${height}px`;
  };
  bridge.oncalltool = (call) => window.callTool(call);
  if (capabilities.openLinks) bridge.onopenlink = ({ url }) => window.openLink(url).then(() => ({}));
  const initialized = new Promise((resolve) => bridge.addEventListener("initialized", resolve));
  const view = frame.contentWindow as Window;
  await bridge.connect(new PostMessageTransport(view, view));
  frame.src = src;
  await initialized;
  await bridge.sendToolInput({ arguments: input });
  await bridge.sendToolResult(result);
};

// The programs that the tests run.

import assert from "node:assert/strict";
import { type ChildProcess, execFile } from "node:child_process";
import { existsSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";

const root = path.dirname(import.meta.dirname);

export const hubMcp = path.resolve(process.env.HUB_MCP_BIN ?? path.join(root, "../../target/debug/hub-mcp"));
export const python = process.env.PYTHON ?? path.join(root, ".venv/bin/python");
export const fromNpm = (name: string) => path.join(root, "node_modules/.bin", name);

export function onPath(...names: string[]): string {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const found = names.flatMap((name) => folders.map((folder) => path.join(folder, name))).find(existsSync);
  assert.ok(found, `put one of these on PATH: ${names.join(", ")}`);
  return found;
}

export const run = promisify(execFile);

/** Waits for a running program to print something, and gives all that it has printed by then. */
export function printed(child: ChildProcess, pattern: RegExp): Promise<string> {
  return new Promise((resolve, reject) => {
    let output = "";
    child.stdout?.on("data", (chunk) => {
      output += chunk;
      if (pattern.test(output)) resolve(output);
    });
    child.on("error", reject);
    child.on("close", () => reject(new Error(`${child.spawnfile} ended without printing ${pattern}:\n${output}`)));
  });
}

export function find(text: string, pattern: RegExp): string {
  const match = pattern.exec(text);
  assert.ok(match, `no ${pattern} in:\n${text}`);
  return match[1] ?? match[0];
}

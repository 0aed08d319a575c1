// What a member does on the pages. The people are the sandbox's invented ones.

import type { Page } from "playwright-core";
import { button, newTab } from "./browser.ts";

export const ADA = "Ada Quillwhistle";
export const BRAM = "Bram Tinderwick";
export const CLEO = { name: "Cleo Fennelgate", id: 103 };

export const ALLOW = "Allow and sign in with HubID";

export interface Choices {
  member?: string;
  sendVen?: boolean;
}

export const chooseAtHubid = (page: Page, member = ADA) => page.getByRole("link", { name: member }).click();

/** Waits until the browser has been sent back to the app, and gives the address. */
export async function backAtTheApp(page: Page): Promise<URL> {
  await page.waitForURL((url) => url.searchParams.has("iss"));
  return new URL(page.url());
}

export async function consent(page: Page, url: URL | string, { member, sendVen }: Choices = {}): Promise<URL> {
  await page.goto(url.toString());
  if (sendVen) await page.getByLabel("Send your Ven").check();
  await button(page, ALLOW).click();
  await chooseAtHubid(page, member);
  return backAtTheApp(page);
}

/** Opens a page that is behind a sign-in. */
export async function signInAt(page: Page, url: string, member = ADA): Promise<void> {
  await page.goto(url);
  await button(page, "Sign in with HubID").click();
  await chooseAtHubid(page, member);
  await button(page, "Sign out").waitFor();
  await page.waitForLoadState();
}

/** Decides a held action on its page, in a browser of its own. */
export async function decide(approvalUrl: string, decision: "approve" | "deny"): Promise<void> {
  const page = await newTab();
  await signInAt(page, approvalUrl);
  const choice = page.locator(`button[value=${decision}]`);
  await choice.click();
  await choice.waitFor({ state: "detached" });
  await page.close();
}

export async function typeAgentKey(page: Page, key: string): Promise<void> {
  await page.getByText("Use an agent key").click();
  await page.getByLabel("Agent key").fill(key);
  await page.getByLabel("Agent key").press("Enter");
}

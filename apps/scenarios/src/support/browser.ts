import { type Browser, chromium } from "playwright-core";
import which from "which";

const names = ["chromium", "chromium-browser", "google-chrome", "chrome"];

/** Chromium reads only one such list, so this one repeats what matters here of Playwright's. */
const disabledFeatures = [
  // Each window would load its address bar's pop-ups, which costs more than most tests.
  "WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess",
  // These try the network at start-up.
  "AimEnabled,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PreconnectToSearch",
  // These disturb navigation or input under Playwright.
  "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,LensOverlay,PaintHolding",
  "HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,ThirdPartyStoragePartitioning",
];

/** Starts the Chromium that `FARHAND_CHROMIUM` names, or the one on the PATH. */
export async function launchBrowser(): Promise<Browser> {
  const given = process.env.FARHAND_CHROMIUM;
  const executablePath =
    given || names.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  if (!executablePath) {
    throw new Error(
      "The page's tests need Chromium. Install it (on Debian: apt-get install chromium), or set FARHAND_CHROMIUM to the path of Chromium or Chrome.",
    );
  }
  return chromium.launch({
    executablePath,
    // Playwright turns off background networking, updates and sync by itself.
    args: [
      `--disable-features=${disabledFeatures.join()}`,
      "--disable-gpu",
      "--disable-quic",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
  });
}

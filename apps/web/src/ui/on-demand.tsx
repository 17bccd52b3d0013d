import { type ComponentType, lazy, Suspense, useEffect } from "react";
import { complain } from "./toasts.tsx";

/** A component whose code is fetched when it is first shown. If that fails, the rest of the page goes on. */
export function onDemand<Props extends object>(load: () => Promise<ComponentType<Props>>) {
  const Loaded = lazy<ComponentType<Props>>(async () => ({
    default: await load().catch(() => Missing),
  }));
  return function OnDemand(props: Props) {
    return (
      <Suspense>
        <Loaded {...props} />
      </Suspense>
    );
  };
}

function Missing() {
  useEffect(() => complain("A part of the page could not be loaded. Reload the page."));
  return null;
}

import clsx from "clsx";
import { OctagonPause } from "lucide-react";
import { Link } from "wouter";
import { KILL_SWITCH, useSettings } from "@/config/trading/api";

export function KillSwitchBanner() {
  const state = useSettings().data?.kill_switch;
  if (!state || state === "open") return null;
  const { label, meaning } = KILL_SWITCH[state];
  return (
    <div
      role="alert"
      className={clsx("px-4 py-1.5 text-center text-xs/5 text-page", state === "halted" ? "bg-down" : "bg-warn")}
    >
      <OctagonPause className="mr-1.5 mb-0.5 inline size-3.5" />
      <strong className="font-semibold">Kill switch: {label.toLowerCase()}.</strong> {meaning}{" "}
      <Link href="/agent/config/trading" className="font-semibold underline underline-offset-2 outline-page">
        Change
      </Link>
    </div>
  );
}

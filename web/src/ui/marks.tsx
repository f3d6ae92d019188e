import { FlaskConical } from "lucide-react";
import type { Account } from "@/api/market";
import { words } from "@/lib/format";
import { Badge, type Tone } from "./Badge";

// The marks that must look the same wherever they appear.

export const SimulatedMark = () => (
  <Badge tone="warn">
    <FlaskConical className="size-3" /> Simulated
  </Badge>
);

export const ModeMark = ({ mode }: { mode: Account["mode"] }) => (
  <Badge tone={mode === "paper" ? "accent" : "alarm"} className="tracking-wider">
    {mode.toUpperCase()}
  </Badge>
);

export const SideMark = ({ side }: { side: string }) => (
  <span className={side === "buy" ? "font-semibold text-up" : "font-semibold text-down"}>{words(side)}</span>
);

const STATUS_TONES: Record<string, Tone> = {
  filled: "good",
  open: "accent",
  partially_filled: "accent",
  unknown: "warn",
  rejected: "bad",
  not_sent: "bad",
};

export const StatusMark = ({ status }: { status: string }) => (
  <Badge tone={STATUS_TONES[status]}>{words(status)}</Badge>
);

import { Bell } from "lucide-react";
import { dateTime } from "@/lib/format";

/** Later news of one of the conversation's orders. */
export interface OrderNotice {
  card_id: string;
  text: string;
  at: string;
}

export function Notices({ notices }: { notices?: OrderNotice[] }) {
  return notices?.map(({ text, at }, index) => (
    <div key={index} role="note" className="flex gap-2.5 rounded-lg border bg-surface px-3 py-2.5">
      <Bell className="mt-0.5 size-4 shrink-0 text-accent" />
      <div className="min-w-0">
        <p className="text-xs/5 text-muted">Order update · {dateTime(at)}</p>
        <p className="wrap-anywhere whitespace-pre-line">{text}</p>
      </div>
    </div>
  ));
}

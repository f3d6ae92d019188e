import { Check, ShieldAlert, ShieldCheck, X } from "lucide-react";
import { plural } from "@/lib/format";
import { Disclosure } from "@/ui/Disclosure";
import type { Ticket } from "./types";

export function GuardPreview({ ticket: { checks, state } }: { ticket: Ticket }) {
  if (checks.length === 0) return null;
  const failed = checks.filter((check) => !check.passed).length;
  const summary = (
    <>
      {state === "waiting" ? "Guard preview" : "Guard"}:{" "}
      {failed ? `${plural(failed, "check")} failed` : `${plural(checks.length, "check")} passed`}
      {failed ? <ShieldAlert className="size-3.5 text-down" /> : <ShieldCheck className="size-3.5 text-up" />}
    </>
  );
  return (
    <Disclosure summary={summary}>
      <ul className="flex flex-wrap gap-x-4 gap-y-1 pl-5">
        {checks.map(({ name, passed, detail }) => (
          <li key={name} className="flex gap-1.5">
            {passed ? (
              <Check aria-label="Passed" className="mt-px size-3.5 shrink-0 text-up" />
            ) : (
              <X aria-label="Failed" className="mt-px size-3.5 shrink-0 text-down" />
            )}
            <span>
              {name} <span className="text-muted">{detail}</span>
            </span>
          </li>
        ))}
        {state === "waiting" && (
          <li className="basis-full text-muted">The guard runs again, on fresh figures, when you approve.</li>
        )}
      </ul>
    </Disclosure>
  );
}

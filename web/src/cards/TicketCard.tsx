import { Check, ShieldAlert, ShieldCheck, X } from "lucide-react";
import { money, number, plural, price, words } from "@/lib/format";
import { Code } from "@/ui/Code";
import { Disclosure } from "@/ui/Disclosure";
import { Figure } from "@/ui/Figure";
import { ModeMark, SideMark, SimulatedMark } from "@/ui/marks";
import { Notice } from "@/ui/Notice";
import { CardFrame } from "./CardFrame";
import { describeDuration, describeType } from "./terms";
import type { Ticket } from "./types";

export function TicketCard({ ticket }: { ticket: Ticket }) {
  const { account, terms } = ticket;
  const { symbol, name, exchange, currency } = terms.instrument;
  const placing = ticket.action === "place";
  const marks = (
    <>
      <ModeMark mode={account.mode} />
      {account.simulated && <SimulatedMark />}
    </>
  );
  const details = (
    <>
      <GuardPreview ticket={ticket} />
      <Disclosure summary="Exactly what is signed">
        <div className="space-y-2">
          <Code label="Signed arguments">{ticket.signed}</Code>
          <Code label="Digest (SHA-256)">{ticket.digest}</Code>
        </div>
      </Disclosure>
    </>
  );
  return (
    <CardFrame card={ticket} label={placing ? "Order ticket" : "Cancel ticket"} marks={marks} details={details}>
      <div className="flex flex-wrap items-end justify-between gap-x-4 gap-y-1">
        <div className="min-w-0">
          <h3 className="text-xl font-semibold tracking-tight">
            {!placing && "Cancel: "}
            <SideMark side={terms.side} /> {number(terms.quantity, currency)} {symbol}
          </h3>
          <p className="text-xs text-muted">
            {name} · {exchange}
          </p>
        </div>
        {placing && (
          <p className="text-xs text-muted @md:text-right">
            <span className="block text-xl font-semibold tracking-tight text-ink tabular-nums">
              {money(ticket.value, currency)}
            </span>
            Estimated value
          </p>
        )}
      </div>
      <dl className="grid grid-cols-2 gap-x-6 gap-y-2 @xl:flex @xl:justify-between">
        <Figure label="Order">
          {describeType(terms, currency)} <span className="font-normal text-muted">· {describeDuration(terms)}</span>
        </Figure>
        {placing && <Figure label="Estimated price">{price(ticket.price, currency)}</Figure>}
        {placing && (
          <Figure label="Position">
            {number(ticket.position_before, currency)} → {number(ticket.position_after, currency)}
          </Figure>
        )}
        <Figure label="Account">{account.name}</Figure>
      </dl>
      {ticket.state === "waiting" && <Warnings ticket={ticket} />}
    </CardFrame>
  );
}

function Warnings({ ticket }: { ticket: Ticket }) {
  const { symbol, currency } = ticket.terms.instrument;
  const before = ticket.position_before ?? 0;
  const after = ticket.position_after ?? 0;
  return (
    <>
      {ticket.account.mode !== "paper" && <Notice tone="bad">This is a live account. The money is real.</Notice>}
      {ticket.action === "place" && after < 0 && after < before && (
        <Notice tone="warn" title={before < 0 ? "This adds to a short position" : "This opens a short position"}>
          You would be short {number(-after, currency)} {symbol}: you sell what you do not own, and lose if the price
          rises.
        </Notice>
      )}
      {ticket.checks
        .filter((check) => !check.passed)
        .map((check) => (
          <Notice key={check.name} tone="bad" title="The guard would refuse this now">
            {check.detail}
          </Notice>
        ))}
    </>
  );
}

function GuardPreview({ ticket: { checks } }: { ticket: Ticket }) {
  if (checks.length === 0) return null;
  const failed = checks.filter((check) => !check.passed).length;
  const summary = (
    <>
      Guard preview: {failed ? `${plural(failed, "check")} failed` : `${plural(checks.length, "check")} passed`}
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
              {words(name)} <span className="text-muted">{detail}</span>
            </span>
          </li>
        ))}
        <li className="basis-full text-muted">The guard runs again, on fresh figures, when you approve.</li>
      </ul>
    </Disclosure>
  );
}

import type { ReactNode } from "react";
import { gainColour, money, number, signedMoney, toTick } from "@/lib/format";
import { Loaded } from "@/ui/Loaded";
import { useHoldings, type Funds, type Position } from "./api";
import { Group } from "./Group";

export function Holdings({ accountId }: { accountId: string }) {
  return (
    <Loaded query={useHoldings(accountId)} what="funds and positions">
      {({ funds, positions }) => (
        <>
          <Group title="Funds" empty="No funds.">
            {funds.map((entry) => (
              <FundsRow key={entry.currency} funds={entry} />
            ))}
          </Group>
          <Group title="Positions" empty="No positions.">
            {positions.map((position) => (
              <PositionRow key={`${position.instrument.exchange} ${position.instrument.symbol}`} position={position} />
            ))}
          </Group>
        </>
      )}
    </Loaded>
  );
}

function FundsRow({ funds: { currency, equity, cash, available } }: { funds: Funds }) {
  return (
    <li>
      <Line left={`${currency} equity`} right={money(equity, currency)} main />
      <Line left="Cash" right={money(cash, currency)} />
      <Line left="Available" right={money(available, currency)} />
    </li>
  );
}

function PositionRow({ position }: { position: Position }) {
  const { instrument, quantity, average_price, last, value, unrealised_pnl: pnl } = position;
  const { symbol, currency, tick } = instrument;
  return (
    <li>
      <Line left={symbol} right={money(value, currency)} main />
      <Line
        left={`${quantity < 0 ? "Short" : "Long"} ${number(Math.abs(quantity), currency)} at ${toTick(average_price, tick, currency)}`}
        right={
          <span title={`Unrealised P&L, at ${toTick(last, tick, currency)}`} className={gainColour(pnl)}>
            {signedMoney(pnl, currency)}
          </span>
        }
      />
    </li>
  );
}

function Line({ left, right, main }: { left: string; right: ReactNode; main?: boolean }) {
  return (
    <p className={`flex justify-between gap-3 ${main ? "font-medium" : "text-xs/5 text-muted"}`}>
      <span>{left}</span> <span className="shrink-0">{right}</span>
    </p>
  );
}

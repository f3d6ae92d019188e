import { Link } from "wouter";
import type { Order } from "@/api/market";
import { describeType } from "@/cards/terms";
import { number } from "@/lib/format";
import { Loaded } from "@/ui/Loaded";
import { SideMark, StatusMark } from "@/ui/marks";
import { useWorkingOrders } from "./api";
import { Group } from "./Group";
import { TicketButton } from "./TicketButton";

export function WorkingOrders({ accountId }: { accountId: string }) {
  const cancelAll = (
    <TicketButton variant="ghost" request={{ account_id: accountId, cancel_all: {} }}>
      Cancel all
    </TicketButton>
  );
  return (
    <Loaded query={useWorkingOrders(accountId)} what="working orders">
      {({ orders, more }) => (
        <>
          <Group title="Working orders" empty="No working orders." action={cancelAll}>
            {orders.map((order) => (
              <OrderRow key={order.id} accountId={accountId} order={order} />
            ))}
          </Group>
          {more && <p className="text-xs text-muted">Only the newest {orders.length} are shown.</p>}
        </>
      )}
    </Loaded>
  );
}

function OrderRow({ accountId, order }: { accountId: string; order: Order }) {
  return (
    <li className="flex items-center justify-between gap-3">
      <div className="min-w-0">
        <p className="font-medium wrap-anywhere">
          <SideMark side={order.side} /> {number(order.quantity, order.currency)} {order.symbol}{" "}
          {order.status !== "open" && <StatusMark status={order.status} />}
        </p>
        <p className="text-xs/5 text-muted">
          {describeType(order, order.currency)}
          {order.filled_quantity > 0 && ` · ${number(order.filled_quantity, order.currency)} filled`}
          {order.status === "unknown" && (
            <>
              {" · "}
              <Link href="/risk" className="link">
                Settle
              </Link>
            </>
          )}
        </p>
      </div>
      <TicketButton request={{ account_id: accountId, cancel: { order_id: order.id } }}>Cancel</TicketButton>
    </li>
  );
}

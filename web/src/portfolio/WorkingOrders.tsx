import { useMutation } from "@tanstack/react-query";
import type { Order } from "@/api/market";
import { refresh } from "@/api/queryClient";
import { describeType } from "@/cards/terms";
import { number } from "@/lib/format";
import { Button } from "@/ui/Button";
import { Loaded } from "@/ui/Loaded";
import { SideMark, StatusMark } from "@/ui/marks";
import { Failure } from "@/ui/Notice";
import { proposeCancel, useWorkingOrders } from "./api";
import { Group } from "./Group";

interface Reviewer {
  onReview: (cardId: string) => void;
}

export function WorkingOrders({ accountId, onReview }: Reviewer & { accountId: string }) {
  return (
    <Loaded query={useWorkingOrders(accountId)} what="working orders">
      {({ orders, more }) => (
        <>
          <Group title="Working orders" empty="No working orders.">
            {orders.map((order) => (
              <OrderRow key={order.id} order={order} onReview={onReview} />
            ))}
          </Group>
          {more && <p className="text-xs text-muted">Only the newest {orders.length} are shown.</p>}
        </>
      )}
    </Loaded>
  );
}

function OrderRow({ order, onReview }: Reviewer & { order: Order }) {
  const cancel = useMutation({
    mutationFn: () => proposeCancel(order.id),
    onSuccess(cardId) {
      onReview(cardId);
      void refresh("cards");
    },
  });
  return (
    <li className="space-y-2">
      <div className="flex items-center justify-between gap-3">
        <div className="min-w-0">
          <p className="font-medium">
            <SideMark side={order.side} /> {number(order.quantity, order.currency)} {order.symbol}{" "}
            {order.status !== "open" && <StatusMark status={order.status} />}
          </p>
          <p className="text-xs/5 text-muted">
            {describeType(order, order.currency)}
            {order.filled_quantity > 0 && ` · ${number(order.filled_quantity, order.currency)} filled`}
          </p>
        </div>
        <Button size="sm" busy={cancel.isPending} onClick={() => cancel.mutate()}>
          Cancel
        </Button>
      </div>
      <Failure error={cancel.error} />
    </li>
  );
}

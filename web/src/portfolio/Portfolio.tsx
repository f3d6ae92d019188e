import { useState } from "react";
import { CardById } from "@/cards/CardById";
import { Dialog } from "@/ui/Dialog";
import { Loaded } from "@/ui/Loaded";
import { ModeMark, SimulatedMark } from "@/ui/marks";
import { useAccounts } from "./api";
import { Holdings } from "./Holdings";
import { WaitingCards } from "./WaitingCards";
import { WorkingOrders } from "./WorkingOrders";

export function Portfolio() {
  // Held here and not in a row: the row goes once its card is settled, and the outcome must stay.
  const [reviewing, setReviewing] = useState<string>();
  return (
    <aside aria-label="Portfolio" className="flex h-full flex-col">
      <h2 className="flex h-12 shrink-0 items-center border-b px-4 font-medium">Portfolio</h2>
      <div className="relative flex-1 space-y-5 overflow-y-auto p-4 text-[0.8125rem] tabular-nums">
        <WaitingCards onReview={setReviewing} />
        <Loaded query={useAccounts()} what="your accounts">
          {(accounts) =>
            accounts.map((account) => (
              <div key={account.id} className="space-y-5">
                <div className="flex flex-wrap items-center gap-1.5" title={account.source}>
                  <h3 className="mr-auto text-sm font-semibold">{account.name}</h3>
                  <ModeMark mode={account.mode} />
                  {account.simulated && <SimulatedMark />}
                </div>
                <Holdings accountId={account.id} />
                <WorkingOrders accountId={account.id} onReview={setReviewing} />
              </div>
            ))
          }
        </Loaded>
      </div>
      {reviewing && (
        <Dialog title="Review" onClose={() => setReviewing(undefined)}>
          <CardById id={reviewing} />
        </Dialog>
      )}
    </aside>
  );
}

import { isContract } from "@/api/market";
import { AMOUNT_INPUT, toAmount, withFields, type Fields } from "@/lib/form";
import { number, words } from "@/lib/format";
import { Button } from "@/ui/Button";
import { Field } from "@/ui/Field";
import { Failure } from "@/ui/Notice";
import { useRevision } from "./api";
import { legsOf, mainLeg } from "./legs";
import type { Editable, Ticket } from "./types";

export function TicketEditor({ ticket, onClose }: { ticket: Ticket; onClose: () => void }) {
  const revise = useRevision(ticket.id);
  const legs = legsOf(ticket.steps);
  const main = mainLeg(legs);
  const { instrument } = main.step.terms;

  // An OCO order keeps its limit and its stop on different legs.
  const present = (name: Editable) =>
    number(name === "quantity" ? main.quantity : legs.find(({ step }) => step.terms[name])?.step.terms[name]);

  // Only what was changed is sent, so that an order sized by value or by risk stays so.
  function submit(fields: Fields) {
    const changed = ticket.editable.filter((name) => toAmount(fields[name]) !== toAmount(present(name)));
    revise.mutate(Object.fromEntries(changed.map((name) => [name, toAmount(fields[name])])));
  }

  return (
    <form aria-label="Edit the ticket" className="space-y-3 border-t pt-3" onSubmit={withFields(submit)}>
      <div className="grid grid-cols-2 gap-3 @lg:grid-cols-3">
        {ticket.editable.map((name, index) => (
          <Field
            key={name}
            {...AMOUNT_INPUT}
            label={words(name)}
            name={name}
            defaultValue={present(name)}
            hint={name === "quantity" && isContract(instrument) && `One lot is ${number(instrument.lot)}.`}
            autoFocus={index === 0}
            required
          />
        ))}
      </div>
      <Failure title="Not changed. The ticket above stands." error={revise.error} />
      <div className="flex flex-wrap items-center justify-end gap-2">
        <p className="flex-1 basis-52 text-xs text-muted">This makes a new ticket, for you to approve.</p>
        <Button onClick={onClose}>Keep as it is</Button>
        <Button type="submit" variant="primary" busy={revise.isPending}>
          Update ticket
        </Button>
      </div>
    </form>
  );
}

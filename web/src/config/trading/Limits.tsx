import { useMutation, useQuery } from "@tanstack/react-query";
import { api, url } from "@/api/client";
import type { Account } from "@/api/market";
import { queryClient } from "@/api/queryClient";
import { withFields, type Fields } from "@/lib/form";
import { number } from "@/lib/format";
import { Button } from "@/ui/Button";
import { Field } from "@/ui/Field";
import { Loaded } from "@/ui/Loaded";
import { ModeMark } from "@/ui/marks";
import { Failure, Notice } from "@/ui/Notice";
import { Section } from "../Section";

interface Values {
  max_quantity: number;
  max_order_value: Record<string, number>;
  price_band_percent: number;
  duplicate_window_seconds: number;
}

export function Limits({ account }: { account: Account }) {
  const address = url`/api/accounts/${account.id}/limits`;
  const queryKey = ["limits", account.id];
  const limits = useQuery({ queryKey, queryFn: () => api.get<Values>(address) });
  const save = useMutation({
    mutationFn: (change: object) => api.patch(address, change),
    onSuccess: () => queryClient.invalidateQueries({ queryKey }),
  });
  return (
    <Section
      title={`Limits: ${account.name}`}
      lead="The guard checks each order when it is proposed, and again when you approve it."
      aside={<ModeMark mode={account.mode} />}
    >
      <Loaded query={limits} what="the limits">
        {(values) => (
          <form
            key={JSON.stringify(values)}
            className="space-y-4"
            onChange={save.reset}
            onSubmit={withFields((fields) => save.mutate(toChange(fields, values)))}
          >
            <div className="grid gap-4 sm:grid-cols-2">
              {Object.entries(values.max_order_value).map(([currency, amount]) => (
                <Amount
                  key={currency}
                  label={`Largest order value (${currency})`}
                  name={`value_${currency}`}
                  text={number(amount, currency)}
                />
              ))}
              <Amount
                label="Largest quantity"
                name="max_quantity"
                text={number(values.max_quantity)}
                hint="For one order. It does not apply to crypto."
              />
              <Amount
                label="Price band (%)"
                name="price_band_percent"
                text={number(values.price_band_percent)}
                hint="How far past the market a price may go."
              />
              <Amount
                label="Duplicate window (seconds)"
                name="duplicate_window_seconds"
                text={number(values.duplicate_window_seconds)}
                hint="The same order again within this time is refused."
              />
            </div>
            <Failure title="Not saved" error={save.error} />
            {save.isSuccess && <Notice tone="good">Limits saved.</Notice>}
            <Button type="submit" busy={save.isPending}>
              Save limits
            </Button>
          </form>
        )}
      </Loaded>
    </Section>
  );
}

// Commas may only group digits. "2,5" meant as two and a half must not become a limit of 25.
const AMOUNT = String.raw`(\d+|\d{1,3}(,\d{2,3})*,\d{3})(\.\d+)?`;

function Amount({ text, ...props }: { label: string; name: string; text: string; hint?: string }) {
  return (
    <Field {...props} defaultValue={text} inputMode="decimal" pattern={AMOUNT} title="Such as 2,500 or 2.5" required />
  );
}

/** Amounts go as strings, so that they reach the server exactly as typed. */
function toChange(fields: Fields, current: Values) {
  const amount = (name: string) => fields[name]?.replaceAll(",", "");
  return {
    max_quantity: amount("max_quantity"),
    max_order_value: Object.fromEntries(Object.keys(current.max_order_value).map((c) => [c, amount(`value_${c}`)])),
    price_band_percent: amount("price_band_percent"),
    duplicate_window_seconds: amount("duplicate_window_seconds"),
  };
}

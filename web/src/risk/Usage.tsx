import { useQuery } from "@tanstack/react-query";
import { api, url } from "@/api/client";
import { money, number } from "@/lib/format";
import { Loaded } from "@/ui/Loaded";
import { Section } from "@/ui/Section";
import { Meter } from "./Meter";

interface Use {
  name: string;
  label: string;
  currency: string | null;
  used: number | null;
  limit: number | null;
}

export function Usage({ accountId }: { accountId: string }) {
  const query = useQuery({
    queryKey: ["portfolio", accountId, "usage"],
    queryFn: async () => (await api.get<{ usage: Use[] }>(url`/api/accounts/${accountId}/usage`)).usage,
    refetchInterval: 5_000,
  });
  return (
    <Section title="In use now" lead="Once a limit is reached, the guard takes no new risk. Exits still go through.">
      <Loaded query={query} what="the use of the limits">
        {(usage) =>
          [...new Set(usage.map(({ currency }) => currency))].map((currency) => (
            <div
              key={currency ?? ""}
              role="group"
              aria-label={currency || "Account"}
              className="grid gap-x-6 gap-y-3 border-t pt-4 @2xl:grid-cols-[3.5rem_1fr_1fr_1fr]"
            >
              <h3 className="eyebrow">{currency || "Account"}</h3>
              {usage
                .filter((use) => use.currency === currency)
                .map(({ name, label, used, limit }) => (
                  <Meter
                    key={name}
                    label={label}
                    used={used}
                    limit={limit}
                    format={(value) => (currency ? money(value, currency) : number(value))}
                  />
                ))}
            </div>
          ))
        }
      </Loaded>
    </Section>
  );
}

import clsx from "clsx";

interface Props {
  label: string;
  used: number | null;
  limit: number | null;
  format: (value: number | null) => string;
}

const NEARLY_FULL = 0.8;

/** How much of a limit is used. A figure that could not be read gets no bar, rather than an empty one. */
export function Meter({ label, used, limit, format }: Props) {
  const share = used === null || limit === null ? null : limit > 0 ? Math.min(Math.max(used / limit, 0), 1) : 1;
  const text = share === null ? "Could not be read" : `${format(used)} of ${format(limit)}`;
  return (
    <div className="min-w-0 space-y-1 text-xs tabular-nums">
      <p className="flex justify-between gap-3">
        <span className="font-medium">{label}</span>
        {share === 1 ? (
          <span className="font-semibold text-down">Limit reached</span>
        ) : (
          share !== null && <span className="text-muted">{Math.floor(share * 100)}%</span>
        )}
      </p>
      {share !== null && (
        <div
          role="meter"
          aria-label={label}
          aria-valuenow={Math.floor(share * 100)}
          aria-valuetext={text}
          className="h-1.5 overflow-hidden rounded-full bg-raised"
        >
          <div
            style={{ width: `${share * 100}%` }}
            className={clsx(
              "h-full rounded-full",
              share > 0 && "min-w-1",
              share === 1 ? "bg-down" : share >= NEARLY_FULL ? "bg-warn" : "bg-accent",
            )}
          />
        </div>
      )}
      <p className={share === null ? "text-warn" : "text-muted"}>{text}</p>
    </div>
  );
}

import clsx from "clsx";
import type { Suggestion } from "./useCompletion";

interface Props {
  id: string;
  suggestions: Suggestion[];
  active: number;
  onTake: (suggestion: Suggestion) => void;
}

const reveal = (option: HTMLElement | null) => option?.scrollIntoView({ block: "nearest" });

/** The list above the composer. Focus stays in the text box, which drives it. */
export function Suggestions({ id, suggestions, active, onTake }: Props) {
  return (
    <div
      id={id}
      role="listbox"
      aria-label="Completions"
      className="absolute inset-x-0 bottom-full z-20 mb-2 max-h-80 overflow-y-auto rounded-xl border border-line-strong bg-surface p-1 shadow-xl"
    >
      {suggestions.map((suggestion, index) => (
        <div
          key={`${suggestion.label} ${suggestion.tag}`}
          id={`${id}-${index}`}
          ref={index === active ? (option) => void reveal(option) : undefined}
          role="option"
          tabIndex={-1}
          aria-selected={index === active}
          onMouseDown={(event) => {
            event.preventDefault();
            onTake(suggestion);
          }}
          className={clsx(
            "flex cursor-pointer flex-wrap items-baseline gap-x-3 rounded-lg px-2.5 py-1.5 text-xs/5 hover:bg-raised/60",
            index === active && "bg-raised",
          )}
        >
          <span className={clsx("font-mono font-medium", suggestion.tag ? "min-w-24" : "@lg:min-w-76")}>
            {suggestion.label}
          </span>
          <span className="min-w-32 flex-1 truncate text-muted">{suggestion.detail}</span>
          {suggestion.tag && <span className="eyebrow">{suggestion.tag}</span>}
        </div>
      ))}
    </div>
  );
}

import clsx from "clsx";
import { Link } from "wouter";
import { useModels } from "@/config/models/api";

/** Names the model that will answer, or says that there is none. */
export function ModelLink() {
  const { data } = useModels();
  if (!data) return null;
  const name = data.configured ? data.models.find((model) => model.is_default)?.model : undefined;
  return (
    <Link
      href="/agent/config"
      title={name}
      className="hidden h-7 max-w-56 items-center gap-2 rounded-lg px-2.5 text-xs text-muted hover:bg-raised hover:text-ink @lg:flex"
    >
      <span className={clsx("size-1.5 shrink-0 rounded-full", name ? "bg-up" : "bg-warn")} />
      <span className="truncate">{name ? name.slice(name.indexOf("/") + 1) : "No model"}</span>
    </Link>
  );
}

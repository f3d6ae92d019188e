import clsx from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";
import { Spinner } from "./Spinner";

const VARIANTS = {
  primary: "bg-action text-white hover:brightness-110",
  secondary: "border border-line-strong bg-surface hover:bg-raised",
  ghost: "text-muted hover:bg-raised hover:text-ink",
  danger: "bg-down text-page hover:brightness-110",
};

const SIZES = { sm: "h-7 gap-1.5 px-2.5 text-xs", md: "h-9 gap-2 px-3.5 text-sm", icon: "size-8" };

interface Look {
  variant?: keyof typeof VARIANTS;
  size?: keyof typeof SIZES;
}

export const buttonClass = ({ variant = "secondary", size = "md" }: Look) =>
  clsx(
    "inline-flex shrink-0 items-center justify-center rounded-lg font-medium whitespace-nowrap transition",
    "disabled:pointer-events-none disabled:opacity-45",
    VARIANTS[variant],
    SIZES[size],
  );

type Props = ComponentProps<"button"> & Look & { busy?: boolean };

export function Button({ variant, size, busy, disabled, className, children, ...props }: Props) {
  return (
    <button
      type="button"
      disabled={disabled || busy}
      className={clsx(buttonClass({ variant, size }), className)}
      {...props}
    >
      {busy && <Spinner />}
      {children}
    </button>
  );
}

export function IconButton({
  icon: Icon,
  label,
  busy,
  disabled,
  ...props
}: Props & { icon: LucideIcon; label: string }) {
  return (
    <Button variant="ghost" size="icon" aria-label={label} title={label} disabled={disabled || busy} {...props}>
      {busy ? <Spinner /> : <Icon className="size-4" />}
    </Button>
  );
}

import { Root, Thumb, type SwitchProps } from "@radix-ui/react-switch";

export function Switch(props: SwitchProps) {
  return (
    <Root
      className="inline-flex h-5 w-9 shrink-0 items-center rounded-full bg-line-strong p-0.5 transition-colors disabled:opacity-45 data-[state=checked]:bg-action"
      {...props}
    >
      <Thumb className="size-4 rounded-full bg-white shadow-sm transition-transform data-[state=checked]:translate-x-4" />
    </Root>
  );
}

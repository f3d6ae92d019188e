export function Logo() {
  return (
    <span className="flex items-center gap-2 text-base font-semibold tracking-tight">
      <svg viewBox="0 0 32 32" className="size-6" aria-hidden>
        <path className="fill-action" d="M10 2h12a8 8 0 0 1 8 8v12a8 8 0 0 1-8 8H2V10a8 8 0 0 1 8-8Z" />
        <path
          className="fill-none stroke-white"
          strokeWidth="3.2"
          strokeLinecap="round"
          strokeLinejoin="round"
          d="m9.5 16.5 4.5 4.5 8.5-10"
        />
      </svg>
      Sayso
    </span>
  );
}

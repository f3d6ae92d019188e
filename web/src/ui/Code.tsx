import { Check, Copy } from "lucide-react";
import { useRef, useState } from "react";
import { IconButton } from "./Button";

/** Exact text under a label, with a button to copy it. */
export function Code({ label, children }: { label: string; children: string }) {
  const block = useRef<HTMLPreElement>(null);
  const [copied, setCopied] = useState(false);

  async function copy() {
    try {
      await navigator.clipboard.writeText(children);
      setCopied(true);
    } catch {
      // Pages on plain HTTP have no clipboard: select the text, ready to be copied by hand.
      if (block.current) getSelection()?.selectAllChildren(block.current);
    }
  }

  return (
    <figure aria-label={label} className="relative min-w-0">
      <figcaption className="mb-1 eyebrow">{label}</figcaption>
      <pre
        ref={block}
        className="max-h-64 overflow-y-auto rounded-lg border bg-page py-2 pr-10 pl-3 text-xs/5 wrap-anywhere whitespace-pre-wrap"
      >
        {children}
      </pre>
      <IconButton
        icon={copied ? Check : Copy}
        label={copied ? "Copied" : "Copy"}
        onClick={copy}
        onBlur={() => setCopied(false)}
        className="absolute top-5.5 right-1"
      />
    </figure>
  );
}

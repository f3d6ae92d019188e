import { ArrowUp, Square } from "lucide-react";
import { useId, useLayoutEffect, useRef, useState, type KeyboardEvent } from "react";
import { useMediaQuery } from "@/lib/useMediaQuery";
import { Button, IconButton } from "@/ui/Button";
import { setDraft, useDraft } from "./drafts";
import { Suggestions } from "./Suggestions";
import { useCompletion } from "./useCompletion";

interface Props {
  draftKey: string;
  placeholder: string;
  note?: string;
  disabled: boolean;
  sending: boolean;
  /** The text stays in the box: the owner clears the draft once the server has it. */
  onSend: (text: string) => void;
  /** Given while a run is going, when Stop takes the place of Send. */
  onStop?: () => void;
}

export function Composer({ draftKey, placeholder, note, disabled, sending, onSend, onStop }: Props) {
  const text = useDraft(draftKey);
  const box = useRef<HTMLTextAreaElement>(null);
  const listId = useId();
  const [cursor, setCursor] = useState(0);
  const [dismissed, setDismissed] = useState(false);
  // On a phone, focus would raise the keyboard over the page.
  const hasMouse = useMediaQuery("(pointer: fine)");

  const { suggestions, command } = useCompletion(text);
  const active = Math.min(cursor, suggestions.length - 1);
  const chosen = dismissed ? undefined : suggestions[active];
  const canSend = text.trim() !== "" && !disabled && !sending && !onStop;

  useLayoutEffect(() => {
    const area = box.current!;
    area.style.height = "auto";
    if (text) area.style.height = `${area.scrollHeight}px`;
  }, [text]);

  function write(next: string) {
    setDraft(draftKey, next);
    setCursor(0);
    setDismissed(false);
  }

  function send() {
    if (!canSend) return;
    setDismissed(true);
    onSend(text.trim());
    if (hasMouse) box.current?.focus();
  }

  function onKeyDown(event: KeyboardEvent) {
    const { key, shiftKey, nativeEvent } = event;
    if (nativeEvent.isComposing || shiftKey) return;
    if (chosen && key === "ArrowDown") setCursor((active + 1) % suggestions.length);
    else if (chosen && key === "ArrowUp") setCursor((active || suggestions.length) - 1);
    else if (chosen && key === "Escape") setDismissed(true);
    else if (chosen && (key === "Tab" || (key === "Enter" && !chosen.typed))) write(chosen.text);
    else if (key === "Enter") send();
    else return;
    event.preventDefault();
  }

  return (
    <div className="relative">
      {chosen && (
        <Suggestions id={listId} suggestions={suggestions} active={active} onTake={(taken) => write(taken.text)} />
      )}
      <div className="flex items-end gap-2 rounded-2xl border border-line-strong bg-surface p-2 shadow-xs transition-colors has-[textarea:focus]:border-accent">
        <textarea
          ref={box}
          rows={1}
          value={text}
          placeholder={placeholder}
          autoFocus={hasMouse}
          spellCheck={!text.startsWith("/")}
          aria-label="Message"
          aria-autocomplete="list"
          aria-controls={chosen && listId}
          aria-activedescendant={chosen && `${listId}-${active}`}
          onChange={(event) => write(event.target.value)}
          onKeyDown={onKeyDown}
          onBlur={() => setDismissed(true)}
          className="max-h-52 min-w-0 flex-1 resize-none px-2 py-1 text-base/6 outline-none placeholder:truncate placeholder:text-muted sm:text-[0.9375rem]/6"
        />
        {onStop ? (
          <Button size="icon" aria-label="Stop" title="Stop" onClick={onStop}>
            <Square className="size-3 fill-current" />
          </Button>
        ) : (
          <IconButton icon={ArrowUp} label="Send" variant="primary" busy={sending} disabled={!canSend} onClick={send} />
        )}
      </div>
      <p className="mt-1.5 min-h-4 px-2 text-center text-2xs text-muted">
        {command && <span className="font-mono">{command.usage} </span>}
        {note ?? (command ? `· ${command.description}` : "Nothing trades until you approve its ticket.")}
      </p>
    </div>
  );
}

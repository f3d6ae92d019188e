// The server speaks at least every 15 s. Far longer means a dead connection, as after a laptop has slept.
const SILENCE_MS = 45_000;

export interface Message {
  id?: string;
  data: string;
}

/**
 * Reads server-sent events, as many at a time as have arrived.
 * `EventSource` will not do: it can neither POST nor start from a given event.
 */
export async function* readMessages(response: Response): AsyncGenerator<Message[]> {
  const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (;;) {
    const timer = setTimeout(() => void reader.cancel(), SILENCE_MS);
    const { done, value } = await reader.read().finally(() => clearTimeout(timer));
    if (done) return;
    const blocks = (rest + value).split(/\r?\n\r?\n/);
    rest = blocks.pop() ?? "";
    yield blocks.map(parse).filter((message) => message.data);
  }
}

function parse(block: string): Message {
  const lines = block.split(/\r?\n/);
  const field = (name: string) =>
    lines.filter((line) => line.startsWith(name)).map((line) => line.slice(name.length).replace(/^ /, ""));
  return { id: field("id:").at(-1), data: field("data:").join("\n") };
}

import { memo, type ComponentProps } from "react";
import remarkGfm from "remark-gfm";
// The core build has no HTML parser, so markup in a model's text can only come out as text.
import { Streamdown, type StreamdownProps } from "streamdown/core";

// With single tildes, "~$5 to ~$6" would be struck through.
const REMARK: StreamdownProps["remarkPlugins"] = [[remarkGfm, { singleTilde: false }]];
const REHYPE: StreamdownProps["rehypePlugins"] = [];
const REMEND: StreamdownProps["remend"] = { katex: false, htmlTags: false, linkMode: "text-only" };

// Bare elements, styled by markdown.css, in place of Streamdown's own.
const PLAIN = "p ul ol li hr strong blockquote pre code thead tbody tr th td sup sub section".split(" ");

const COMPONENTS: StreamdownProps["components"] = {
  ...Object.fromEntries(PLAIN.map((tag) => [tag, tag])),
  // The page has its own h1, and each question is an h2.
  h1: "h3",
  h2: "h3",
  h3: "h4",
  h4: "h4",
  h5: "h4",
  h6: "h4",
  a: ({ href, children }) => <SafeLink href={href}>{children}</SafeLink>,
  // Never an <img>: merely fetching one would tell its host whatever the model put in the address.
  img: ({ alt }) => <span className="text-muted">[Image not loaded{alt ? `: ${alt}` : ""}]</span>,
  table: ({ children }) => (
    <div className="overflow-x-auto rounded-lg border">
      <table>{children}</table>
    </div>
  ),
};

/** Only web addresses become links, and each names the host that it really leads to. */
function SafeLink({ href = "", children }: ComponentProps<"a">) {
  const target = URL.canParse(href) ? new URL(href) : null;
  if (!target || !["http:", "https:"].includes(target.protocol)) return <span>{children}</span>;
  const showsItself = children === href && href.startsWith(target.origin) && !target.username;
  return (
    <>
      <a href={target.href} target="_blank" rel="noopener noreferrer nofollow" className="link">
        {children}
      </a>
      {!showsItself && <span className="text-xs text-muted"> ({target.host})</span>}
    </>
  );
}

export default memo(function Markdown({ text, streaming }: { text: string; streaming: boolean }) {
  return (
    <Streamdown
      className="markdown"
      parseIncompleteMarkdown={streaming}
      remend={REMEND}
      remarkPlugins={REMARK}
      rehypePlugins={REHYPE}
      components={COMPONENTS}
      controls={false}
    >
      {text}
    </Streamdown>
  );
});

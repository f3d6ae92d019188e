import { Download } from "lucide-react";
import { buttonClass } from "./Button";

export const DownloadLink = ({ href, children }: { href: string; children: string }) => (
  <a href={href} download className={buttonClass({})}>
    <Download className="size-4" /> {children}
  </a>
);

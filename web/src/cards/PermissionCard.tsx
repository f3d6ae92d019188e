import { Code } from "@/ui/Code";
import { CardFrame } from "./CardFrame";
import type { Permission } from "./types";

export function PermissionCard({ permission }: { permission: Permission }) {
  const why = <p className="text-xs text-muted">Tools of this category are set to ask first.</p>;
  return (
    <CardFrame card={permission} label="Permission" details={why}>
      <h3 className="text-base font-semibold wrap-anywhere">{permission.summary}</h3>
      <Code label="Exact call">{`${permission.tool} ${JSON.stringify(permission.arguments)}`}</Code>
    </CardFrame>
  );
}

import { Moon, Sun } from "lucide-react";
import { IconButton } from "@/ui/Button";
import { useTheme } from "./theme";

export function ThemeToggle() {
  const { other, toggle } = useTheme();
  return <IconButton icon={other === "dark" ? Moon : Sun} label={`Switch to the ${other} theme`} onClick={toggle} />;
}

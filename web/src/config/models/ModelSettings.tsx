import { ArrowRight } from "lucide-react";
import { Link } from "wouter";
import { buttonClass } from "@/ui/Button";
import { Loaded } from "@/ui/Loaded";
import { Section } from "@/ui/Section";
import { useModels, useProviders } from "./api";
import { ModelRow } from "./ModelRow";
import { RegisterForm } from "./RegisterForm";

export function ModelSettings() {
  const start = (
    <Link href="/agent" className={buttonClass({ variant: "primary", size: "sm" })}>
      Ask it <ArrowRight className="size-3.5" />
    </Link>
  );
  return (
    <>
      <Loaded query={useModels()} what="your models">
        {({ models, configured }) =>
          models.length > 0 && (
            <Section
              title="Your models"
              lead={
                configured
                  ? "The default model answers every conversation."
                  : "No model can answer yet. The default must be enabled and have passed its test."
              }
              aside={configured && start}
            >
              <ul className="divide-y border-t">
                {models.map((model) => (
                  <ModelRow key={model.id} model={model} />
                ))}
              </ul>
            </Section>
          )
        }
      </Loaded>
      <Section title="Add a model" lead="Register it, then press Test. The first model to pass becomes the default.">
        <Loaded query={useProviders()} what="the providers">
          {(providers) => <RegisterForm providers={providers} />}
        </Loaded>
      </Section>
    </>
  );
}

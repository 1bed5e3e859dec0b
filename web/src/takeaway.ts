// The ways to take a scenario or its answer out of the page.
import type { Answer } from "./answer.ts";
import { element, make, onPress } from "./dom.ts";
import { desk } from "./lane.ts";
import { packed } from "./link.ts";
import type { Runner } from "./runner.ts";
import type { Scenario } from "./scenario.ts";

function save(name: string, content: string): void {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** It is shown too, as a page may be denied the clipboard. */
async function copy(text: string, hint: string): Promise<void> {
  const field = element<HTMLTextAreaElement>("copied");
  field.hidden = false;
  field.value = text;
  field.select();
  element("copy-hint").textContent = hint;
  await navigator.clipboard?.writeText(text).then(
    () => element("copy-hint").prepend("Copied. "),
    () => {},
  );
}

/** `pristine` is the page as it was before any script changed it. */
export function offerTakeaways(scenario: Scenario, runner: Runner, answer: Answer, pristine: HTMLElement): void {
  onPress("save-scenario", () => save("scenario.json", scenario.text));
  onPress("save-result", () => save("result.json", answer.result ?? ""));
  onPress("save-report", async () => {
    const { page } = await desk.ask("page", { results: ["result.json"] }, { "result.json": answer.result ?? "" });
    save("report.html", page);
  });
  onPress("save-workbench", async () => {
    (pristine.querySelector("#sent") as Element).textContent = await packed(scenario.text);
    (pristine.querySelector("#sent-pinned") as Element).textContent = JSON.stringify(answer.pinned ?? null).replaceAll(
      "<",
      "\\u003c",
    );
    save("squall.html", `<!doctype html>\n${pristine.outerHTML}`);
  });
  onPress("copy-command", () =>
    copy(runner.outline?.command ?? "squall run scenario.json", "It runs in a POSIX shell and in PowerShell 7."),
  );
  onPress("copy-link", async () => {
    const hint =
      location.protocol === "file:"
        ? "It leads to this file on your disk, so for a colleague save the workbench instead."
        : "";
    await copy(location.href.replace(/#.*/, "") + (await packed(scenario.text)), hint);
  });
}

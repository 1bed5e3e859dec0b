// Opens what the user brings: bundled scenarios, drafts, links, and files of any kind that Squall reads.
import bundled from "built:scenarios";
import { firstScenario, fittedTo, withNetwork } from "./choices.ts";
import { element, make, messageOf, onPress, tell } from "./dom.ts";
import { drafts, textOfTab, titleOf } from "./drafts.ts";
import { withNote } from "./json_text.ts";
import { desk } from "./lane.ts";
import { holdsScenario, unpacked } from "./link.ts";
import type { Files, Outcome } from "./messages.ts";
import type { Scenario } from "./scenario.ts";

const mostMebibytes = 64;
const complain = (error: unknown): void => tell(messageOf(error), true);

export class Opener {
  readonly #scenario: Scenario;
  readonly #onResult: (outcome: Outcome) => void;
  readonly #form = element<HTMLFormElement>("log-flags");
  #logs: Files = {};

  constructor(scenario: Scenario, onResult: (outcome: Outcome) => void) {
    this.#scenario = scenario;
    this.#onResult = onResult;
    const picker = element<HTMLInputElement>("picker-of-files");
    onPress("open-file", () => picker.click());
    picker.onchange = () => {
      this.#openFiles([...(picker.files ?? [])]).catch(complain);
      picker.value = "";
    };
    addEventListener("dragover", (event) => event.preventDefault());
    // Before the editor, which would paste a file's text.
    addEventListener("drop", (event) => this.#drop(event), true);
    addEventListener("hashchange", () => this.#openLink());
    this.#form.onsubmit = (event) => {
      event.preventDefault();
      this.#fit().catch(complain);
    };
    this.#offerScenarios();
  }

  async start(): Promise<void> {
    if (await this.#openLink()) return;
    const sent = element("sent").textContent;
    this.#scenario.open(textOfTab() ?? (sent ? await unpacked(sent) : (drafts()[0]?.text ?? firstScenario)));
  }

  #offerScenarios(): void {
    const select = element<HTMLSelectElement>("scenario-choice");
    const group = (label: string, texts: string[][]): HTMLElement =>
      make("optgroup", { label, hidden: texts.length === 0 }, ...texts.map(([name, text]) => new Option(name, text)));
    const own = group("", []);
    select.append(new Option("A new scenario", firstScenario), own, group("Bundled", Object.entries(bundled)));
    select.onfocus = () => {
      const fresh = group(
        "Your drafts",
        drafts().map((draft) => [titleOf(draft), draft.text]),
      );
      select.querySelector("optgroup")?.replaceWith(fresh);
    };
    select.onchange = () => this.#scenario.open(select.value);
  }

  /** The address is then cleared, so that a reload keeps later changes. */
  async #openLink(): Promise<boolean> {
    const { hash } = location;
    if (!holdsScenario(hash)) return false;
    history.replaceState(null, "", location.href.replace(hash, ""));
    const text = await unpacked(hash).catch(complain);
    if (typeof text === "string") this.#scenario.open(text);
    return typeof text === "string";
  }

  #drop(event: DragEvent): void {
    const files = [...(event.dataTransfer?.files ?? [])];
    if (files.length === 0) return;
    event.preventDefault();
    event.stopPropagation();
    this.#openFiles(files).catch(complain);
  }

  async #openFiles(files: File[]): Promise<void> {
    tell("");
    this.#form.hidden = true;
    this.#form.reset();
    if (files.reduce((sum, { size }) => sum + size, 0) > mostMebibytes << 20) {
      throw new Error(`A page takes up to ${mostMebibytes} MiB at once. For more, use the squall program.`);
    }
    const sorted = { scenario: {} as Files, result: {} as Files, log: {} as Files, other: {} as Files };
    for (const file of files) {
      const bytes = new Uint8Array(await file.arrayBuffer());
      const { kind } = await desk.ask("kind", { file: file.name }, { [file.name]: bytes });
      sorted[kind === "other" && /\.jsonc?$/i.test(file.name) ? "scenario" : kind][file.name] = bytes;
    }
    const [texts, results] = [Object.values(sorted.scenario), Object.keys(sorted.result)];
    if (texts.length + Math.min(results.length, 1) > 1) throw new Error("Open one scenario or result at a time.");
    if (results.length > 0) this.#onResult(await desk.ask("result", { results }, sorted.result));
    if (texts[0]) this.#scenario.open(await new Response(texts[0] as BufferSource).text());

    this.#logs = sorted.log;
    for (const [name, bytes] of Object.entries(sorted.other)) {
      const isNamed = this.#scenario.text.includes(JSON.stringify(name));
      (isNamed ? this.#scenario.attachments : this.#logs)[name] = bytes;
      if (isNamed) this.#scenario.open(this.#scenario.text);
    }
    // The fitter says best what is wrong with a file that is of no kind.
    if (Object.keys(this.#logs).length > 0) await this.#fit();
  }

  /** The game and the transports stay. */
  async #fit(): Promise<void> {
    const flags = Object.fromEntries(
      [...new FormData(this.#form)].map(([name, value]) => [name, String(value).trim()]),
    );
    const logs = Object.keys(this.#logs);
    tell(`Fitting ${logs.join(", ")}…`);
    const fitted = await desk.ask("fit", { logs, flags }, this.#logs).catch((error) => {
      this.#form.hidden = !messageOf(error).includes("--");
      throw error;
    });
    this.#form.hidden = !fitted.text.includes("--interval");
    const canRun = await desk.ask("outline", {}, this.#scenario.files()).catch(() => undefined);
    const network = JSON.parse(fitted.scenario);
    const noted = (text: string): string =>
      withNote(text, network.link ? "link" : "clients", `${fittedTo}${logs.join(", ")}.`);
    if (canRun) this.#scenario.rewrite((text) => noted(withNetwork(text, network)));
    else this.#scenario.open(fitted.scenario);
    tell(`The network is now that of ${logs.join(", ")}.`);
    const report = fitted.text.replace(/^- With no capture.*\n/m, "");
    element("notice-text").append(
      make("details", {}, make("summary", {}, "How well it fits, and what a log cannot know"), make("pre", {}, report)),
    );
  }
}

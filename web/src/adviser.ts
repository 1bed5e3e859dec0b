// Explain and tune, and the buttons that apply what they find.
import { chartsOf, showMarkup } from "./answer.ts";
import { element, make, messageOf, offer, onPress } from "./dom.ts";
import { withNote } from "./json_text.ts";
import { Cancelled, Lane } from "./lane.ts";
import type { Advice, Outline, Remedy } from "./messages.ts";
import type { Scenario } from "./scenario.ts";

export class Adviser {
  readonly #scenario: Scenario;
  readonly #beforeApplying: () => void;
  readonly #lane = new Lane();
  readonly #transport = element<HTMLSelectElement>("transport-choice");
  #advice?: Advice;
  /** What the advice is for. */
  #text = "";
  #subject = "";

  constructor(scenario: Scenario, beforeApplying: () => void) {
    this.#beforeApplying = beforeApplying;
    this.#scenario = scenario;
    onPress("explain", () => this.#ask("explain"));
    onPress("tune", () => this.#ask("tune"));
    onPress("stop-advice", () => this.#stop(""));
  }

  follow(outline?: Outline): void {
    if (outline) offer(this.#transport, outline.transports, this.#transport.selectedIndex);
    for (const id of ["explain", "tune"]) element<HTMLButtonElement>(id).disabled = !outline;
    const isCurrent = this.#text === this.#scenario.text;
    for (const button of element("found").querySelectorAll<HTMLButtonElement>(".remedies button"))
      button.disabled = !isCurrent;
    element("found").classList.toggle("stale", !isCurrent);
    if (!isCurrent) this.#stop(this.#advice ? "What follows is of the scenario before it changed." : "");
    else if (this.#advice) this.#status("");
  }

  draw(): void {
    if (this.#advice) chartsOf(JSON.parse(this.#advice.charts)).drawPlots();
  }

  #stop(words: string): void {
    this.#lane.cancel();
    this.#status(words);
  }

  async #ask(ask: "explain" | "tune"): Promise<void> {
    const words = `Trying changes to ${this.#transport.value}…`;
    this.#lane.cancel();
    this.#status(words, 0);
    [this.#text, this.#subject] = [this.#scenario.text, this.#transport.value];
    this.#advice = undefined;
    element("found").classList.remove("stale");
    showMarkup("found", "");
    try {
      const showing = { ...this.#scenario.showing, transport: this.#transport.selectedIndex };
      this.#advice = await this.#lane.ask(ask, showing, this.#scenario.files(), (share) => this.#status(words, share));
      showMarkup("found", this.#advice.markup);
      const remedies = make(
        "ul",
        { className: "remedies" },
        ...this.#advice.remedies.map((each) => this.#button(each)),
      );
      element("found").querySelector("p")?.after(remedies);
      this.draw();
      this.#status("");
    } catch (error) {
      if (!(error instanceof Cancelled)) this.#status(messageOf(error));
    }
  }

  #button({ label, settings }: Remedy): HTMLElement {
    const button = make("button", { type: "button", ariaLabel: `Apply: ${label}` }, "Apply");
    button.onclick = async () => {
      this.#beforeApplying();
      await this.#scenario.edit({ settings });
      this.#scenario.rewrite((text) => withNote(text, "transports", `Applied for ${this.#subject}: ${label}.`));
      button.textContent = "Applied";
      element("verdict").focus();
    };
    return make("li", {}, button, ` ${label}`);
  }

  #status(words: string, share?: number): void {
    if (element("advice-status").textContent !== words) element("advice-status").textContent = words;
    element<HTMLProgressElement>("advice-progress").value = share ?? 0;
    element("advice-progress").hidden = element("stop-advice").hidden = share === undefined;
  }
}

// Shows a result with the report page's own markup and charts, and sets it against a pinned one.
import drawing from "built:drawing";
import { element, make, messageOf, onPress, themed } from "./dom.ts";
import { desk } from "./lane.ts";
import type { Outcome } from "./messages.ts";

/** The markup must be the simulator's, which escapes all that a user wrote. */
export function showMarkup(id: string, markup: string): void {
  const place = element(id);
  for (const chart of Object.values(Chart.instances)) {
    if (place.contains(chart.canvas)) chart.destroy();
  }
  place.innerHTML = markup;
  drawing({ cells: [] }).prepareTables(place);
}

export function chartsOf(report: object): ReturnType<typeof drawing> {
  Chart.defaults.color = themed("text");
  Chart.defaults.borderColor = themed("rule");
  return drawing(report);
}

export class Answer {
  #outcome?: Outcome;
  #isWhole = false;
  #point = Infinity;
  #pinned?: string;
  #drawingSoon = 0;

  readonly #apply: (settings: string[]) => void;

  constructor(apply: (settings: string[]) => void) {
    this.#apply = apply;
    onPress("pin", () => this.pin(this.result));
    onPress("unpin", () => this.pin(undefined));
  }

  get pinned(): string | undefined {
    return this.#pinned;
  }

  /** Only once it is whole, and of the scenario as it stands. */
  get result(): string | undefined {
    return this.#isWhole ? this.#outcome?.result : undefined;
  }

  show(outcome: Outcome, isWhole: boolean): void {
    this.#outcome = outcome;
    showMarkup("verdict", outcome.verdict);
    showMarkup("figures", outcome.figures);
    this.#offerButtons(outcome.advised, isWhole);
    this.#setWhole(isWhole);
    element("main").classList.remove("stale");
    // Charts take longest, and so wait for a slider to rest.
    clearTimeout(this.#drawingSoon);
    this.#drawingSoon = window.setTimeout(() => this.draw(), isWhole ? 30 : 150);
    if (isWhole) this.#compare();
  }

  /** `isStale` if no newer one is on its way. */
  outdate(isStale: boolean): void {
    this.#setWhole(false);
    element("main").classList.toggle("stale", isStale);
  }

  turnTo(point: number): void {
    this.#point = point;
  }

  draw(): void {
    if (!this.#outcome) return;
    const report: { cells: { point: string }[] } = JSON.parse(this.#outcome.charts);
    const points = [...new Set(report.cells.map(({ point }) => point))];
    const charts = chartsOf(report);
    element("charts").hidden = points.length === 0;
    element("overview").hidden = report.cells.length < 2;
    charts.drawRollbacks();
    if (report.cells.length > 1) charts.drawSweep();
    if (points.length > 0) charts.drawPoint(points[this.#point] ?? points.at(-1) ?? "");
  }

  #setWhole(isWhole: boolean): void {
    this.#isWhole = isWhole;
    element("change").classList.toggle("stale", !isWhole);
    for (const button of document.querySelectorAll<HTMLButtonElement>(".needs-result")) button.disabled = !isWhole;
  }

  async pin(result?: string): Promise<void> {
    this.#pinned = result;
    element("change").hidden = true;
    element("pinned").hidden = result === undefined;
    await this.#compare();
  }

  async #compare(): Promise<void> {
    const [pinned, result] = [this.#pinned, this.result];
    if (!pinned || !result) return;
    const { summary, markup } = await desk
      .ask("compare", {}, { "pinned.json": pinned, "result.json": result })
      .catch((error) => ({ summary: messageOf(error), markup: "" }));
    showMarkup("comparison", markup);
    element("change-text").textContent = summary;
    element("change").hidden = pinned === result || this.#pinned === undefined;
  }

  /** Where the program would have the user add flags. A first look lacks runs that are on their way. */
  #offerButtons(advised: string[][], isWhole: boolean): void {
    const button = (words: string, settings: string[]): HTMLElement =>
      make("button", { type: "button", onclick: () => this.#apply(settings) }, words);
    element("figures")
      .querySelectorAll("#advice li")
      .forEach((item, i) => {
        const settings = advised[i] ?? [];
        item.querySelector("code")?.replaceWith(make("code", {}, settings.join(", ")), " ", button("Apply", settings));
      });
    for (const paragraph of element("verdict").querySelectorAll("#answer p")) {
      const parts = paragraph.textContent.split(/--runs (\d+)/);
      paragraph.replaceChildren(
        ...parts.map((part, i) =>
          i % 2 === 0 ? part : isWhole ? button(`${part} runs`, [`runs=${part}`]) : "more runs",
        ),
      );
    }
  }
}

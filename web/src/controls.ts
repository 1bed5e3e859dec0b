// The choices and sliders. They show what the text says, and change it only by editing it.
import schema from "built:schema";
import { gameIn, games, transports, withGame, withNetwork, withoutTransport } from "./choices.ts";
import { element, make } from "./dom.ts";
import { put, valueAt } from "./json_text.ts";
import type { Dial, Outline } from "./messages.ts";
import type { Scenario } from "./scenario.ts";

const scales: Record<Dial["kind"], { label: string; unit: string; min: number; max: number; step: number }> = {
  loss: { label: "Loss, one way", unit: "%", min: 0, max: 20, step: 0.5 },
  delay: { label: "Delay, one way", unit: " ms", min: 0, max: 200, step: 1 },
  jitter: { label: "Jitter", unit: " ms", min: 0, max: 100, step: 1 },
  rate: { label: "Rate of", unit: " a second", min: 1, max: 128, step: 1 },
  buffer: { label: "Buffer", unit: " ms", min: 0, max: 300, step: 5 },
  turns: { label: "Input delay", unit: " turns", min: 1, max: 12, step: 1 },
  frames: { label: "Input delay", unit: " frames", min: 0, max: 12, step: 1 },
};

const profiles = [
  ...new Set(/"profile":\{[^{}]*"enum":\[([^\]]*)/.exec(JSON.stringify(schema))?.[1]?.match(/[^",]+/g)),
];

export class Controls {
  readonly #scenario: Scenario;
  readonly #game = element<HTMLSelectElement>("game-choice");
  readonly #network = element<HTMLSelectElement>("network-choice");
  /** Those that were turned off, as they were written. */
  readonly #setAside = new Map<string, object>();

  constructor(scenario: Scenario) {
    this.#scenario = scenario;
    const asWritten = (): HTMLOptionElement => make("option", { value: "", text: "As written below", hidden: true });
    this.#game.append(asWritten(), ...Object.keys(games).map((name) => new Option(name)));
    this.#network.append(asWritten(), ...profiles.map((name) => new Option(name)));
    this.#game.onchange = () => scenario.rewrite((text) => withGame(text, games[this.#game.value] ?? {}));
    this.#network.onchange = () =>
      scenario.rewrite((text) => withNetwork(text, { link: { profile: this.#network.value } }));
  }

  /** Without an outline the text is in error, and cannot be edited for the user. */
  show(outline?: Outline): void {
    element<HTMLFieldSetElement>("choices").disabled = !outline;
    if (!outline) return;
    const { text } = this.#scenario;
    this.#game.value = gameIn(text) ?? "";
    this.#network.value = valueAt<string>(text, ["link", "profile"])?.toLowerCase() ?? "";
    this.#showTransports(outline.transports);
    this.#showDials(outline.dials);
  }

  #showTransports(present: string[]): void {
    const { text } = this.#scenario;
    const place = element("transports");
    const known = new Map<string, string>();
    for (const name of [...Object.keys(transports), ...this.#setAside.keys(), ...present])
      known.set(name.toLowerCase(), name);
    const names = [...known.values()];
    if (place.textContent !== names.join("")) {
      place.replaceChildren(
        ...names.map((name) => make("label", {}, make("input", { type: "checkbox", value: name }), name)),
      );
    }
    for (const box of place.querySelectorAll("input")) {
      const at = present.indexOf(box.value);
      box.checked = at >= 0;
      box.disabled = at >= 0 && present.length === 1;
      box.onchange = () => {
        if (at >= 0) this.#setAside.set(box.value, valueAt(text, ["transports", at]) ?? {});
        const entry = this.#setAside.get(box.value) ?? transports[box.value];
        if (text !== this.#scenario.text) return;
        this.#scenario.rewrite(() =>
          at >= 0 ? withoutTransport(text, at, box.value) : put(text, ["transports", present.length], entry),
        );
      };
    }
  }

  #showDials(dials: Dial[]): void {
    const place = element("dials");
    const keys = dials.map(({ key, kind, name }) => key + kind + name).join();
    if (place.dataset.keys !== keys) place.replaceChildren(...dials.map((dial) => this.#slider(dial)));
    place.dataset.keys = keys;
    if (this.#scenario.isBeingEdited) return;
    place.querySelectorAll("input").forEach((slider, i) => {
      const { kind, value } = dials[i] as Dial;
      slider.max = String(Math.max(scales[kind].max, Math.ceil(value)));
      slider.value = String(value);
      showValue(slider, kind, value);
    });
  }

  #slider({ kind, key, name }: Dial): HTMLElement {
    const { label, min, step } = scales[kind];
    const slider = make("input", { type: "range", name: key, min: String(min), step: String(step) });
    slider.oninput = () => {
      showValue(slider, kind, slider.valueAsNumber);
      this.#scenario.edit({ dial: key, value: slider.valueAsNumber });
    };
    return make("label", {}, make("span", {}, `${label} ${name}`), slider, make("span", { ariaHidden: "true" }));
  }
}

function showValue(slider: HTMLInputElement, kind: Dial["kind"], value: number): void {
  slider.ariaValueText = `${+value.toFixed(2)}${scales[kind].unit}`;
  (slider.nextSibling as Node).textContent = slider.ariaValueText;
}

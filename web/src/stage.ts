// Plays one run on each transport side by side, and steps from freeze to freeze.
import { element, onPress } from "./dom.ts";
import type { Incident, Scene } from "./messages.ts";
import { nameOf, Screen } from "./screen.ts";

interface Stop {
  transport: string;
  incident: Incident;
}

export class Stage {
  readonly #clock = element<HTMLInputElement>("clock");
  #screens: Screen[] = [];
  #stops: Stop[] = [];
  #stop?: number;
  #time = 0;
  #length = 1;
  #isPlaying = false;
  #isInSight = true;
  #frame = 0;

  constructor() {
    onPress("play", () => this.#play(!this.#isPlaying));
    onPress("next-freeze", () => this.#step(1));
    onPress("previous-freeze", () => this.#step(-1));
    this.#clock.oninput = () => {
      this.#time = this.#clock.valueAsNumber;
      this.#play(false);
    };
    new IntersectionObserver((entries) => {
      this.#isInSight = entries.some(({ isIntersecting }) => isIntersecting);
    }).observe(element("screens"));
    this.#play(!matchMedia("(prefers-reduced-motion)").matches);
  }

  show(scenes: Scene[]): void {
    const [first] = scenes;
    element("stage").hidden = !first;
    this.#screens = first ? [new Screen(), ...scenes.map((scene, i) => new Screen(scene, i))] : [];
    this.#stops = scenes
      .flatMap(({ transport, incidents }) => incidents.map((incident) => ({ transport, incident })))
      .sort((a, b) => a.incident.from - b.incident.from);
    this.#length = first?.length ?? 1;
    this.#time %= this.#length;
    this.#clock.max = String(this.#length);
    element("screens").replaceChildren(...this.#screens.map(({ figure }) => figure));
    element("watched").textContent = first?.flow ?? "";
    for (const id of ["next-freeze", "previous-freeze"])
      element<HTMLButtonElement>(id).disabled = this.#stops.length === 0;
    this.#play(this.#isPlaying);
  }

  draw(): void {
    this.#clock.valueAsNumber = this.#time;
    element("clock-text").textContent = `${this.#time.toFixed(1)} s`;
    for (const screen of this.#screens) screen.draw(this.#time);
  }

  #play(isPlaying: boolean): void {
    this.#isPlaying = isPlaying;
    this.#stop = undefined;
    element("play").textContent = isPlaying ? "Pause" : "Play";
    element("story").textContent = "";
    cancelAnimationFrame(this.#frame);
    this.draw();
    let last: number | undefined;
    const advance = (now: number): void => {
      const speed = Number(element<HTMLSelectElement>("speed").value);
      this.#time = (this.#time + (speed * Math.min(now - (last ?? now), 100)) / 1000) % this.#length;
      last = now;
      if (this.#isInSight) this.draw();
      this.#frame = requestAnimationFrame(advance);
    };
    if (isPlaying) this.#frame = requestAnimationFrame(advance);
  }

  /** Stops on the freeze's last moment, when the screen is furthest from the truth. */
  #step(by: number): void {
    const later = this.#stops.filter(({ incident }) => incident.from <= this.#time).length;
    const place = ((this.#stop ?? (by > 0 ? later - 1 : later)) + by + this.#stops.length) % this.#stops.length;
    const { transport, incident } = this.#stops[place] as Stop;
    this.#time = Math.max(incident.from, incident.to - 0.001);
    this.#play(false);
    this.#stop = place;
    element("story").textContent =
      `At ${incident.from.toFixed(2)} s, ${transport} ${nameOf(incident)}. ${incident.cause}`;
  }
}

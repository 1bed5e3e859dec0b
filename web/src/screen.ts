// Draws one player's screen: a figure that runs a fixed course, as far as the news of it has come.
import { make, themed } from "./dom.ts";
import type { Incident, Scene, View } from "./messages.ts";

const [width, height, stripHeight] = [300, 170, 14];
type Place = [x: number, y: number];

function course(time: number): Place {
  const angle = (2 * Math.PI * time) / 3;
  return [width / 2 + 125 * Math.sin(angle), (height - stripHeight) / 2 + 56 * Math.sin(2 * angle)];
}

function viewAt(views: View[], time: number): View | undefined {
  let [low, high] = [0, views.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((views[middle] as View)[0] <= time) low = middle + 1;
    else high = middle;
  }
  return views[low - 1];
}

/** Beyond what is known, it is taken to run straight on. */
function placeAt(views: View[], time: number): Place | undefined {
  const view = viewAt(views, time);
  if (!view) return undefined;
  const [at, shows, playsUntil, knows] = view;
  const moment = Math.min(shows + time - at, playsUntil);
  const known = Math.min(moment, knows);
  const [[x, y], [nextX, nextY]] = [course(known), course(known + 0.001)];
  const guessed = (moment - known) / 0.001;
  return [x + (nextX - x) * guessed, y + (nextY - y) * guessed];
}

export const nameOf = ({ frames, from, to }: Incident): string =>
  frames > 0 ? `rolls back ${frames} frames` : `freezes for ${Math.round(1000 * (to - from))} ms`;

function countOf(incidents: Incident[]): string {
  const rollbacks = incidents.filter(({ frames }) => frames > 0).length;
  const freezes = incidents.length - rollbacks;
  return `${freezes} ${freezes === 1 ? "freeze" : "freezes"}${rollbacks > 0 ? `, ${rollbacks} deep rollbacks` : ""}`;
}

export class Screen {
  readonly figure: HTMLElement;
  readonly #context: CanvasRenderingContext2D;
  readonly #scene: Scene | undefined;
  readonly #colour: string;

  /** Without a scene it shows the truth. */
  constructor(scene?: Scene, place = 0) {
    const title = scene ? `${scene.transport}: ${countOf(scene.incidents)}` : "The truth";
    const canvas = make("canvas", { width: 2 * width, height: 2 * height, role: "img", ariaLabel: title });
    this.figure = make("figure", {}, make("figcaption", {}, title), canvas);
    this.#context = canvas.getContext("2d") as CanvasRenderingContext2D;
    this.#context.scale(2, 2);
    this.#scene = scene;
    this.#colour = scene ? `series-${place % 7}` : "text";
  }

  draw(time: number): void {
    const context = this.#context;
    const scene = this.#scene;
    const incident = scene?.incidents.find(
      ({ from, to, frames }) => from <= time && time < (frames > 0 ? to + 0.15 : to),
    );
    context.fillStyle = themed(incident ? "bad" : "code");
    context.fillRect(0, 0, width, height);
    context.strokeStyle = themed("rule");
    context.lineWidth = 2;
    context.beginPath();
    for (let step = 0; step <= 90; ++step) context.lineTo(...course(step / 30));
    context.stroke();

    context.fillStyle = themed(this.#colour);
    const trail = 24;
    for (let age = trail; age >= 0; --age) {
      const place = scene ? placeAt(scene.views, time - age / 60) : course(time - age / 60);
      context.globalAlpha = age === 0 ? 1 : 0.6 * (1 - age / trail);
      if (place) this.#circle(place, age === 0 ? 9 : 3).fill();
    }
    if (!scene) return;
    context.strokeStyle = themed("quiet");
    context.lineWidth = 1;
    this.#circle(course(time), 9).stroke();
    const frames = viewAt(scene.views, time)?.[4] ?? 0;
    context.fillStyle = themed(incident ? "failure" : "quiet");
    context.font = `${incident ? "bold " : ""}14px system-ui`;
    context.textAlign = "center";
    context.fillText(incident ? nameOf(incident) : frames > 0 ? `rolls back ${frames}` : "", width / 2, 15);
    this.#drawStrip(scene, time);
  }

  #circle([x, y]: Place, radius: number): CanvasRenderingContext2D {
    this.#context.beginPath();
    this.#context.arc(x, y, radius, 0, 2 * Math.PI);
    return this.#context;
  }

  /** The whole run, with its incidents. */
  #drawStrip({ incidents, length }: Scene, time: number): void {
    const bar = (colour: string, spans: { from: number; to: number }[]): void => {
      this.#context.fillStyle = themed(colour);
      for (const { from, to } of spans) {
        this.#context.fillRect(
          (width * from) / length,
          height - stripHeight,
          Math.max((width * (to - from)) / length, 1.5),
          stripHeight,
        );
      }
    };
    bar("rule", [{ from: 0, to: length }]);
    bar("failure", incidents);
    bar("text", [{ from: time, to: time }]);
  }
}

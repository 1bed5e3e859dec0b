// Keeps the answer and the scene in step with the scenario.
import type { Answer } from "./answer.ts";
import { element, messageOf, offer, onPress } from "./dom.ts";
import { Cancelled, desk, Lane } from "./lane.ts";
import type { Outline } from "./messages.ts";
import type { Scenario } from "./scenario.ts";
import type { Stage } from "./stage.ts";

/** In messages. A first look takes no more, and more than `workUnasked` waits for the user. */
const workOfFirstLook = 15_000;
const workUnasked = 5_000_000;

export class Runner {
  outline?: Outline;
  readonly #scenario: Scenario;
  readonly #answer: Answer;
  readonly #stage: Stage;
  readonly #onOutline: (outline?: Outline) => void;
  readonly #runs = new Lane();
  readonly #scenes = new Lane();
  #changes = 0;
  #isLooking = false;
  #keepsAnswer = false;

  constructor(scenario: Scenario, answer: Answer, stage: Stage, onOutline: (outline?: Outline) => void) {
    [this.#scenario, this.#answer, this.#stage, this.#onOutline] = [scenario, answer, stage, onOutline];
    onPress("run-anyway", () => this.#runInFull(false));
    onPress("stop", () => {
      this.stop();
      this.#wait("Stopped.");
    });
    for (const key of ["point", "group"] as const) {
      const select = element<HTMLSelectElement>(`${key}-choice`);
      select.onchange = () => {
        scenario.showing[key] = select.selectedIndex;
        this.follow(answer.result !== undefined);
      };
    }
  }

  stop(): void {
    ++this.#changes;
    this.#runs.cancel();
    this.#scenes.cancel();
  }

  /** With `keepsAnswer`, the result that is shown still holds. Changes that come during a first look share the next. */
  async follow(keepsAnswer = false): Promise<void> {
    this.stop();
    this.#keepsAnswer = keepsAnswer;
    if (!keepsAnswer) this.#answer.outdate(false);
    this.#status("Running…", 0);
    if (this.#isLooking) return;
    this.#isLooking = true;
    for (let seen = 0; seen !== this.#changes; ) {
      seen = this.#changes;
      await this.#look(seen).catch((error) => seen === this.#changes && this.#refuse(error));
    }
    this.#isLooking = false;
  }

  async #look(changes: number): Promise<void> {
    const files = this.#scenario.files();
    const outline = await desk.ask("outline", this.#scenario.showing, files);
    if (changes === this.#changes) this.#take(outline);
    const runs = Math.min(Math.floor((workOfFirstLook / outline.work) * outline.runs), outline.runs);
    if (runs > 0 && !this.#keepsAnswer) {
      const outcome = await desk.ask("run", runs < outline.runs ? { runs } : {}, files);
      if (!this.#keepsAnswer) this.#answer.show(outcome, runs === outline.runs && changes === this.#changes);
    }
    if (changes !== this.#changes) return;
    if (outline.work <= workUnasked) {
      this.#runInFull(runs > 0);
    } else {
      this.#wait(
        `This is ${Math.round(outline.work / 1e6)} million messages of work, at a few seconds for each million.`,
      );
    }
  }

  #take(outline: Outline): void {
    this.outline = outline;
    this.#scenario.editor.mark();
    element("problem").textContent = "";
    offer(element("point-choice"), outline.points, outline.point);
    offer(element("group-choice"), outline.groups, outline.group);
    this.#answer.turnTo(outline.point);
    if (this.#keepsAnswer) this.#answer.draw();
    this.#onOutline(outline);
  }

  async #runInFull(hasFirstLook: boolean): Promise<void> {
    const files = this.#scenario.files();
    const words = hasFirstLook ? "This is a first look, from fewer runs. Running the rest…" : "Running…";
    const scenes = this.#scenes
      .ask("scenes", this.#scenario.showing, files)
      .then(({ scenes }) => this.#stage.show(scenes));
    const run = async (): Promise<void> => {
      this.#status(words, 0);
      this.#answer.outdate(!hasFirstLook);
      this.#answer.show(await this.#runs.ask("run", {}, files, (share) => this.#status(words, share)), true);
    };
    try {
      await Promise.all([scenes, this.#answer.result ?? run()]);
      this.#status("");
    } catch (error) {
      if (!(error instanceof Cancelled)) this.#refuse(error);
    }
  }

  #wait(words: string): void {
    this.#stage.show([]);
    if (this.#answer.result === undefined) this.#answer.outdate(true);
    this.#status(words);
    element("run-anyway").hidden = false;
  }

  #refuse(error: unknown): void {
    const message = messageOf(error).replace(/^scenario\.json: /, "");
    const line = this.#scenario.editor.mark(message);
    element("problem").textContent = message.startsWith("line ") ? message : `line ${line}: ${message}`;
    this.outline = undefined;
    this.#onOutline();
    this.#stage.show([]);
    if (!this.#keepsAnswer) this.#answer.outdate(true);
    this.#status(`The scenario cannot run. ${element("problem").textContent}`);
  }

  #status(words: string, share?: number): void {
    if (element("status-text").textContent !== words) element("status-text").textContent = words;
    element<HTMLProgressElement>("progress").value = share ?? 0;
    element("progress").hidden = element("stop").hidden = share === undefined;
    element("run-anyway").hidden = true;
  }
}

// Puts the workbench together.
import { Adviser } from "./adviser.ts";
import { Answer } from "./answer.ts";
import { Controls } from "./controls.ts";
import { element, messageOf, onPress, tell } from "./dom.ts";
import { keep } from "./drafts.ts";
import { Lane } from "./lane.ts";
import { Opener } from "./opener.ts";
import { Runner } from "./runner.ts";
import { Scenario } from "./scenario.ts";
import { Stage } from "./stage.ts";
import { offerTakeaways } from "./takeaway.ts";

const pristine = document.documentElement.cloneNode(true) as HTMLElement;
const pauseInTyping = 300;
let typing = 0;

const scenario = new Scenario((change) => {
  keep(scenario.text, change !== "opened");
  if (change !== "opened") element<HTMLSelectElement>("scenario-choice").selectedIndex = 0;
  clearTimeout(typing);
  if (change === "typed") {
    runner.stop();
    answer.outdate(false);
    typing = window.setTimeout(() => runner.follow(), pauseInTyping);
  } else {
    runner.follow();
  }
});
const answer: Answer = new Answer((settings) => {
  answer.pin(answer.result);
  scenario.edit({ settings });
});
const [stage, controls] = [new Stage(), new Controls(scenario)];
const adviser = new Adviser(scenario, () => answer.pin(answer.result ?? answer.pinned));
const runner = new Runner(scenario, answer, stage, (outline) => {
  controls.show(outline);
  element("viewer").textContent =
    outline && outline.groups.length > 1 ? `, for a Player of ${outline.groups[outline.group]}` : "";
  adviser.follow(outline);
});
const opener = new Opener(scenario, (outcome) => {
  scenario.open(outcome.scenario);
  answer.show(outcome, true);
  runner.follow(true);
  tell("This is the result as it was saved. Change its scenario to run it again.");
});
offerTakeaways(scenario, runner, answer, pristine);
// On a phone it would stand between the sliders and the scene.
element<HTMLDetailsElement>("text").open = !matchMedia("(max-width: 860px)").matches;
onPress("dismiss", () => tell(""));
matchMedia("(prefers-color-scheme: dark)").onchange = () => {
  for (const part of [answer, stage, adviser]) part.draw();
};

const scripts = new Lane();
const run = async (text: string): Promise<string> => (await scripts.ask("run", {}, scenario.files(text))).result;
Object.assign(window, { squall: { run } });
answer.pin(JSON.parse(element("sent-pinned").textContent || "null") ?? undefined);
opener.start().catch((error) => tell(messageOf(error), true));

// The scenario in hand: its text, the files that it names, and the part of it that is shown.
import traces from "built:traces";
import { element, messageOf, tell } from "./dom.ts";
import { Editor } from "./editor.ts";
import { patched } from "./json_text.ts";
import { desk } from "./lane.ts";
import type { Edit, Files, Showing } from "./messages.ts";

export type Change = "typed" | "edited" | "opened";

export class Scenario {
  readonly editor: Editor;
  readonly attachments: Files = { ...traces };
  showing: Showing = {};
  readonly #onChange: (change: Change) => void;
  readonly #edits: Edit[] = [];
  #isOpening = false;

  constructor(onChange: (change: Change) => void) {
    this.#onChange = onChange;
    this.editor = new Editor(element("editor"), (isTyped) => {
      if (!this.#isOpening) onChange(isTyped ? "typed" : "edited");
    });
  }

  get text(): string {
    return this.editor.text;
  }

  get isBeingEdited(): boolean {
    return this.#edits.length > 0;
  }

  files(text = this.text): Files {
    return { ...this.attachments, "scenario.json": text };
  }

  open(text: string): void {
    this.showing = { group: 0 };
    this.#edits.splice(1);
    this.#isOpening = true;
    this.editor.set(text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n"));
    this.#isOpening = false;
    this.#onChange("opened");
  }

  rewrite(change: (text: string) => string): void {
    this.editor.set(change(this.text));
  }

  /** The simulator says what a setting means. Of a slider's moves that wait, only the last is made. */
  async edit(edit: Edit): Promise<void> {
    const last = this.#edits.length > 1 ? this.#edits.at(-1) : undefined;
    if (last && "dial" in last && "dial" in edit && last.dial === edit.dial) this.#edits.pop();
    if (this.#edits.push(edit) > 1) return;
    for (let next = this.#edits[0]; next; next = this.#edits[0]) {
      const { text } = this;
      try {
        const { patch } = await desk.ask("edit", { ...this.showing, ...next }, this.files());
        if (text === this.text) this.editor.set(patched(text, patch));
      } catch (error) {
        tell(messageOf(error), true);
      }
      this.#edits.shift();
    }
  }
}

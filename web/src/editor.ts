// The scenario's text, which the controls only read and edit.
import schema from "built:schema";
import {
  autocompletion,
  type CompletionContext,
  type CompletionResult,
  closeBrackets,
  closeBracketsKeymap,
  snippet,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { json } from "@codemirror/legacy-modes/mode/javascript";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { Transaction } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { getLanguageService, TextDocument } from "vscode-json-languageservice";
import { placeOfError } from "./json_text.ts";

const service = getLanguageService({});
service.configure({ allowComments: true, schemas: [{ uri: "squall:schema", fileMatch: ["*"], schema }] });

async function complete({ state, pos, explicit }: CompletionContext): Promise<CompletionResult | null> {
  if (!explicit && !/["\w]/.test(state.sliceDoc(pos - 1, pos))) return null;
  // The user's own "$schema" would send the service to fetch that one.
  const text = TextDocument.create(
    "squall:scenario",
    "jsonc",
    0,
    state.doc.toString().replace('"$schema"', '"_schema"'),
  );
  const items = (await service.doComplete(text, text.positionAt(pos), service.parseJSONDocument(text)))?.items ?? [];
  const edit = items[0]?.textEdit;
  if (!edit || !("range" in edit)) return null;
  const [from, to] = [text.offsetAt(edit.range.start), text.offsetAt(edit.range.end)];
  return {
    from: state.sliceDoc(from, from + 1) === '"' ? from + 1 : from,
    options: items.map(({ label, documentation, textEdit }) => ({
      label: label.replaceAll('"', ""),
      info: typeof documentation === "object" ? documentation.value : documentation,
      apply: (view, completion) =>
        snippet((textEdit?.newText ?? label).replace(/\$(\d)/g, "#{$1}"))(
          view,
          completion,
          from,
          to + view.state.doc.length - state.doc.length,
        ),
    })),
  };
}

const colours = HighlightStyle.define([
  { tag: tags.comment, color: "var(--quiet)", fontStyle: "italic" },
  { tag: [tags.string, tags.number, tags.atom, tags.bool], color: "var(--series-0)" },
  { tag: tags.propertyName, color: "var(--text)" },
]);

export class Editor {
  readonly #view: EditorView;

  /** `isTyped` is false for a change that `set` made. */
  constructor(parent: HTMLElement, onChange: (isTyped: boolean) => void) {
    this.#view = new EditorView({
      parent,
      extensions: [
        lineNumbers(),
        lintGutter(),
        history(),
        closeBrackets(),
        bracketMatching(),
        autocompletion({ override: [complete] }),
        StreamLanguage.define({ ...json, tokenTable: { property: tags.propertyName } }),
        syntaxHighlighting(colours),
        keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap]),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": "The scenario, as JSON" }),
        EditorView.updateListener.of(({ docChanged, transactions }) => {
          if (docChanged) onChange(transactions.some((each) => each.annotation(Transaction.userEvent) !== "control"));
        }),
      ],
    });
  }

  get text(): string {
    return this.#view.state.doc.toString();
  }

  /** Replaces only what differs, so that the cursor and the scrolling stay. */
  set(text: string): void {
    const old = this.text;
    const most = Math.min(old.length, text.length);
    let [start, end] = [0, 0];
    while (start < most && old[start] === text[start]) ++start;
    while (start + end < most && old.at(-1 - end) === text.at(-1 - end)) ++end;
    const changes = { from: start, to: old.length - end, insert: text.slice(start, text.length - end) };
    this.#view.dispatch({ changes, userEvent: "control" });
  }

  /** Marks an error, or none. Gives its line. */
  mark(message?: string): number {
    const [from, to] = placeOfError(this.text, message ?? "");
    this.#view.dispatch(setDiagnostics(this.#view.state, message ? [{ from, to, severity: "error", message }] : []));
    return this.#view.state.doc.lineAt(from).number;
  }
}

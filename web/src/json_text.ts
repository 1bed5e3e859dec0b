// Changes a scenario's text in place. Its layout and all its comments stay.
import { createScanner, getNodeValue, type Node, parseTree, SyntaxKind } from "jsonc-parser";
import type { PatchStep } from "./messages.ts";

export type Path = (string | number)[];

const keyOf = (property: Node): string => String(property.children?.[0]?.value).toLowerCase();
const endOf = (node: Node): number => node.offset + node.length;
const splice = (text: string, from: number, to: number, put: string): string =>
  text.slice(0, from) + put + text.slice(to);

/** As in Squall, a key may be in any case. */
function childOf(node: Node | undefined, step: string | number): Node | undefined {
  if (node?.type === "array") return node.children?.[Number(step)];
  return node?.children?.find((each) => keyOf(each) === String(step).toLowerCase())?.children?.[1];
}

const nodeAt = (text: string, path: Path): Node | undefined => path.reduce(childOf, parseTree(text));

export function valueAt<Value>(text: string, path: Path): Value | undefined {
  const node = nodeAt(text, path);
  return node && getNodeValue(node);
}

function tokensIn(text: string, from: number, to: number, kinds: SyntaxKind[]): [number, number][] {
  const scanner = createScanner(text);
  const found: [number, number][] = [];
  scanner.setPosition(from);
  while (scanner.scan() !== SyntaxKind.EOF && scanner.getTokenOffset() < to) {
    if (kinds.includes(scanner.getToken())) found.push([scanner.getTokenOffset(), scanner.getPosition()]);
  }
  return found;
}

const lineStart = (text: string, at: number): number => text.lastIndexOf("\n", at - 1) + 1;
const indentAt = (text: string, at: number): string => /^[ \t]*/.exec(text.slice(lineStart(text, at), at))?.[0] ?? "";

function commentsOf(text: string, node: Node): string {
  return tokensIn(text, node.offset, endOf(node), [SyntaxKind.LineCommentTrivia, SyntaxKind.BlockCommentTrivia])
    .map(([from, to]) => `${text.slice(from, to)}\n${indentAt(text, node.offset)}`)
    .join("");
}

/** On one line, unless that would be long. */
function written(value: unknown, indent: string): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const [open, close] = Array.isArray(value) ? "[]" : "{}";
  const inner = `${indent}  `;
  const items = Object.entries(value).map(
    ([key, item]) => (open === "[" ? "" : `${JSON.stringify(key)}: `) + written(item, inner),
  );
  const line = items.join(", ");
  return line.length < 110 && !line.includes("\n")
    ? open + line + close
    : `${open}\n${inner}${items.join(`,\n${inner}`)}\n${indent}${close}`;
}

function append(text: string, parent: Node, key: string | number, value: unknown): string {
  const last = parent.children?.at(-1);
  const at = text.slice(0, endOf(parent) - 1).trimEnd().length;
  const hasLines = text.slice(at, endOf(parent)).includes("\n");
  const indent = last ? indentAt(text, last.offset) : `${indentAt(text, parent.offset)}  `;
  const item = (parent.type === "object" ? `${JSON.stringify(key)}: ` : "") + written(value, indent);
  const longer = splice(text, at, at, (hasLines ? `\n${indent}` : last ? " " : "") + item);
  return last ? splice(longer, endOf(last), endOf(last), ",") : longer;
}

/** The object or list that is to hold it must be there. */
export function put(text: string, path: Path, value: unknown): string {
  const node = nodeAt(text, path);
  if (node) {
    const whole = node.parent?.type === "property" ? node.parent : node;
    const replaced = splice(text, node.offset, endOf(node), written(value, indentAt(text, node.offset)));
    return splice(replaced, whole.offset, whole.offset, commentsOf(text, node));
  }
  const parent = nodeAt(text, path.slice(0, -1));
  return parent ? append(text, parent, path.at(-1) ?? "", value) : text;
}

export function remove(text: string, path: Path): string {
  const node = nodeAt(text, path);
  const whole = node?.parent?.type === "property" ? node.parent : node;
  const siblings = whole?.parent?.children;
  if (!whole || !siblings) return text;
  const [before, after] = [-1, 1].map((step) => siblings[siblings.indexOf(whole) + step]);
  const comma = after ? tokensIn(text, endOf(whole), after.offset, [SyntaxKind.CommaToken])[0] : undefined;
  let rest = comma ? splice(text, ...comma, "") : text;
  let [from, to] = [whole.offset, endOf(whole)];
  const comments = commentsOf(text, whole);
  if (comments === "" && /^[ \t]*$/.test(text.slice(lineStart(text, from), from)) && /^[ \t]*\n/.test(rest.slice(to))) {
    [from, to] = [lineStart(text, from), rest.indexOf("\n", to) + 1];
  } else if (rest[to] === " " && after) {
    ++to;
  } else if (rest[from - 1] === " " && !after) {
    --from;
  }
  rest = splice(rest, from, to, comments);
  const [earlier] = before && !after ? tokensIn(text, endOf(before), whole.offset, [SyntaxKind.CommaToken]) : [];
  return earlier ? splice(rest, ...earlier, "") : rest;
}

/** On a line of its own, above a key of the scenario. */
export function withNote(text: string, key: string, note: string): string {
  const line = note.replace(/\s+/g, " ");
  const at = (nodeAt(text, [key])?.parent ?? parseTree(text)?.children?.[0])?.offset;
  return at === undefined ? text : splice(text, at, at, `// ${line}\n${indentAt(text, at)}`);
}

export function patched(text: string, patch: PatchStep[]): string {
  return patch.reduce((sofar, { op, path, value }) => {
    const steps = path
      .split("/")
      .slice(1)
      .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
    return op === "remove" ? remove(sofar, steps) : put(sofar, steps, value);
  }, text);
}

/** Where an error of Squall's points: to a line and column, or as far along a dotted path as the text goes. */
export function placeOfError(text: string, message: string): [from: number, to: number] {
  const [, line, column] = /^line (\d+), column (\d+)/.exec(message) ?? [];
  if (line) {
    const start = text.split("\n", Number(line) - 1).reduce((sum, each) => sum + each.length + 1, 0);
    const at = Math.min(start + Number(column) - 1, text.length);
    return [at, Math.min(at + 1, text.length)];
  }
  const steps = (message.split(": ")[0] ?? "").split(".");
  let node = parseTree(text);
  // The keys of a sweep have dots in them.
  for (let count = 1; count <= steps.length; ++count) {
    const child = childOf(node, steps.slice(0, count).join("."));
    if (!child) continue;
    node = child;
    steps.splice(0, count);
    count = 0;
  }
  const whole = node?.parent?.type === "property" ? node.parent : node;
  return whole ? [whole.offset, Math.min(endOf(whole), `${text}\n`.indexOf("\n", whole.offset))] : [0, 0];
}

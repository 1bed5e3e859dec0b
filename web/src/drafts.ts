// Keeps what the user has written, in this browser. Each tab has its own draft, so none overwrites another's.
import { element, tell } from "./dom.ts";
import { valueAt } from "./json_text.ts";

export interface Draft {
  key: string;
  text: string;
  savedAt: number;
}

const prefix = "squall-draft-";
const mostDrafts = 30;
const freshKey = (): string => prefix + crypto.getRandomValues(new Uint32Array(2)).join("-");
let key = freshKey();
// All files on a disk may share one storage, and a colleague's copy must open on its own scenario.
const keyOfTab = `squall-tab-${location.pathname}${element("sent").textContent}`;

/** A browser may refuse storage altogether, or be out of it. */
function stored<Value>(use: () => Value): Value | undefined {
  try {
    return use();
  } catch {
    tell("This browser does not let the page keep your text. Save the scenario before you reload.", true);
    return undefined;
  }
}

/** The newest first. */
export function drafts(): Draft[] {
  const all = stored(() => Object.entries(localStorage).filter(([name]) => name.startsWith(prefix))) ?? [];
  return all.map(([, json]): Draft => JSON.parse(json)).sort((a, b) => b.savedAt - a.savedAt);
}

export const titleOf = ({ text, savedAt }: Draft): string =>
  `${String(valueAt(text, ["name"]) ?? "No name").slice(0, 40)}, ${new Date(savedAt).toLocaleString([], { dateStyle: "short", timeStyle: "short" })}`;

/** What this tab had before it was reloaded. */
export const textOfTab = (): string | undefined => stored(() => sessionStorage.getItem(keyOfTab)) ?? undefined;

/** What has only been opened can be opened again, and so becomes a draft once it is changed. */
export function keep(text: string, isChanged: boolean): void {
  if (!isChanged) key = freshKey();
  stored(() => {
    sessionStorage.setItem(keyOfTab, text);
    if (!isChanged) return;
    localStorage.setItem(key, JSON.stringify({ key, text, savedAt: Date.now() } satisfies Draft));
    for (const old of drafts().slice(mostDrafts)) localStorage.removeItem(old.key);
  });
}

export function element<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const themed = (name: string): string =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** Offers these by their places, and hides the whole label if there is no choice. */
export function offer(select: HTMLSelectElement, names: string[], chosen: number): void {
  if ([...select.options].map(({ text }) => text).join("\n") !== names.join("\n")) {
    select.replaceChildren(...names.map((name) => new Option(name)));
  }
  select.selectedIndex = Math.max(0, Math.min(chosen, names.length - 1));
  (select.closest("label") as HTMLElement).hidden = names.length < 2;
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Says what came of something that the user asked for. */
export function tell(text: string, isProblem = false): void {
  element("notice-text").textContent = text;
  element("notice").hidden = text === "";
  element("notice").classList.toggle("failed", isProblem);
}

export function onPress(id: string, act: () => unknown): void {
  element(id).onclick = () =>
    Promise.resolve()
      .then(act)
      .catch((error) => tell(messageOf(error), true));
}

import {
  type Component,
  type Focusable,
  fuzzyFilter,
  Input,
  matchesKey,
  type SelectItem,
  SelectList,
} from "@earendil-works/pi-tui";
import { fit } from "./lines.ts";
import { bold, dim, editorTheme } from "./theme.ts";

/** A list that narrows as one types. Its items must be inert already. */
export class Picker implements Component, Focusable {
  focused = false;
  readonly #title: string;
  readonly #items: SelectItem[];
  readonly #done: (value: string | undefined) => void;
  readonly #filter = new Input();
  #list: SelectList;

  constructor(title: string, items: SelectItem[], done: (value: string | undefined) => void) {
    this.#title = title;
    this.#items = items;
    this.#done = done;
    this.#list = this.#matching("");
  }

  handleInput(data: string): void {
    if (matchesKey(data, "escape") || matchesKey(data, "ctrl+c")) return this.#done(undefined);
    const forList = ["up", "down", "pageUp", "pageDown", "enter"] as const;
    if (forList.some((key) => matchesKey(data, key))) return this.#list.handleInput(data);
    this.#filter.handleInput(data);
    this.#list = this.#matching(this.#filter.getValue());
  }

  render(width: number): string[] {
    this.#filter.focused = this.focused;
    const title = `${bold(this.#title)} ${dim("Type to narrow, Enter picks, Esc closes")}`;
    const found = this.#list.getSelectedItem() ? this.#list.render(width) : [dim("  No match")];
    return [title, ...this.#filter.render(width), ...found].map((line) => fit(line, width));
  }

  invalidate(): void {}

  #matching(query: string): SelectList {
    const items = fuzzyFilter(this.#items, query, (item) => `${item.label} ${item.description}`);
    const list = new SelectList(items, 10, editorTheme.selectList, {
      minPrimaryColumnWidth: 12,
      maxPrimaryColumnWidth: 44,
    });
    list.onSelect = ({ value }) => this.#done(value);
    return list;
  }
}

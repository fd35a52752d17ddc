type Key = string | number | undefined;

/** Sorts by keys, and then by the items' JSON, so that the order of arrival never shows. Not by locale either. */
export function sorted<Item>(items: Iterable<Item>, keys: (item: Item) => readonly Key[]): Item[] {
  const compare = (a: Key = '', b: Key = ''): number => (a < b ? -1 : a > b ? 1 : 0);
  return [...items]
    .map((item) => ({ item, key: keys(item) }))
    .sort((a, b) => {
      for (const [index, key] of a.key.entries()) {
        const order = compare(key, b.key[index]);
        if (order) return order;
      }
      return compare(JSON.stringify(a.item), JSON.stringify(b.item));
    })
    .map(({ item }) => item);
}

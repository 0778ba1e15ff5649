import { expect, test } from "vitest";
import { layOut } from "./mapLayout";

test("callers stand left of callees, and no two services share a place, even in a cycle", () => {
  const nodes = layOut(
    [
      ["edge", "web"],
      ["web", "cart"],
      ["web", "search"],
      ["cart", "web"],
    ],
    ["web", "cart"],
  );
  expect(Object.fromEntries(nodes.map(({ name, column, row }) => [name, [column, row]]))).toEqual({
    edge: [0, 0],
    web: [1, 0],
    cart: [2, 0],
    search: [2, 1],
  });
});

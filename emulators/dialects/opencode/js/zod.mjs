// Stands in for zod where that is not installed. opencode 1.19.5 neither checks a plugin tool's arguments
// against their schemas nor fills in defaults, so these need only be built.

function refuse() {
  throw new Error("agentemu: parsing with zod is not emulated; install that package beside the file to use it");
}

export const z = new Proxy(function () {}, {
  apply: () => z,
  get: (_, key) => (typeof key === "symbol" || key === "then" ? undefined : /parse/i.test(key) ? refuse : z),
});
export const { array, boolean, literal, number, object, optional, record, string, union } = z;
export { z as enum };
export default z;

// Stands in for typebox where that is not installed: the builders that tools describe their parameters with.

const OPTIONAL = Symbol("optional");
const simple = (type) => (options) => ({ type, ...options });
const mapped = (properties, change) =>
  Object.fromEntries(Object.entries(properties).map(([key, schema]) => [key, change(schema)]));

export const Type = {
  String: simple("string"),
  Number: simple("number"),
  Integer: simple("integer"),
  Boolean: simple("boolean"),
  Null: simple("null"),
  Any: (options) => ({ ...options }),
  Unknown: (options) => ({ ...options }),
  Unsafe: (schema) => ({ ...schema }),
  Readonly: (schema) => schema,
  Optional: (schema) => ({ ...schema, [OPTIONAL]: true }),
  Literal: (value, options) => ({ type: typeof value, const: value, ...options }),
  Enum: (values, options) => ({ enum: Object.values(values), ...options }),
  Array: (items, options) => ({ type: "array", items, ...options }),
  Tuple: (items, options) => ({ type: "array", additionalItems: false, items, minItems: items.length, ...options }),
  Union: (anyOf, options) => ({ anyOf, ...options }),
  Intersect: (allOf, options) => ({ allOf, ...options }),
  Record: (key, value, options) => ({
    type: "object",
    patternProperties: { [key.pattern ?? "^.*$"]: value },
    ...options,
  }),
  Partial: (schema, options) => Type.Object(mapped(schema.properties, Type.Optional), options),
  Object(properties, options) {
    const required = Object.keys(properties).filter((key) => !properties[key][OPTIONAL]);
    return { type: "object", ...(required.length > 0 && { required }), properties, ...options };
  },
};

export default Type;

module.exports = [
  require("@eslint/js").configs.recommended,
  {
    rules: {
      // The type checker knows the browser's globals, and reports any other name.
      "no-undef": "off",
      eqeqeq: "error",
      "no-shadow": "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Names from a profile must stay text.",
        })),
      ],
    },
  },
];

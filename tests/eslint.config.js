import js from "@eslint/js";

// tsc knows each file's globals, so it is the one to report undefined names.
export default [js.configs.recommended, { rules: { "no-undef": "off", eqeqeq: "error" } }];

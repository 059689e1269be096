// A streamed tool loop in the AI SDK. The argument is the question.
import { readFileSync } from "node:fs";
import { stepCountIs, streamText, tool } from "ai";
import { z } from "zod";
import { model } from "./gateway_model.mjs";

const readFile = tool({
  description: "Read a text file.",
  inputSchema: z.object({ path: z.string() }),
  execute: ({ path }) => readFileSync(path, "utf8"),
});
const result = streamText({
  model,
  system: "Answer briefly.",
  prompt: process.argv[2],
  tools: { read_file: readFile },
  stopWhen: stepCountIs(3),
});
console.log(await result.text);

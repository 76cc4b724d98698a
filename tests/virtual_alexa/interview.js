// Usage: node interview.js SKILL_URL SKILL_ID MODEL_FILE < utterances.json
// Opens the skill and says each utterance. virtual-alexa matches it against the interaction model
// and builds the request. Prints the replies as JSON.
const { readFileSync } = require("node:fs");
const { VirtualAlexa } = require("virtual-alexa");

async function main(url, skillId, model) {
  const alexa = VirtualAlexa.Builder()
    .skillURL(url)
    .applicationID(skillId)
    .interactionModelFile(model)
    .create();
  const replies = [await alexa.launch()];
  for (const utterance of JSON.parse(readFileSync(0, "utf8"))) {
    replies.push(await alexa.utter(utterance));
  }
  console.log(JSON.stringify(replies.map((reply) => reply.response)));
}

main(...process.argv.slice(2)).catch((error) => {
  console.error(error);
  process.exit(1);
});

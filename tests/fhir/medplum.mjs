// Medplum's FHIR router and in-memory repository, on a loopback port that it prints.
// Usage: node medplum.mjs FOLDER, where `install` has filled FOLDER. It ends when its input closes.
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { text } from "node:stream/consumers";

globalThis.WebSocket ??= class {}; // Medplum names it on loading, and Node has it only from 22
const require = createRequire(resolve(process.argv[2], "package.json"));
const { getStatus, indexSearchParameterBundle, indexStructureDefinitionBundle } = require("@medplum/core");
const { readJson } = require("@medplum/definitions");
const { FhirRouter, MemoryRepository } = require("@medplum/fhir-router");

indexStructureDefinitionBundle(readJson("fhir/r4/profiles-types.json"));
indexStructureDefinitionBundle(readJson("fhir/r4/profiles-resources.json"));
indexSearchParameterBundle(readJson("fhir/r4/search-parameters.json"));

// The first part of the path names a repository, so each test has its own.
const router = new FhirRouter();
const repositories = new Map();

const server = createServer(async (request, response) => {
  const [, name, url] = request.url.match(/^\/([^/]*)\/?(.*)$/);
  if (!repositories.has(name)) repositories.set(name, new MemoryRepository());
  const sent = await text(request);
  const { method, headers } = request;
  const body = sent ? JSON.parse(sent) : undefined;
  const [outcome, resource] = await router.handleRequest(
    { method, url, pathname: "", params: {}, query: {}, headers, body },
    repositories.get(name),
  );
  response.writeHead(getStatus(outcome), { "content-type": "application/fhir+json" });
  response.end(JSON.stringify(resource ?? outcome));
});
server.listen(0, "127.0.0.1", () => console.log(server.address().port));
process.stdin.on("end", () => process.exit()).resume();

// Runs oidc-provider on a loopback port. It reads provider.json, in the working folder, again for each request.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import Provider from "../../services/web/node_modules/oidc-provider/lib/index.js";

const port = Number(process.argv[2]);
const settings = () => JSON.parse(readFileSync("provider.json", "utf8"));

function build({ keys, clients }) {
  return new Provider(`http://127.0.0.1:${port}`, {
    jwks: { keys },
    clients,
    cookies: { keys: ["for the tests"] },
    claims: { openid: ["sub"], profile: ["name"], email: ["email"], groups: ["groups"] },
    pkce: { required: () => true },
    issueRefreshToken: (_, client) => client.grantTypeAllowed("refresh_token"),
    rotateRefreshToken: true,
    extraTokenClaims: (_, token) => ({ groups: settings().people[token.accountId ?? token.clientId] }),
    findAccount: (_, sub) => {
      const groups = settings().people[sub];
      return groups ? { accountId: sub, claims: () => ({ sub, email: `${sub}@example.org`, groups }) } : undefined;
    },
    features: {
      clientCredentials: { enabled: true },
      deviceFlow: { enabled: true },
      revocation: { enabled: true },
      resourceIndicators: { getResourceServerInfo: (_, audience) => ({ audience, scope: "", accessTokenFormat: "jwt" }) },
    },
  }).callback();
}

let builtFrom, handle;
createServer((request, response) => {
  const { keys, clients } = settings();
  const source = JSON.stringify([keys, clients]);
  if (source !== builtFrom) [builtFrom, handle] = [source, build({ keys, clients })];
  handle(request, response);
}).listen(port, "127.0.0.1");
